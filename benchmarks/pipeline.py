"""From a bz2 dump to saved vectors: `w2v run` beside the usual scripts, at the same settings.

python -m benchmarks.pipeline zhwiki-large.xml.bz2 usual/bin/python

The second argument is the Python that `benchmarks.segment` describes.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.extract import WIKICORPUS
from benchmarks.timing import W2V, seconds_for
from benchmarks.train import LEARNING_RATES, SETTINGS, as_options, print_scores


def compare(dump: Path, usual_python: Path, tests: list[Path], scratch: Path) -> None:
    settings = SETTINGS | {"model": "skipgram", "lr": LEARNING_RATES["skipgram"]}
    text, tokens, vectors, model = (scratch / name for name in ("text", "tokens", "gensim", "w2v"))
    usual = [
        [sys.executable, "-c", WIKICORPUS, dump, text, settings["workers"]],
        [usual_python, Path(__file__).with_name("usual_segment.py"), text, tokens],
        [sys.executable, "-m", "benchmarks.peers", "gensim", tokens, vectors, json.dumps(settings)],
    ]
    ours = [*W2V, "run", dump, *as_options(settings), "-o", model, "--dir"]
    before = seconds_for([*ours, scratch / "before"])
    theirs = list(map(seconds_for, usual))
    model.unlink()
    after = seconds_for([*ours, scratch / "after"])
    print(f"w2v run: {before:.1f} s before and {after:.1f} s after the usual scripts'", end=" ")
    print(" + ".join(f"{seconds:.1f}" for seconds in theirs), end=" s: ")
    print(f"{2 * sum(theirs) / (before + after):.1f}x")
    for name, path in (("w2v", scratch / "after" / "tokens.txt"), ("usual", tokens)):
        print(f"{name:10} trained on {len(path.read_bytes().split()):,} tokens")
    print_scores([model, vectors], tests)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("dump", type=Path)
    parser.add_argument("usual_python", type=Path)
    parser.add_argument("--test", dest="tests", nargs="+", type=Path, default=[])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        compare(**vars(parser.parse_args()), scratch=Path(folder))
