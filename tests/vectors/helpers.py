from pathlib import Path

import numpy as np

from w2v_cli.base.arrays import word_hashes
from w2v_cli.base.recipe import Input, Recipe
from w2v_cli.vectors.model import load
from w2v_cli.vectors.model_file import Features, Member, ModelFile, RareWords, write_model

MODEL = Path("w2v-data/model.w2v")
# The axes: royal, male, female, school, fruit.
MEANINGS = {
    "男": [0, 1, 0, 0, 0],
    "女": [0, 0, 1, 0, 0],
    "学院": [0, 0, 0, 2, 0],
    "大学": [0, 0, 0, 4, 3],
    "王子": [1, 1, 0, 0, 0],
    "公主": [1, 0, 1, 0, 0],
    "学校": [0, 4, 0, 3, 0],
    "香蕉": [0, 0, 0, 0, 1],
    "ai": [-1, 0, 0, 0, 0],
    "iphone": [-1, -1, 0, 0, 0],
    "covid-19": [-1, 0, -1, 0, 0],
    "<script>": [0, 0, 0, -1, 0],
    "零": [0, 0, 0, 0, 0],
}
PARTS = {"学": [0, 0, 0, 1, 0], "堂": [0, 0, 0, 1, 1], "<ai": [1, 0, 0, 0, 0]}


def lines(words):
    return "".join(f"{word}\n" for word in words).encode()


def saved(file, path=MODEL):
    Path(path).parent.mkdir(exist_ok=True)
    write_model(Path(path), file)
    return load(path)


def model_of(words, vectors, path=MODEL, counts=None):
    vectors = np.array(vectors, np.float32)
    return saved(ModelFile(lines(words), vectors, Recipe("import"), counts), path)


def random_model(size, dim, path=MODEL):
    vectors = np.random.default_rng(1).standard_normal((size, dim))
    return model_of([f"词{n}" for n in range(size)], vectors, path, np.arange(size, 0, -1))


def school(chars=False):
    """An ensemble with every part that a model can have."""
    vectors = np.array(list(MEANINGS.values()), np.float32)
    segment = Recipe("segment", {"lang": "zh", "stopwords": ["的", "学的"]}, {"tokens": 99})
    losses = {"skipgram": [2.5, 2.25], "cbow": [1.5, 1.125]}
    recipe = Recipe(
        "train",
        {"model": "ensemble", "dim": 5, "min_count": 5},
        {"tokens": 91_000, "losses": losses},
        [Input("tokens.txt", "00", segment)],
    )
    hashes = word_hashes(["麒麟".encode(), "学堂".encode()])
    order = hashes.argsort()
    features = Features(lines(PARTS), np.array(list(PARTS.values()), np.float32))
    return ModelFile(
        lines(MEANINGS),
        vectors,
        recipe,
        np.arange(len(vectors), 0, -1) * 1000,
        {
            "skipgram": Member(vectors + 1, vectors + 2, vectors * 2),
            "cbow": Member(vectors + 3, vectors + 4, vectors + 5),
        },
        RareWords(hashes[order], np.array([3, 1], np.uint32)[order]),
        features if chars else None,
    )


def in_gensim(model):
    import pytest

    keyed = pytest.importorskip("gensim.models").KeyedVectors(model.dim)
    keyed.add_vectors(model.words, np.array(model.vectors))
    return keyed


def refused(outcome, *causes):
    """Checks for one short message that names each cause, and no result."""
    assert (outcome.code, outcome.out) == (1, "")
    assert len(outcome.err.splitlines()) <= 2, outcome.err
    for cause in causes:
        assert cause in outcome.err
