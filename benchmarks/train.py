"""Training beside gensim, and fastText where it is installed, at the same settings."""

import argparse
import json
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import w2v_cli as w2v
from benchmarks.timing import W2V, Command, alternate, seconds_for
from w2v_cli.analysis.evaluation import Score
from w2v_cli.base.parallel import Compute

SETTINGS = {
    "loss": "negative",
    "dim": 100,
    "window": 5,
    "negative": 5,
    "sample": 1e-3,
    "min_count": 5,
    "epochs": 5,
    "workers": Compute().cores,
}
LEARNING_RATES = {"skipgram": 0.025, "cbow": 0.05}


def compare(arguments: argparse.Namespace, model: str, scratch: Path) -> None:
    settings = {name: getattr(arguments, name) for name in SETTINGS}
    settings |= {"model": model, "lr": LEARNING_RATES[model]}
    print("\n" + ", ".join(f"{name} {value}" for name, value in settings.items()))
    ours = [*W2V, "train", *as_options(settings), "--no-chars", "-o", scratch / "w2v"]
    # The first run compiles, which is done once for a machine and is not what is compared.
    (scratch / "warm-up").write_text("a b\n" * 100, encoding="utf-8")
    seconds_for([*ours, scratch / "warm-up", "--sample=0"])

    commands: dict[str, Command] = {"w2v": [*ours, arguments.tokens]}
    for peer in filter(find_spec, arguments.peers):
        files = arguments.tokens, scratch / peer
        commands[peer] = [
            sys.executable,
            "-m",
            "benchmarks.peers",
            peer,
            *files,
            json.dumps(settings),
        ]
    alternate(commands, arguments.rounds)

    print_scores([scratch / name for name in commands], arguments.test)


def as_options(settings: dict[str, object]) -> list[str]:
    return [
        f"--{name.replace('_', '-')}={value}"
        for name, value in settings.items()
        if name != "negative" or settings["loss"] == "negative"
    ]


def print_scores(paths: list[Path], tests: list[Path]) -> None:
    """Of our model, which comes first, and then of the peers' vector files."""
    imported = [w2v.import_vectors(path, path.with_suffix(".w2v")) for path in paths[1:]]
    for path, model in zip(paths, [w2v.load(paths[0]), *imported], strict=True):
        print(f"{path.name:10}", "; ".join(map(describe, w2v.evaluate(model, tests))))


def print_plain_and_finished(models: dict[str, Path], tests: list[Path], scratch: Path) -> None:
    for name, path in models.items():
        for plain in (True, False):
            model = w2v.finish(path, scratch / f"{name}-{plain}.w2v", plain=plain)
            scores = "; ".join(map(describe, w2v.evaluate(model, tests)))
            print(f"{name:10}{'plain' if plain else 'finished':10}{scores}")


def describe(score: Score) -> str:
    if score.add is not None:
        return f"{score.name} {score.add:.1%}"
    return score.name + (" not covered" if score.spearman is None else f" {score.spearman:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tokens", type=Path)
    parser.add_argument("--models", nargs="+", default=[*LEARNING_RATES], choices=LEARNING_RATES)
    parser.add_argument("--peers", nargs="*", default=["gensim", "fasttext"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--test", nargs="+", default=[], help="default: the built-in questions")
    for name, value in SETTINGS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(value), default=value)
    arguments = parser.parse_args()
    for model in arguments.models:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            compare(arguments, model, Path(scratch))


if __name__ == "__main__":
    main()
