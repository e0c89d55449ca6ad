"""Changes to the rows of a matrix: found, combined across shards, and applied.

A row's changes d₁ … dₙ combine to

    sum · min(1, (|d₁|² + … + |dₙ|²) / |sum|²)

Changes at right angles are separate lessons, and add up, so a rare word loses nothing. Equal
changes are one lesson learnt n times, and count once, so a frequent word does not overshoot.
It is the idea of GraphWord2Vec's and AdaSum's projections, for all the shards in one step.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from w2v_cli.arrays import Array
from w2v_cli.compiling import compiled

# A row that some shard never met took few steps in the others, and is far from done: its changes
# may count this many times. Past 2, an overshoot could grow from round to round.
_LEEWAY_FOR_RARE_ROWS = 2


class Changes(NamedTuple):
    rows: Array
    steps: Array
    """Without padding, in bfloat16: the upper half of a float32. Weights keep all their bits."""

    @property
    def nbytes(self) -> int:
        return self.rows.nbytes + self.steps.nbytes


def take_changes(trained: Array, agreed: Array, part: int, parts: int) -> Changes:
    """Of every `parts`-th row from `part` on. Sets those rows of `trained` back to `agreed`."""
    rows = np.arange(part, len(agreed), parts, dtype=np.int32)
    steps = np.empty((len(rows), agreed.shape[1]), np.uint16)
    count = _take(trained, agreed, rows, steps)
    return Changes(rows[:count], steps[:count])


def combine(changes: Sequence[Changes]) -> Changes:
    shards = np.bincount(np.concatenate([shard.rows for shard in changes]))
    rows = np.flatnonzero(shards)
    places = np.empty(rows.max(initial=0) + 1, np.int32)
    places[rows] = np.arange(len(rows))
    sums = np.zeros((len(rows), changes[0].steps.shape[1]), np.float32)
    squares = np.zeros(len(rows), np.float32)
    for shard in changes:
        _gather(sums, squares, places[shard.rows], shard.steps)
    squares[shards[rows] < shards.max(initial=0)] *= _LEEWAY_FOR_RARE_ROWS
    return Changes(rows.astype(np.int32), _shortened(sums, squares))


def apply_changes(changes: Changes, matrix: Array) -> None:
    _add(matrix, changes.rows, changes.steps)


@compiled(nogil=True)
def _take(trained: Array, agreed: Array, rows: Array, steps: Array) -> int:
    count = 0
    for row in rows:
        changed = False
        for column in range(agreed.shape[1]):
            changed |= trained[row, column] != agreed[row, column]
        if changed:
            for column in range(agreed.shape[1]):
                steps[count, column] = _narrow(trained[row, column] - agreed[row, column])
                trained[row, column] = agreed[row, column]
            rows[count] = row
            count += 1
    return count


@compiled(nogil=True, fastmath={"reassoc"})
def _gather(sums: Array, squares: Array, places: Array, steps: Array) -> None:
    for index, place in enumerate(places):
        square = np.float32(0)
        for column in range(steps.shape[1]):
            step = _widen(steps[index, column])
            sums[place, column] += step
            square += step * step
        squares[place] += square


@compiled(nogil=True, fastmath={"reassoc"})
def _shortened(sums: Array, squares: Array) -> Array:
    steps = np.empty(sums.shape, np.uint16)
    for row in range(len(sums)):
        square = np.float32(0)
        for column in range(sums.shape[1]):
            square += sums[row, column] * sums[row, column]
        share = squares[row] / square if square > squares[row] else np.float32(1)
        for column in range(sums.shape[1]):
            steps[row, column] = _narrow(share * sums[row, column])
    return steps


@compiled(nogil=True)
def _add(matrix: Array, rows: Array, steps: Array) -> None:
    for index, row in enumerate(rows):
        for column in range(steps.shape[1]):
            matrix[row, column] += _widen(steps[index, column])


@njit(inline="always")
def _narrow(number: np.float32) -> np.uint16:
    return np.uint16((np.float32(number).view(np.uint32) + np.uint32(0x8000)) >> np.uint32(16))


@njit(inline="always")
def _widen(half: np.uint16) -> np.float32:
    return np.uint32(np.uint32(half) << np.uint32(16)).view(np.float32)
