from types import SimpleNamespace

import numpy as np
import pytest

from w2v_cli.tokens.scanning import LINE_END
from w2v_cli.training.engine import TrainingTask
from w2v_cli.training.gpu.damping import damping, warps_in_flight
from w2v_cli.training.schedule import LONGEST_SPAN


def task_of(ids, counts, sample=0, lr=0.05):
    return TrainingTask("skipgram", SimpleNamespace(sample=sample, lr=lr, seed=1), ids, counts)


def half_one_word(repeats=1):
    return np.tile(np.concatenate([np.zeros(10_000, int), np.arange(10_000), [LINE_END]]), repeats)


def test_text_in_flight_grows_with_the_corpus_until_the_gpu_is_full():
    assert warps_in_flight(10, 132) == 1
    assert 0.1 < warps_in_flight(10**6, 132) * LONGEST_SPAN / 10**6 <= 1 / 8
    assert warps_in_flight(10**9, 132) == warps_in_flight(10**10, 132) == 132 * 16


def test_a_few_warps_take_full_steps():
    assert (damping(task_of(half_one_word(), np.ones(10_000)), 8, 4) == 1).all()


@pytest.mark.parametrize("repeats", [1, 60])
def test_only_words_that_crowd_this_text_are_damped(repeats):
    counts_of_earlier_text = np.arange(1, 10_001)
    factors = damping(task_of(half_one_word(repeats), counts_of_earlier_text), 2000, 4)
    assert factors[0] == pytest.approx(8 / 2000) and (factors[1:] == 1).all()


@pytest.mark.parametrize("lr, full_steps", [(0.01, 8), (0.1, 4), (10, 1)])
def test_a_higher_rate_bears_fewer_steps_at_once(lr, full_steps):
    factors = damping(task_of(half_one_word(), np.ones(10_000), lr=lr), 100, 4)
    assert factors[0] == pytest.approx(full_steps / 100)


def test_thinned_words_are_damped_less():
    ids = half_one_word()
    counts = np.bincount(ids[:-1])
    thinned, whole = (damping(task_of(ids, counts, sample), 2000, 4)[0] for sample in (1e-4, 0))
    assert 10 * whole < thinned < 1
