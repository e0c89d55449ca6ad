"""Threads' own copies of the most used rows. Threads take turns here, so results are exact."""

import numpy as np
import pytest

from tests.training.test_kernels import COMPILED, Run
from w2v_cli.tokens.scanning import LINE_END
from w2v_cli.training.cpu import hot_rows, make_scratch
from w2v_cli.training.engine import TrainingTask
from w2v_cli.training.kernels.spans import train_spans
from w2v_cli.training.schedule import span_bounds, spans_of_epoch

LINE = [3, 0, 6, 2, 1, LINE_END]


@pytest.mark.parametrize("member, loss", COMPILED)
@pytest.mark.parametrize("threads", [1, 2, 64])
def test_a_thread_hands_in_its_share_of_the_change_to_hot_rows(member, loss, threads):
    plain, copying = (Run(member, loss, LINE) for _ in range(2))
    copying.scratch = make_scratch(copying.job, 100, threads, (3, 2))
    plain.train(0.05), copying.train(0.05)
    expected = np.array(plain.matrices()) - plain.before
    expected[0, :3] /= threads
    expected[1, :2] /= threads
    np.testing.assert_allclose(copying.matrices(), copying.before + expected, atol=1e-6)


def hot_words(threads, tokens):
    counts = 10**7 // np.arange(1, 50_001)
    run = Run("skipgram", "negative", LINE, epochs=5, sample=1e-3)
    ids = np.broadcast_to(np.int32(0), tokens)
    return hot_rows(TrainingTask("skipgram", run.plan, ids, counts), run.job, threads)[0]


def test_rows_are_hot_as_far_as_the_text_gives_each_thread_enough_steps():
    assert hot_words(2, 10**9) == hot_words(64, 10**9) > hot_words(64, 30_000_000) > 10
    assert hot_words(1, 10**9) == hot_words(16, 100_000) == 0


@pytest.mark.parametrize("member", ["skipgram", "cbow"])
def test_64_threads_that_all_start_from_the_same_weights_learn_as_one_does(member):
    """The worst case: no thread sees another's changes before it has handed in its own."""
    generator = np.random.default_rng(0)
    ids = generator.integers(10, size=(50_000, 11)) + 10 * generator.integers(6, size=(50_000, 1))
    ids[:, -1] = LINE_END
    counts = np.bincount(ids[:, :-1].ravel())

    def last_loss(threads):
        run = Run(member, "negative", ids.ravel(), scale=0.01, counts=counts, window=3, epochs=4)
        scratch = make_scratch(run.job, 100, threads, (60, 60))
        weights = run.network.inputs, run.network.outputs
        for epoch in range(run.plan.epochs):
            spans = spans_of_epoch(span_bounds(run.ids), run.plan, epoch)
            results = np.zeros((len(spans), 2))
            for first in range(0, len(spans), threads):
                start, change = np.array(weights), 0
                for index in range(first, min(first + threads, len(spans))):
                    train_spans(run.job, scratch, spans[index:][:1], results[index:][:1])
                    change += np.array(weights) - start
                    weights[0][:], weights[1][:] = start
                weights[0][:], weights[1][:] = start + change
        return results[:, 0].sum() / results[:, 1].sum()

    assert last_loss(64) < 1.1 * last_loss(1)
