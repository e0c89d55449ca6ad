"""Training on stretches of the corpus: windows become examples, and examples go to `learn`.

Skip-gram predicts a word's neighbours from the word, and CBOW the word from its neighbours. That
swap of sources and true words is all that tells them apart. fastText is skip-gram with a word's
n-grams among its sources.
"""

from typing import NamedTuple

from w2v_cli.arrays import Array
from w2v_cli.compiling import compiled
from w2v_cli.training.kernels.drawing import draw, draw_noise, subsample, window_sides
from w2v_cli.training.kernels.examples import (
    Paths,
    Subwords,
    add_contrast,
    add_paths,
    add_sources,
    append,
)
from w2v_cli.training.kernels.memory import LANES, Buffer, Matrix
from w2v_cli.training.kernels.simd import (
    inlined,
    keep_rolled,
    lanes_equal,
    load,
    offset_of,
    prefetch,
    prefetch_row,
)
from w2v_cli.training.kernels.step import Batch, Rows, home_of, learn

# A batch's gradients all come from the weights before it, so it must stay small.
BATCH_EXAMPLES = LANES
BATCH_TARGETS = 96
TRUE_WORDS_PER_EXAMPLE = 8
PREFETCH_DISTANCE = 4
_COLD_NODES = 4


class Noise(NamedTuple):
    """Noise words are drawn ahead into a stream, and each position takes a stretch of it.

    Neighbouring stretches overlap, so a row fetched from memory serves several positions.
    """

    aliases: Buffer
    vocabulary_size: int
    negative: int
    """0 means hierarchical softmax."""
    drawn_for: Buffer
    """How many noise words an example takes, by its number of true words."""
    stride: int
    stretch: int


class Job(NamedTuple):
    ids: Buffer
    keep: Buffer
    last_keep: int
    inputs: Matrix
    outputs: Matrix
    cbow: bool
    window: int
    noise: Noise
    paths: Paths
    subwords: Subwords | None


class Scratch(NamedTuple):
    words: Buffer
    line_ends: Buffer
    noise: Buffer
    context: Buffer
    batch: Batch
    inputs: Rows
    outputs: Rows


@compiled(nogil=True, error_model="numpy")
def train_spans(job: Job, scratch: Scratch, spans: Array, results: Array) -> None:
    """Fills each row of `results` with a span's summed loss and its number of predictions."""
    for index in range(len(spans)):
        span, noise = spans[index], job.noise
        words, ends, seed = scratch.words, scratch.line_ends, draw(span.seed, 0)
        lines = subsample(job.ids, span.start, span.end, job.keep, job.last_keep, seed, words, ends)
        if noise.negative:
            count = (ends[lines - 1] + PREFETCH_DISTANCE) * noise.stride + noise.stretch
            seed = draw(span.seed, 1)
            draw_noise(noise.aliases, noise.vocabulary_size, seed, scratch.noise, count)
        loss, predictions = _train_lines(job, scratch, lines, draw(span.seed, 2), span.rate)
        results[index, 0], results[index, 1] = loss, predictions


@inlined
def _train_lines(
    job: Job, scratch: Scratch, lines: int, seed: int, rate: float
) -> tuple[float, int]:
    words, context, batch = scratch.words, scratch.context, scratch.batch
    loss, predictions = 0.0, 0
    examples = oldest = line_start = 0
    for line in range(lines):
        line_end = scratch.line_ends[line]
        for position in range(line_start, line_end):
            _prefetch(job, scratch, position + PREFETCH_DISTANCE)
            left, right = window_sides(seed, position, job.window, job.cbow)
            near = append(context, 0, words, max(line_start, position - left), position)
            near = append(context, near, words, position + 1, min(line_end, position + 1 + right))
            centre, noise_start = offset_of(words, position), position * job.noise.stride
            sources, source_count = (context, near) if job.cbow else (centre, 1)
            true, true_count = (centre, min(near, 1)) if job.cbow else (context, near)
            for done in range(0, true_count, TRUE_WORDS_PER_EXAMPLE):
                # A word that is in a batch twice would take the same step twice, and overshoot.
                if _is_full(batch, examples) or _repeats(words, oldest, position):
                    loss += learn(batch, examples, scratch.inputs, scratch.outputs, rate)
                    examples, oldest = 0, position
                count = min(true_count - done, TRUE_WORDS_PER_EXAMPLE)
                start = batch.source_starts[examples]
                end = add_sources(batch, start, sources, source_count, job.subwords)
                batch.source_starts[examples + 1] = end
                _add_targets(job, scratch, examples, offset_of(true, done), count, noise_start)
                noise_start += job.noise.drawn_for[count]
                examples += 1
            predictions += true_count
        line_start = line_end
    return loss + learn(batch, examples, scratch.inputs, scratch.outputs, rate), predictions


@inlined
def _add_targets(
    job: Job, scratch: Scratch, example: int, true: Buffer, count: int, noise_start: int
) -> None:
    batch, negative = scratch.batch, job.noise.negative
    at = batch.target_starts[example]
    if negative:
        noise, drawn = offset_of(scratch.noise, noise_start), job.noise.drawn_for[count]
        at = add_contrast(batch, at, true, count, noise, drawn, negative)
    else:
        at = add_paths(batch, at, true, count, job.paths)
    batch.target_starts[example + 1] = at


@inlined
def _is_full(batch: Batch, examples: int) -> bool:
    return bool(examples == BATCH_EXAMPLES or batch.target_starts[examples] >= BATCH_TARGETS)


@inlined
def _repeats(words: Buffer, oldest: int, position: int) -> bool:
    earlier = (1 << min(position - oldest, LANES)) - 1
    return bool(lanes_equal(load(words, oldest), words[position]) & earlier)


@inlined
def _prefetch(job: Job, scratch: Scratch, position: int) -> None:
    """The rows that `position` will be the first to need."""
    rightmost = position + job.window
    source = rightmost if job.cbow else position
    true = scratch.words[position if job.cbow else rightmost]
    _prefetch_sources(scratch.inputs, offset_of(scratch.words, source), job.subwords)
    if job.noise.negative:
        prefetch_row(home_of(scratch.outputs, true), true)
        end = position * job.noise.stride + job.noise.stretch
        rows, first = scratch.noise, end - job.noise.stride
    else:  # A path starts at its leaf, among the nodes that are seldom used.
        rows, first = job.paths.nodes, job.paths.starts[true]
        end = first + _COLD_NODES
    _prefetch_rows(scratch.outputs, rows, first, end)


@inlined
def _prefetch_sources(inputs: Rows, words: Buffer, subwords: Subwords | None) -> None:
    """Of the first of `words`. Each lookup on the way to its rows was prefetched two words ago."""
    if subwords is None:
        prefetch_row(home_of(inputs, words[0]), words[0])
    else:
        starts, rows = subwords
        prefetch(starts, words[4])
        prefetch(rows, starts[words[2]])
        prefetch(rows, starts[words[2]] + LANES - 1)
        _prefetch_rows(inputs, rows, starts[words[0]], starts[words[0] + 1])


@inlined
def _prefetch_rows(matrix: Rows, rows: Buffer, first: int, end: int) -> None:
    for index in range(first, end):
        keep_rolled()
        prefetch_row(home_of(matrix, rows[index]), rows[index])
