"""`--model fasttext` beside the original program, as whole processes at the same settings.

python -m benchmarks.fasttext TOKENS path/to/fasttext --test ca8_semantic.txt wordsim240.txt
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import w2v_cli as w2v
from benchmarks.timing import W2V, alternate, seconds_for
from benchmarks.train import SETTINGS, as_options, print_plain_and_finished
from w2v_cli.vectors.model_file import Member, write_model

# The rate and the buckets are the original's defaults. The lengths are ours for Chinese.
FASTTEXT_SETTINGS = SETTINGS | {"lr": 0.05, "min_n": 1, "max_n": 2, "buckets": 2_000_000}
ORIGINAL_FLAGS = {
    "dim": "-dim",
    "window": "-ws",
    "negative": "-neg",
    "sample": "-t",
    "min_count": "-minCount",
    "epochs": "-epoch",
    "workers": "-thread",
    "lr": "-lr",
    "min_n": "-minn",
    "max_n": "-maxn",
    "buckets": "-bucket",
}


def compare(arguments: argparse.Namespace, scratch: Path) -> None:
    settings = FASTTEXT_SETTINGS | {name: getattr(arguments, name) for name in ORIGINAL_FLAGS}
    print(", ".join(f"{name} {value}" for name, value in settings.items()))
    ours = [*W2V, "train", "--model=fasttext", *as_options(settings), "-o", scratch / "ours.w2v"]
    # The first run compiles, which is done once for a machine and is not what is compared.
    (scratch / "warm-up").write_text("a b\n" * 100, encoding="utf-8")
    seconds_for([*ours, scratch / "warm-up", "--sample=0"])
    original = [arguments.program, "skipgram", "-input", arguments.tokens]
    original += ["-output", scratch / "original"]
    original += [part for name, flag in ORIGINAL_FLAGS.items() for part in (flag, settings[name])]
    alternate({"w2v": [*ours, arguments.tokens], "fastText": original}, arguments.rounds)
    print_scores(scratch / "ours.w2v", scratch / "original.bin", arguments.test, scratch)


def print_scores(ours: Path, original: Path, tests: list[Path], scratch: Path) -> None:
    """Of both programs' weights, as trained and with our finishing."""
    theirs = w2v.import_vectors(original, scratch / "imported.w2v").file
    tail = original.stat().st_size - theirs.vectors.nbytes  # The output weights end the file.
    outputs = np.fromfile(original, np.float32, offset=tail).reshape(theirs.vectors.shape)
    weights = {"fasttext": Member(theirs.vectors, outputs)}
    recipe = w2v.load(ours).recipe
    write_model(scratch / "original.w2v", replace(theirs, members=weights, recipe=recipe))
    print_plain_and_finished({"w2v": ours, "fastText": scratch / "original.w2v"}, tests, scratch)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tokens", type=Path)
    parser.add_argument("program", type=Path, help="the original's executable")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--test", nargs="+", default=[], help="default: the built-in questions")
    for name in ORIGINAL_FLAGS:
        value = FASTTEXT_SETTINGS[name]
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(value), default=value)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        compare(parser.parse_args(), Path(scratch))


if __name__ == "__main__":
    main()
