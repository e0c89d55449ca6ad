"""One cold `w2v similar`, and 10,000 batched queries, beside gensim on its memory-mapped file.

python -m benchmarks.queries
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import W2V, alternate
from w2v_cli.base.recipe import Recipe
from w2v_cli.formats.exporting import export_vectors
from w2v_cli.vectors.model import Model, load
from w2v_cli.vectors.model_file import ModelFile, write_model

GENSIM = """
import sys
from gensim.models import KeyedVectors

vectors = KeyedVectors.load(sys.argv[1], mmap="r")
for word in open(sys.argv[2], encoding="utf-8").read().split():
    print(vectors.most_similar(word))
"""


def random_model(path: Path, size: int, dim: int) -> Model:
    """Made-up Chinese words. Exact search takes about as long whatever the numbers are."""
    words = "".join(f"{chr(0x4E00 + n % 5000)}{chr(0x4E00 + n // 5000)}\n" for n in range(size))
    vectors = np.random.default_rng(1).standard_normal((size, dim), np.float32) / 4
    counts = 5 + 10_000_000 // np.arange(1, size + 1)
    write_model(path, ModelFile(words.encode(), vectors, Recipe("import"), counts))
    return load(path)


def size_options(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--size", type=int, default=500_000)
    parser.add_argument("--dim", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3)
    return parser


def save_for_gensim(model: Model, path: Path) -> None:
    """With the matrix in a file of its own, which gensim can map, and its norms worked out."""
    from gensim.models import KeyedVectors

    export_vectors(model, path, "gensim")
    vectors = KeyedVectors.load(str(path))
    vectors.fill_norms()
    vectors.save(str(path), separately=["vectors"])


def compare(size: int, dim: int, rounds: int, queries: int, batch_rounds: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        ours, theirs, asked = (Path(name, file) for file in ("m.w2v", "m.kv", "words.txt"))
        model = random_model(ours, size, dim)
        save_for_gensim(model, theirs)
        gensim = (sys.executable, "-c", GENSIM, theirs, asked)
        word = model.words[size // 2]
        asked.write_text(word, encoding="utf-8")
        alternate({"w2v similar": (*W2V, "similar", word, "-m", ours), "gensim": gensim}, rounds)
        if batch_rounds:
            words = np.random.default_rng(2).choice(model.words, queries, replace=False)
            asked.write_text("\n".join(words), encoding="utf-8")
            batch = (*W2V, "similar", "-", "--json", "-m", ours)
            alternate(
                {"w2v similar -": batch, "gensim loop": gensim}, batch_rounds, asked.read_bytes()
            )


if __name__ == "__main__":
    parser = size_options(__doc__)
    parser.add_argument("--queries", type=int, default=10_000)
    parser.add_argument("--batch-rounds", type=int, default=1)
    compare(**vars(parser.parse_args()))
