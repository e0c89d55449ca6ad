"""The step of `kernels.step`, for a few neighbouring examples at once.

Neighbours share most of their rows. So a batch lists each row once, with a weight for every
example: a source's share of the mean, a target's w, or zero where the example lacks the row.
A row is then fetched once and changed once for all of them.

Lane k keeps columns k, k + 32, ... of each vector in its registers. Rows are read past the
multiprocessor's own cache, which does not see other warps' changes, and are only ever added to,
atomically. So no update is lost.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from numpy import float32

from w2v_cli.base.arrays import Array
from w2v_cli.training.gpu import warp
from w2v_cli.training.gpu.warp import cuda, on_device, warp_sum
from w2v_cli.training.kernels.step import REACH


class Batch(NamedTuple):
    """In shared memory. The sources come first, then the targets."""

    rows: Array
    weights: Array


class Matrices(NamedTuple):
    inputs: Array
    outputs: Array
    damping: Array
    """For each word, from `damping.damping`."""


def examples_per_step(width: int) -> int:
    """Each example takes two vectors' worth of a lane's 255 registers."""
    return 4 if width <= 384 else 2 if width <= 768 else 1


def make_learn(width: int) -> Callable[[Batch, int, int, Matrices, Any], Any]:
    """The step for rows of this width.

    With the sizes as constants, loops unroll and the local arrays become registers.
    """
    examples, lanes = examples_per_step(width), warp.LANES
    pieces = -(-width // lanes)

    @on_device
    def column_of(piece: int) -> tuple[int, bool]:
        column = piece * lanes + cuda.threadIdx.x
        return column, (piece + 1) * lanes <= width or column < width

    @on_device
    def fetch(matrix: Array, row: int, vector: Array) -> None:
        for piece in range(pieces):
            column, exists = column_of(piece)
            vector[piece] = cuda.ldcg(matrix, row * width + column) if exists else float32(0)

    @on_device
    def add_mix(matrix: Array, row: int, factors: Array, vectors: Array) -> None:
        for piece in range(pieces):
            mix = float32(0)
            for example in range(examples):
                mix += factors[example] * vectors[example, piece]
            column, exists = column_of(piece)
            if exists:
                cuda.atomic.add(matrix, row * width + column, mix)

    @on_device
    def accumulate(vectors: Array, example: int, factor: Any, vector: Array) -> None:
        for piece in range(pieces):
            vectors[example, piece] += factor * vector[piece]

    @on_device
    def dot(vectors: Array, example: int, vector: Array) -> Any:
        part = float32(0)
        for piece in range(pieces):
            part += vectors[example, piece] * vector[piece]
        return warp_sum(part)

    @on_device
    def is_used(batch: Batch, entry: int) -> bool:
        used = False
        for example in range(examples):
            used |= batch.weights[entry, example] != float32(0)
        return used

    @on_device
    def learn(batch: Batch, sources: int, entries: int, matrices: Matrices, rate: Any) -> Any:
        """Returns the loss before the step. Every branch is the same for all lanes."""
        hidden = cuda.local.array((examples, pieces), float32)
        change = cuda.local.array((examples, pieces), float32)
        vector = cuda.local.array(pieces, float32)
        rates = cuda.local.array(examples, float32)
        factors = cuda.local.array(examples, float32)
        for example in range(examples):
            for piece in range(pieces):
                hidden[example, piece] = change[example, piece] = float32(0)

        for entry in range(sources):
            fetch(matrices.inputs, batch.rows[entry], vector)
            for example in range(examples):
                accumulate(hidden, example, batch.weights[entry, example], vector)
        for example in range(examples):
            squares = dot(hidden, example, hidden[example])
            rates[example] = rate / max(float32(1), rate * float32(1 / REACH) * squares)

        loss = float32(0)
        for entry in range(sources, entries):
            if is_used(batch, entry):
                row = batch.rows[entry]
                damping = matrices.damping[row]
                fetch(matrices.outputs, row, vector)
                for example in range(examples):
                    score = dot(hidden, example, vector)
                    move, cost = _move_and_loss(batch.weights[entry, example], score)
                    loss += cost
                    accumulate(change, example, move, vector)
                    factors[example] = damping * rates[example] * move
                add_mix(matrices.outputs, row, factors, hidden)

        for entry in range(sources):
            if is_used(batch, entry):
                row = batch.rows[entry]
                for example in range(examples):
                    has_it = batch.weights[entry, example] != float32(0)
                    factors[example] = matrices.damping[row] * rates[example] * float32(has_it)
                add_mix(matrices.inputs, row, factors, change)
        return loss

    return learn


@on_device
def _move_and_loss(weight: Any, score: Any) -> tuple[Any, Any]:
    zero, one = float32(0), float32(1)
    odds, margin = float32(math.exp(-abs(score))), weight * score
    error = (odds if margin > zero else one) / (one + odds)
    return weight * error, abs(weight) * float32(math.log(one + odds)) - min(margin, zero)
