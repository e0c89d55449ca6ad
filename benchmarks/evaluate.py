"""`w2v evaluate` (3CosAdd and 3CosMul) beside gensim (3CosAdd only), with both tools' scores.

python -m benchmarks.evaluate w2v-data/model.w2v ca8_semantic.txt ca8_morphological.txt
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.queries import save_for_gensim
from benchmarks.timing import W2V, alternate
from w2v_cli.analysis.evaluation import evaluate
from w2v_cli.vectors.model import load

GENSIM = """
import sys
from gensim.models import KeyedVectors

vectors = KeyedVectors.load(sys.argv[1], mmap="r")
with open(sys.argv[2], "w") as scores:
    for path in sys.argv[3:]:
        total = vectors.evaluate_word_analogies(path, restrict_vocab=len(vectors))[1][-1]
        right = len(total["correct"])
        print(right, "of", right + len(total["incorrect"]), file=scores)
"""


def compare(model: Path, files: list[Path], rounds: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        theirs, scores = Path(name, "m.kv"), Path(name, "scores.txt")
        save_for_gensim(load(model), theirs)
        commands = {
            "w2v evaluate": (*W2V, "evaluate", *files, "-m", model),
            "gensim": (sys.executable, "-c", GENSIM, theirs, scores, *files),
        }
        alternate(commands, rounds)
        results = zip(
            evaluate(load(model), files), scores.read_text("utf-8").splitlines(), strict=True
        )
        for ours, gensim in results:
            right = round((ours.add or 0) * ours.covered)
            print(f"{ours.name}: w2v {right} of {ours.covered}, gensim {gensim}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("model", type=Path)
    parser.add_argument("files", type=Path, nargs="+", help="analogy files with `: section` lines")
    parser.add_argument("--rounds", type=int, default=3)
    compare(**vars(parser.parse_args()))
