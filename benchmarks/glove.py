"""`--model glove` beside Stanford's four programs, as whole processes at the same settings.

python -m benchmarks.glove TOKENS GloVe/build --test ca8_semantic.txt wordsim240.txt
python -m benchmarks.glove TOKENS    # our time and memory, and those at ten times the tokens
"""

import argparse
import shlex
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import w2v_cli as w2v
from benchmarks.scale import measure, varied_copies
from benchmarks.timing import W2V, alternate, seconds_for
from benchmarks.train import SETTINGS, as_options, print_plain_and_finished
from w2v_cli.vectors.model_file import Member, write_model

# The rate is Stanford's default, and x_max is that of its demo.
GLOVE_SETTINGS = {
    **{name: SETTINGS[name] for name in ("dim", "window", "min_count", "epochs", "workers")},
    "lr": 0.05,
    "x_max": 10,
}
STANFORD = """
set -e; cd {scratch}
{build}/vocab_count -min-count {min_count} < {tokens} > vocab.txt
{build}/cooccur -vocab-file vocab.txt -window-size {window} -memory 4 < {tokens} > pairs
{build}/shuffle -memory 4 -seed 1 < pairs > shuffled
{build}/glove -vocab-file vocab.txt -input-file shuffled -save-file stanford -binary 1 -seed 1 \
  -vector-size {dim} -iter {epochs} -eta {lr} -x-max {x_max} -threads {workers}
"""


def compare(arguments: argparse.Namespace, scratch: Path) -> None:
    settings = {name: getattr(arguments, name) for name in GLOVE_SETTINGS}
    print(", ".join(f"{name} {value}" for name, value in settings.items()))
    ours = ["train", "--model=glove", *as_options(settings), "--no-chars"]
    ours += ["-o", str(scratch / "ours.w2v")]
    # The first run compiles, which is done once for a machine and is not what is compared.
    (scratch / "warm-up").write_text("a b\n" * 100, encoding="utf-8")
    seconds_for([*W2V, *ours, scratch / "warm-up"])
    if not arguments.build:
        print_scaling(ours, arguments.tokens, scratch)
        return
    paths = {"scratch": scratch, "build": arguments.build, "tokens": arguments.tokens}
    quoted = {name: shlex.quote(str(path.absolute())) for name, path in paths.items()}
    stanford = ["sh", "-c", STANFORD.format(**quoted, **settings)]
    alternate({"w2v": [*W2V, *ours, arguments.tokens], "Stanford": stanford}, arguments.rounds)
    models = {"w2v": scratch / "ours.w2v", "Stanford": with_stanfords_weights(scratch)}
    print_plain_and_finished(models, arguments.test, scratch)


def with_stanfords_weights(scratch: Path) -> Path:
    """A copy of our model, which has the same words, though in another order."""
    ours = w2v.load(scratch / "ours.w2v").file
    lines = (scratch / "vocab.txt").read_bytes().splitlines()
    rows = {line.split()[0]: row for row, line in enumerate(lines)}
    both = np.fromfile(scratch / "stanford.bin", np.float64).reshape(2, len(rows), -1)
    # The last column holds the biases.
    both = both[:, [rows[word] for word in ours.words.split()], :-1].astype(np.float32, order="C")
    write_model(scratch / "stanford.w2v", replace(ours, members={"glove": Member(*both)}))
    return scratch / "stanford.w2v"


def print_scaling(ours: list[str], tokens: Path, scratch: Path) -> None:
    for copies in (1, 10):
        with (scratch / "tokens").open("wb") as stream:
            stream.writelines(varied_copies(tokens.read_text("utf-8"), copies))
        usage = measure([*ours, "tokens"], scratch)
        counts = w2v.load(scratch / "ours.w2v").recipe.counts
        print(f"{usage}; {counts['tokens']:,} tokens, {counts['words']:,} words", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tokens", type=Path)
    parser.add_argument("build", type=Path, nargs="?", help="the folder of Stanford's programs")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--test", nargs="+", default=[], help="default: the built-in questions")
    for name, value in GLOVE_SETTINGS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(value), default=value)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        compare(parser.parse_args(), Path(scratch))


if __name__ == "__main__":
    main()
