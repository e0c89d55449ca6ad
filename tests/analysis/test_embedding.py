from pathlib import Path

import numpy as np
import pandas
import pytest

import w2v_cli
from tests.analysis.reviews import WORDS, review_model
from tests.vectors.helpers import model_of, refused
from w2v_cli.analysis import embedding

TEXTS = ["送餐很慢", "", "麒麟", "味道好吃，" * 7 + "差", "好", "骑手不错 kfc"]


def by_hand(model, text):
    total, tokens = np.zeros(model.dim), sum(count for count, *_ in WORDS.values())
    for count, *vector in (WORDS[word] for word in model.tokenize(text) if word in WORDS):
        total += np.log(1 + tokens / count) * np.array(vector) / np.linalg.norm(vector)
    return total / (np.linalg.norm(total) or 1)


@pytest.mark.parametrize("at_once", [4, 4096])
def test_a_vector_is_the_sum_of_unit_vectors_weighted_by_rarity(at_once, monkeypatch):
    monkeypatch.setattr(embedding, "_TOKENS_AT_ONCE", at_once)
    model = review_model()
    right = np.array([by_hand(model, text) for text in TEXTS])
    for texts in (TEXTS, iter(TEXTS), pandas.Series(TEXTS)):
        assert model.embed(texts) == pytest.approx(right, abs=1e-6)
    assert model.embed(TEXTS[0]) == pytest.approx(right[0], abs=1e-6)
    assert model.embed([]).shape == (0, model.dim)


def test_the_command_writes_an_array_or_a_table(w2v):
    model = review_model()
    frame = pandas.DataFrame({"id": range(len(TEXTS)), "review": TEXTS})
    frame.to_csv("in.csv", index=False)
    refused(w2v("embed", "in.csv", "-o", "X.pkl"), ".npy")
    for name in ("X.npy", "X.npy", "X.csv"):
        assert "2 have no word" in w2v("embed", "in.csv", "--column", "review", "-o", name).err
    assert np.array_equal(np.load("X.npy"), model.embed(frame, "review"))
    assert np.array_equal(np.load("X.npy"), w2v_cli.embed(model, Path("in.csv"), column="review"))
    table = pandas.read_csv("X.csv")
    assert list(table) == ["id", "review", "v1", "v2", "v3", "v4"] and np.isnan(table.v1[1])
    assert table.iloc[:, 2:].fillna(0).to_numpy() == pytest.approx(np.load("X.npy"), abs=1e-6)


def test_quantised_vectors_and_those_without_counts():
    model = review_model()
    w2v_cli.export_vectors(model, "small.w2v", quantize="int8")
    assert w2v_cli.load("small.w2v").embed(TEXTS) == pytest.approx(model.embed(TEXTS), abs=0.01)
    common, rare, _ = model_of(["好", "差", "零"], np.diag([1, 1, 0]), "plain.w2v").embed(
        "好 差 零"
    )
    assert 0 < common < rare


def test_an_embedding_matrix_follows_the_vocabulary_given():
    model = review_model()
    vectors, missing = model.embedding_matrix(["<pad>", "難吃", "好", "好"])
    assert vectors.tolist() == [[0, 0, 0, 0], [-1, 0, 2, 0], [2, 0, 0, 0], [2, 0, 0, 0]]
    assert missing.tolist() == [True, False, False, False] and vectors.flags.writeable
    vectors, missing = model.embedding_matrix({"好": 3, "差": 1})
    assert (vectors[:, 0].tolist(), missing.tolist()) == ([0, -1, 0, 2], [True, False] * 2)
    assert model.embedding_matrix(["麒麟"]).missing.all()
    for unclear in ({"好", "差"}, "好", {"好": 1, "差": 1}, {"好": -1}):
        with pytest.raises(w2v_cli.W2VError):
            model.embedding_matrix(unclear)
