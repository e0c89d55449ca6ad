"""`w2v export` and `w2v import` of word2vec text, beside gensim doing the same conversions.

python -m benchmarks.formats
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.queries import random_model, save_for_gensim, size_options
from benchmarks.timing import W2V, alternate

START = "import sys; from gensim.models import KeyedVectors; "
EXPORT = START + "KeyedVectors.load(sys.argv[1], mmap='r').save_word2vec_format(sys.argv[2])"
IMPORT = START + "KeyedVectors.load_word2vec_format(sys.argv[1]).save(sys.argv[2])"


def compare(size: int, dim: int, rounds: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        ours, theirs, text = (Path(name, file) for file in ("m.w2v", "m.kv", "vectors.txt"))
        save_for_gensim(random_model(ours, size, dim), theirs)
        exports = {
            "w2v export": (*W2V, "export", "-m", ours, "-o", text),
            "gensim": (sys.executable, "-c", EXPORT, theirs, text),
        }
        alternate(exports, rounds)
        imports = {  # Both read the file that gensim wrote.
            "w2v import": (*W2V, "import", text, "-o", ours),
            "gensim": (sys.executable, "-c", IMPORT, text, theirs),
        }
        alternate(imports, rounds)


if __name__ == "__main__":
    compare(**vars(size_options(__doc__).parse_args()))
