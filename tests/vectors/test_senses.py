import numpy as np
import pytest

from tests.vectors.helpers import model_of
from w2v_cli import W2VError

FIRMS = ["手机", "微软", "谷歌", "三星", "华为"]
FRUIT = ["果皮", "香蕉", "葡萄", "桃子", "西瓜"]


@pytest.fixture
def model():
    """苹果 lies between the firms and the fruit."""
    vectors = np.vstack([[1, 1, 0], np.eye(3)[:2].repeat(5, axis=0)])
    vectors = vectors + 0.05 * np.random.default_rng(0).standard_normal(vectors.shape)
    return model_of(["苹果", *FIRMS, *FRUIT], vectors, "w2v-data/model.w2v")


@pytest.mark.parametrize(
    ("sentence", "sense"),
    [("苹果发布了手机", FIRMS), ("蘋果的手機", FIRMS), ("她削掉了苹果的果皮。", FRUIT)],
)
def test_the_sentence_picks_the_sense(w2v, model, sentence, sense):
    found = [
        row["word"] for row in w2v("similar", "苹果", "--in", sentence, "-n", 5, "--json").json
    ]
    assert set(found) == set(sense)
    assert found == [near.word for near in model.most_similar("苹果", topn=5, context=sentence)]
    vector = w2v("vector", "苹果", "--in", sentence, "--json").json["苹果"]
    assert vector == pytest.approx(model.vector("苹果", context=sentence))
    assert np.linalg.norm(vector) == pytest.approx(np.linalg.norm(model["苹果"]))
    assert model.most_similar(np.array(vector), topn=1)[0].word in sense


def test_a_sentence_of_unknown_words_changes_nothing_and_says_so(w2v, model):
    outcome = w2v("similar", "苹果", "--in", "苹果很好")
    assert outcome.out == w2v("similar", "苹果").out
    assert "changes nothing" in outcome.err


def test_a_sentence_without_the_word_is_refused(model):
    with pytest.raises(W2VError, match="does not hold 苹果"):
        model.most_similar("苹果", context="她买了手机")
