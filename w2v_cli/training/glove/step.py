"""Gradient descent on GloVe's weighted least squares, a vector's worth of cells at a time.

For a word i and a context j whose pair count is X:

    error  = word_i · context_j + bias_i + bias_j - log X
    weight = min(X / x_max, 1) ^ 0.75
    loss   = weight · error² / 2

The gradient by word_i is weight · error · context_j, by context_j the same with word_i, and by
each bias weight · error. Each moves against its gradient, at

    rate / (1 + rate · weight · n · (|word_i|² + |context_j|² + 2))

which is the rate for small steps, and does not take the error past zero (an implicit step, Toulis
and Airoldi 2017). The cells of a batch are scored before any row moves, so the n of them that
share a row with this cell, itself included, must share its room too. This damping stands in for
the paper's AdaGrad, whose sums would double the memory that each step has to fetch.

Threads update the rows without locks.
"""

from typing import Any, NamedTuple

from numpy import float32, int32

from w2v_cli.base.compiling import compiled, inlined
from w2v_cli.training.kernels.memory import LANES, Buffer, PaddedMatrix, aligned_zeros
from w2v_cli.training.kernels.simd import (
    keep_rolled,
    load,
    load_strip,
    partial_dot,
    prefetch_row,
    spread,
    store,
    store_strip,
    strips,
    sum_each,
    total,
    where_equal,
    where_less,
)
from w2v_cli.training.kernels.step import exp

WEIGHT_EXPONENT = 0.75
LOOKAHEAD = LANES
"""How many cells past the last one are read, and ignored."""


class Side(NamedTuple):
    """The vectors and biases of the words, or of the contexts."""

    vectors: PaddedMatrix
    biases: Buffer


class Batch(NamedTuple):
    """One thread's scratch space, with a number or a vector for each of `LANES` cells."""

    words: Buffer
    partners: Buffer
    partial_scores: Buffer
    partial_squares: Buffer
    biases: Buffer
    log_counts: Buffer
    shares: Buffer
    moves: Buffer

    @staticmethod
    def empty() -> "Batch":
        kinds = [int32] * 2 + [float32] * 6
        return Batch(*(Buffer(aligned_zeros(LANES * LANES, kind)) for kind in kinds))


@compiled(nogil=True, error_model="numpy")
def train_cells(
    cells: Buffer,
    count: int,
    words: Side,
    partners: Side,
    log_x_max: float,
    rate: float,
    batch: Batch,
) -> float:
    """Returns the summed loss, each cell's before its step. `cells` has three int32 for each."""
    loss = 0.0
    for first in range(0, count, LANES):
        size = min(LANES, count - first)
        store(batch.shares, 0, spread(0))
        for lane in range(size):
            keep_rolled()
            at = 3 * (first + lane)
            prefetch_row(words.vectors, cells[at + 3 * LOOKAHEAD])
            _score(batch, lane, words, cells[at], partners, cells[at + 1])
            batch.log_counts[lane] = int32(cells[at + 2]).view(float32)
        loss += _set_moves(batch, size, float32(log_x_max), float32(rate))
        for lane in range(size):
            keep_rolled()
            at = 3 * (first + lane)
            prefetch_row(partners.vectors, cells[at + 3 * LOOKAHEAD + 1])
            _update(batch.moves[lane], words, cells[at], partners, cells[at + 1])
    return loss


@inlined
def _score(batch: Batch, lane: int, words: Side, i: int, partners: Side, j: int) -> None:
    score = squares = spread(0)
    for strip in range(strips(words.vectors)):
        word, partner = load_strip(words.vectors, i, strip), load_strip(partners.vectors, j, strip)
        score = score + partial_dot(word, partner)
        squares = squares + partial_dot(word, word) + partial_dot(partner, partner)
    store(batch.partial_scores, lane * LANES, score)
    store(batch.partial_squares, lane * LANES, squares)
    batch.words[lane], batch.partners[lane] = i, j
    batch.biases[lane] = words.biases[i] + partners.biases[j]
    # Each cell is visited again with the sides swapped, which on the diagonal is the same cell.
    batch.shares[lane] = 0.5 if i == j else 1


@inlined
def _set_moves(batch: Batch, size: int, log_x_max: Any, rate: Any) -> Any:
    log_count = load(batch.log_counts, 0)
    error = sum_each(batch.partial_scores, 0) + load(batch.biases, 0) - log_count
    shortfall = where_less(log_count, log_x_max, log_x_max - log_count, 0)
    weight = load(batch.shares, 0) / exp(WEIGHT_EXPONENT * shortfall)
    damping = 1 + rate * weight * _sharing(batch, size) * (sum_each(batch.partial_squares, 0) + 2)
    store(batch.moves, 0, rate * weight * error / damping)
    return total(weight * error * error) / 2


@inlined
def _sharing(batch: Batch, size: int) -> Any:
    """For each cell, how many of the batch have its word or its partner."""
    words, partners, sharing = load(batch.words, 0), load(batch.partners, 0), spread(0)
    for lane in range(size):
        same_partner = where_equal(partners, batch.partners[lane], 1, 0)
        sharing = sharing + where_equal(words, batch.words[lane], 1, same_partner)
    return sharing


@inlined
def _update(move: Any, words: Side, i: int, partners: Side, j: int) -> None:
    biases = words.biases[i] - move, partners.biases[j] - move
    for strip in range(strips(words.vectors)):
        word, partner = load_strip(words.vectors, i, strip), load_strip(partners.vectors, j, strip)
        store_strip(words.vectors, i, strip, word - move * partner)
        store_strip(partners.vectors, j, strip, partner - move * word)
    words.biases[i], partners.biases[j] = biases
