"""Changes to the rows of a matrix: found, combined across shards, and applied.

A row's changes d₁ … dₙ combine to

    sum · min(1, (|d₁|² + … + |dₙ|²) / |sum|²)

Changes at right angles are independent, and add up, so a rare word loses nothing. Equal
changes are one step taken n times, and count once, so a frequent word does not overshoot.
It is the idea of GraphWord2Vec's and AdaSum's projections, for all the shards in one step.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.base.compiling import compiled, inlined

# A row that some shard never met took few steps in the others, and is far from done: its changes
# may count this many times. Past 2, an overshoot could grow from round to round.
_LEEWAY_FOR_RARE_ROWS = 2


class Changes(NamedTuple):
    rows: Array
    steps: Array
    """Without padding, in int8, and to be multiplied by `scales`. Weights keep all their bits."""
    scales: Array

    @classmethod
    def empty(cls, rows: Array, dim: int) -> "Changes":
        steps, scales = np.empty((len(rows), dim), np.int8), np.empty(len(rows), np.float32)
        return cls(rows.astype(np.int32), steps, scales)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self)


def take_changes(trained: Array, agreed: Array, part: int, parts: int) -> Changes:
    """The changes in every `parts`-th row from `part` on, which are set back to `agreed`."""
    changes = Changes.empty(np.arange(part, len(agreed), parts), agreed.shape[1])
    count = _take(trained, agreed, changes)
    return Changes(*(array[:count] for array in changes))


def combine(changes: Sequence[Changes]) -> Changes:
    shards = np.bincount(np.concatenate([shard.rows for shard in changes]))
    rows = np.flatnonzero(shards)
    places = np.empty(rows.max(initial=0) + 1, np.int32)
    places[rows] = np.arange(len(rows))
    sums = np.zeros((len(rows), changes[0].steps.shape[1]), np.float32)
    squares = np.zeros(len(rows), np.float32)
    for shard in changes:
        _gather(sums, squares, places[shard.rows], shard)
    squares[shards[rows] < shards.max(initial=0)] *= _LEEWAY_FOR_RARE_ROWS
    _shorten(sums, squares, combined := Changes.empty(rows, sums.shape[1]))
    return combined


@compiled(nogil=True)
def apply_changes(changes: Changes, matrix: Array) -> None:
    for index, row in enumerate(changes.rows):
        scale = changes.scales[index]
        for column in range(changes.steps.shape[1]):
            matrix[row, column] += scale * np.float32(changes.steps[index, column])


@compiled(nogil=True)
def _take(trained: Array, agreed: Array, changes: Changes) -> int:
    count, step = 0, np.empty(agreed.shape[1], np.float32)
    for row in changes.rows:
        changed = False
        for column in range(len(step)):
            step[column] = trained[row, column] - agreed[row, column]
            changed |= step[column] != 0
        if changed:
            for column in range(len(step)):
                trained[row, column] = agreed[row, column]
            changes.rows[count] = row
            changes.scales[count] = _quantise(step, changes.steps[count])
            count += 1
    return count


@compiled(nogil=True, fastmath={"reassoc"})
def _gather(sums: Array, squares: Array, places: Array, changes: Changes) -> None:
    for index, place in enumerate(places):
        square, scale = np.float32(0), changes.scales[index]
        for column in range(sums.shape[1]):
            step = scale * np.float32(changes.steps[index, column])
            sums[place, column] += step
            square += step * step
        squares[place] += square


@compiled(nogil=True, fastmath={"reassoc"})
def _shorten(sums: Array, squares: Array, into: Changes) -> None:
    for row in range(len(sums)):
        square = np.float32(0)
        for column in range(sums.shape[1]):
            square += sums[row, column] * sums[row, column]
        share = squares[row] / square if square > squares[row] else np.float32(1)
        into.scales[row] = share * _quantise(sums[row], into.steps[row])


@inlined
def _quantise(step: Array, into: Array) -> np.float32:
    """Returns the scale. Sizes are compared by their bits, which vectorises and keeps a NaN."""
    bits = np.int32(0)
    for column in range(len(step)):
        bits = max(bits, np.int32(np.float32(step[column]).view(np.int32) & 0x7FFFFFFF))
    scale = max(np.int32(bits).view(np.float32), np.float32(1e-30)) / np.float32(127)
    for column in range(len(step)):
        into[column] = np.int32(np.rint(step[column] * (np.float32(1) / scale)))
    return scale
