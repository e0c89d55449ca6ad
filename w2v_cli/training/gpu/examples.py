"""Filling a batch with the examples that `kernels.spans` makes of the same positions.

The lanes share out the entries. An example's true words are its centre in CBOW. In skip-gram they
are its neighbours, `neighbours_per_step` at a time: each such part takes a step of its own.
"""

from collections.abc import Callable
from typing import NamedTuple

from numpy import float32, int64

from w2v_cli.base.arrays import Array
from w2v_cli.training.gpu import warp
from w2v_cli.training.gpu.step import Batch, examples_per_step
from w2v_cli.training.gpu.warp import cuda, on_device
from w2v_cli.training.kernels.random import GROUP, happens, noise_entry


class KernelShape(NamedTuple):
    """What a kernel is compiled for. The last four are as in `spans.Job` and its `Noise`."""

    width: int
    cbow: bool
    window: int
    neighbours_per_step: int
    negative: int
    drawn: int
    stride: int

    @property
    def entries_at_most(self) -> int:
        return 2 * (self.window + examples_per_step(self.width)) + self.drawn


class Span(NamedTuple):
    """One row of a `windows.WindowedSpans`, and what its noise is drawn from."""

    words: Array
    sides: Array
    noise_seed: int
    aliases: Array


Filled = tuple[int, int, int, bool]
"""The numbers of sources, of entries and of predictions, and whether another part follows."""


def make_fill(shape: KernelShape) -> Callable[[Batch, Span, int, int, int], Filled]:
    width, cbow, _, per_step, negative, drawn, stride = shape
    examples, lanes = examples_per_step(width), warp.LANES

    @on_device
    def true_count(span: Span, position: int, part: int) -> int:
        near = _left(span, position) + _right(span, position)
        left_over = (min(near, 1) if cbow else near) - part * per_step
        return max(0, min(left_over, per_step))

    @on_device
    def neighbour_weight(span: Span, position: int, part: int, place: int) -> float32:
        near = _left(span, position) + _right(span, position)
        rank = place - position + _left(span, position) - int64(place > position)
        if place == position or not 0 <= rank < near:
            return float32(0)
        if cbow:
            return float32(1) / float32(near)
        return float32(0 <= rank - part * per_step < per_step)

    @on_device
    def noise_weight(span: Span, position: int, part: int, word: int) -> float32:
        """As in `add_noise`, a noise word does not count against a true word that equals it."""
        others = 0
        for index in range(true_count(span, position, part)):
            rank = part * per_step + index
            others += span.words[position if cbow else _neighbour(span, position, rank)] != word
        return float32(-others * negative) / float32(drawn)

    @on_device
    def fill(batch: Batch, span: Span, first: int, count: int, part: int) -> Filled:
        start, end, predictions, more = first, first, 0, False
        for position in range(first, first + count):
            start = min(start, position - _left(span, position))
            end = max(end, position + 1 + _right(span, position))
            predictions += true_count(span, position, part)
            more |= true_count(span, position, part + 1) > 0
        centres_at, window_at = (end - start, 0) if cbow else (0, count)
        noise_at = count + end - start

        for index in range(cuda.threadIdx.x, count, lanes):
            batch.rows[centres_at + index] = span.words[first + index]
            for example in range(examples):
                used = example == index and true_count(span, first + index, part) > 0
                batch.weights[centres_at + index, example] = float32(used)
        for index in range(cuda.threadIdx.x, end - start, lanes):
            batch.rows[window_at + index] = span.words[start + index]
            for example in range(examples):
                batch.weights[window_at + index, example] = (
                    neighbour_weight(span, first + example, part, start + index)
                    if example < count
                    else float32(0)
                )
        for index in range(cuda.threadIdx.x, drawn, lanes):
            word = _noise_word(span, first // GROUP * stride + part * drawn + index)
            batch.rows[noise_at + index] = word
            for example in range(examples):
                batch.weights[noise_at + index, example] = (
                    noise_weight(span, first + example, part, word)
                    if example < count
                    else float32(0)
                )
        return end - start if cbow else count, noise_at + drawn, predictions, more

    return fill


@on_device
def _left(span: Span, position: int) -> int:
    return int(int64(span.sides[position, 0]))


@on_device
def _right(span: Span, position: int) -> int:
    return int(int64(span.sides[position, 1]))


@on_device
def _neighbour(span: Span, position: int, rank: int) -> int:
    place = position - _left(span, position) + rank
    return int(place + int64(place >= position))


@on_device
def _noise_word(span: Span, number: int) -> int:
    """Word `number` of the stream that `draw_noise` makes."""
    entry, bits = noise_entry(len(span.aliases), span.noise_seed, number)
    return int(entry if happens(bits, span.aliases[entry, 0]) else int64(span.aliases[entry, 1]))
