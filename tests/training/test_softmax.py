import numpy as np
import pytest

from tests.training import oracle
from tests.training.corpora import write_topics
from w2v_cli.training import softmax
from w2v_cli.training.softmax import softmax_step

TRUE = np.array([4, 0, 4])


def plain_loss(inputs, outputs, sources):
    scores = np.array([outputs @ inputs[words].mean(axis=0) for words in sources])
    return (np.logaddexp.reduce(scores, axis=1) - scores[np.arange(3), TRUE]).sum()


@pytest.mark.parametrize(
    "sources", [[[1], [2], [1]], [[1, 2], [3, 3], [0, 1]]], ids=["skipgram", "cbow"]
)
def test_a_step_follows_the_gradient(sources):
    inputs, outputs = before = np.random.default_rng(0).normal(size=(2, 5, 4))
    expected = [
        oracle.numerical_gradient(lambda: plain_loss(inputs, outputs, sources), matrix)
        for matrix in (inputs, outputs)
    ]
    expected[0] *= len(sources[0])
    after, padded = before.copy(), np.pad(sources, ((0, 0), (0, 1)), constant_values=-1)
    loss = softmax_step(*after, padded, padded >= 0, TRUE, 0.1)
    assert loss == pytest.approx(plain_loss(inputs, outputs, sources))
    np.testing.assert_allclose((before - after) / 0.1, expected, atol=1e-6)


def test_huge_scores_do_not_overflow():
    matrices = np.random.default_rng(0).normal(0, 100, (2, 5, 4)).astype(np.float32)
    sources = np.array([[1], [2], [3]])
    assert np.isfinite(softmax_step(*matrices, sources, sources > 0, TRUE, 0.01))
    assert np.isfinite(matrices).all()


def test_a_long_run_is_announced_with_an_estimate(w2v, monkeypatch):
    monkeypatch.setattr(softmax, "_SECONDS_WORTH_A_WARNING", 0)
    outcome = w2v("train", write_topics(lines=20), "--loss", "softmax", "--epochs", 1, "--quiet")
    assert "will take about" in outcome.err and "--loss negative" in outcome.err
