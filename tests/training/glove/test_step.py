"""The real kernel against an oracle in plain numpy, and against finite differences."""

import math

import numpy as np
import pytest

from w2v_cli.training.glove.cells import CELL
from w2v_cli.training.glove.step import LOOKAHEAD, Batch, Side, train_cells
from w2v_cli.training.kernels.memory import LANES, Buffer, PaddedMatrix, padded_rows

WORDS, X_MAX = 9, 10


def terms(weights, cell):
    words, contexts, word_biases, context_biases = weights
    i, j, log_count = cell
    error = words[i] @ contexts[j] + word_biases[i] + context_biases[j] - log_count
    return error, min(math.exp(log_count) / X_MAX, 1) ** 0.75 * (0.5 if i == j else 1)


def oracle_loss(weights, cells):
    return sum(weight * error**2 / 2 for error, weight in (terms(weights, cell) for cell in cells))


def oracle_train(weights, cells, rate):
    """Scores `LANES` cells, and then moves their rows one after another."""
    words, contexts, word_biases, context_biases = weights
    loss = 0
    for first in range(0, len(cells), LANES):
        batch, moves = cells[first : first + LANES], []
        loss += oracle_loss(weights, batch)
        for i, j, log_count in batch:
            error, weight = terms(weights, (i, j, log_count))
            squares = words[i] @ words[i] + contexts[j] @ contexts[j] + 2
            sharing = sum(other[0] == i or other[1] == j for other in batch)
            moves.append(rate * weight * error / (1 + rate * weight * sharing * squares))
        for (i, j, _), move in zip(batch, moves, strict=True):
            words[i], contexts[j] = words[i] - move * contexts[j], contexts[j] - move * words[i]
            word_biases[i] -= move
            context_biases[j] -= move
    return loss


def kernel_train(weights, cells, rate):
    dim, sides = weights[0].shape[1], []
    for vectors, biases in zip(weights[:2], weights[2:], strict=True):
        sides.append(Side(PaddedMatrix(padded_rows(WORDS, dim)), Buffer(biases.astype(np.float32))))
        sides[-1].vectors.array[:, :dim] = vectors
    padded = np.array(cells + [(2**30, -1, np.nan)] * LOOKAHEAD, CELL).view(np.int32)
    loss = train_cells(Buffer(padded), len(cells), *sides, math.log(X_MAX), rate, Batch.empty())
    assert not any(side.vectors.array[:, dim:].any() for side in sides)
    vectors = [side.vectors.array[:, :dim] for side in sides]
    return loss, vectors + [side.biases.array for side in sides]


def example(dim, count):
    generator = np.random.default_rng(count)
    shapes = [(WORDS, dim), (WORDS, dim), WORDS, WORDS]
    weights = [generator.normal(0, 0.2, shape).astype(np.float32).astype(float) for shape in shapes]
    ids, logs = generator.integers(WORDS, size=(2, count)), generator.uniform(-2.5, 4, count)
    return weights, list(zip(*ids.tolist(), logs.tolist(), strict=True))


@pytest.mark.parametrize("dim", [100, 300])
@pytest.mark.parametrize("count", [1, LANES, 3 * LANES + 5])
def test_the_kernel_agrees_with_the_oracle(dim, count):
    weights, cells = example(dim, count)
    loss, trained = kernel_train(weights, cells, 0.1)
    assert loss == pytest.approx(oracle_train(weights, cells, 0.1), rel=1e-4)
    for ours, expected in zip(trained, weights, strict=True):
        np.testing.assert_allclose(ours, expected, atol=2e-5)


def test_a_small_step_follows_the_gradient_of_the_loss():
    weights, cells = example(100, 20)
    rate, generator = 1e-4, np.random.default_rng(1)
    trained = kernel_train(weights, cells, rate)[1]
    for which, (before, after) in enumerate(zip(weights, trained, strict=True)):
        nudge = generator.normal(0, 1e-6, before.shape)
        nudged = [each + nudge if each is weights[which] else each for each in weights]
        change = oracle_loss(nudged, cells) - oracle_loss(weights, cells)
        assert np.sum((before - after) / rate * nudge) == pytest.approx(change, rel=0.02)


def test_rate_zero_measures_the_loss_and_moves_nothing():
    weights, cells = example(100, 40)
    loss, trained = kernel_train(weights, cells, 0.0)
    assert loss == pytest.approx(oracle_loss(weights, cells), rel=1e-4)
    assert all(map(np.array_equal, trained, weights))
