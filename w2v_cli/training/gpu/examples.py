"""Filling a batch with the examples that `kernels.spans` makes of the same positions.

The lanes share out the entries. An example's true words are its centre in CBOW. In skip-gram they
are its neighbours, `TRUE_WORDS_PER_EXAMPLE` at a time: each such part takes a step of its own.
"""

from collections.abc import Callable
from typing import NamedTuple

from numpy import float32, int64

from w2v_cli.arrays import Array
from w2v_cli.training.gpu import warp
from w2v_cli.training.gpu.step import Batch, examples_per_step
from w2v_cli.training.gpu.warp import cuda, on_device
from w2v_cli.training.kernels.drawing import happens, noise_entry
from w2v_cli.training.kernels.spans import TRUE_WORDS_PER_EXAMPLE


class Layout(NamedTuple):
    """What a kernel is compiled for. The last three are as in `spans.Noise`."""

    width: int
    cbow: bool
    window: int
    negative: int
    stride: int
    drawn_for: tuple[int, ...]

    @property
    def entries_at_most(self) -> int:
        examples = examples_per_step(self.width)
        return 2 * (self.window + examples) + (examples - 1) * self.stride + self.drawn_for[-1]


class Span(NamedTuple):
    """One row of a `text.Text`, and what its noise is drawn from."""

    words: Array
    sides: Array
    noise_seed: int
    aliases: Array


Filled = tuple[int, int, int, bool]
"""The numbers of sources, of entries and of predictions, and whether another part follows."""


def make_fill(layout: Layout) -> Callable[[Batch, Span, int, int, int], Filled]:
    width, cbow, _, negative, stride, drawn_for = layout
    examples, lanes = examples_per_step(width), warp.LANES

    @on_device
    def true_count(span: Span, position: int, part: int) -> int:
        near = _left(span, position) + _right(span, position)
        left_over = (min(near, 1) if cbow else near) - part * TRUE_WORDS_PER_EXAMPLE
        return max(0, min(left_over, TRUE_WORDS_PER_EXAMPLE))

    @on_device
    def neighbour_weight(span: Span, position: int, part: int, place: int) -> float32:
        near = _left(span, position) + _right(span, position)
        rank = place - position + _left(span, position) - int64(place > position)
        if place == position or not 0 <= rank < near:
            return float32(0)
        if cbow:
            return float32(1) / float32(near)
        return float32(0 <= rank - part * TRUE_WORDS_PER_EXAMPLE < TRUE_WORDS_PER_EXAMPLE)

    @on_device
    def noise_weight(span: Span, position: int, part: int, number: int, word: int) -> float32:
        """As in `add_contrast`, a noise word does not count against a true word that equals it."""
        count = true_count(span, position, part)
        if not 0 <= number < drawn_for[count]:
            return float32(0)
        others = 0
        for index in range(count):
            rank = part * TRUE_WORDS_PER_EXAMPLE + index
            others += span.words[position if cbow else _neighbour(span, position, rank)] != word
        return float32(-others * negative) / float32(drawn_for[count])

    @on_device
    def fill(batch: Batch, span: Span, first: int, count: int, part: int) -> Filled:
        start, end, drawn, predictions, more = first, first, 0, 0, False
        for position in range(first, first + count):
            start = min(start, position - _left(span, position))
            end = max(end, position + 1 + _right(span, position))
            true = true_count(span, position, part)
            drawn = max(drawn, (position - first) * stride + drawn_for[true])
            predictions += true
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
            word = _noise_word(span, first * stride + part * drawn_for[-1] + index)
            batch.rows[noise_at + index] = word
            for example in range(examples):
                batch.weights[noise_at + index, example] = (
                    noise_weight(span, first + example, part, index - example * stride, word)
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
