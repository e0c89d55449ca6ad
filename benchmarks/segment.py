"""`w2v segment` beside the usual script. Both convert, segment and remove stopwords.

opencc-python-reimplemented installs as `opencc`, so the script needs an environment of its own:

python -m venv usual && usual/bin/pip install opencc-python-reimplemented jieba
python -m benchmarks.segment corpus.txt usual/bin/python
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.timing import W2V, alternate


def compare(corpus: Path, python: Path, workers: int, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "tokens.txt")
        ours = (*W2V, "segment", corpus, "-o", output, "--workers", workers)
        usual = (python, Path(__file__).with_name("usual_segment.py"), corpus, output)
        alternate({"w2v segment": ours, "usual script": usual}, rounds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="Chinese text in UTF-8")
    parser.add_argument("python", type=Path, help="the usual script's interpreter")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=2)
    compare(**vars(parser.parse_args()))
