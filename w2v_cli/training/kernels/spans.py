"""Training on stretches of the corpus: a few neighbouring positions at a time go to `learn`.

Skip-gram predicts a word's neighbours from the word, and CBOW the word from its neighbours. That
swap of sources and true words is all that tells them apart. fastText is skip-gram with a word's
n-grams among its sources.
"""

from typing import NamedTuple

from w2v_cli.base.arrays import Array
from w2v_cli.base.compiling import compiled, inlined
from w2v_cli.training.kernels.examples import (
    Pieces,
    Words,
    add_addresses,
    add_noise,
    add_words,
    mark_centres,
    mark_neighbours,
)
from w2v_cli.training.kernels.hot_rows import ThreadView, exchange
from w2v_cli.training.kernels.memory import Buffer, PaddedMatrix
from w2v_cli.training.kernels.products import FIRST_ADDRESS, PACE, PLACE, ROW, turns_for
from w2v_cli.training.kernels.random import (
    GROUP,
    Windows,
    draw,
    draw_noise,
    draw_windows,
    subsample,
)
from w2v_cli.training.kernels.simd import (
    height,
    keep_rolled,
    lane_places,
    load_for_each,
    offset_of,
    prefetch,
    where_less,
)
from w2v_cli.training.kernels.step import Batch, learn

PREFETCH_DISTANCE = 2 * GROUP
SPANS_PER_EXCHANGE = 32


class Noise(NamedTuple):
    """Noise words are drawn ahead into a stream, and each group of positions takes a stretch of it.

    Skip-gram's stretches overlap, so a row fetched from memory serves several groups.
    """

    aliases: Buffer
    vocabulary_size: int
    negative: int
    drawn: int
    """How many noise words a step has. 0 means hierarchical softmax."""
    stride: int
    stretch: int


class Job(NamedTuple):
    ids: Buffer
    keep: Buffer
    last_keep: int
    inputs: PaddedMatrix
    outputs: PaddedMatrix
    cbow: bool
    windows: Windows
    neighbours_per_step: int
    """A step's gradients all come from the weights before it, so a wide window takes several."""
    noise: Noise
    paths: Pieces | None
    subwords: Pieces | None


class Scratch(NamedTuple):
    words: Buffer
    line_ends: Buffer
    lefts: Buffer
    rights: Buffer
    noise: Buffer
    centre_mask: Buffer
    near_mask: Buffer
    batch: Batch
    inputs: ThreadView
    outputs: ThreadView
    threads: int


@compiled(nogil=True, _nrt=False, error_model="numpy")
def train_spans(job: Job, scratch: Scratch, spans: Array, results: Array) -> None:
    """Adds to each row of `results` a span's summed loss and its number of predictions."""
    words, ends, noise = scratch.words, scratch.line_ends, job.noise
    for index in range(len(spans) + 1):
        if index % SPANS_PER_EXCHANGE == 0 or index == len(spans):
            for rows in (scratch.inputs, scratch.outputs):
                exchange(rows, 1 / scratch.threads if index else 0.0)
        if index == len(spans):
            break
        span = spans[index]
        seed = draw(span.seed, 0)
        lines = subsample(job.ids, span.start, span.end, job.keep, job.last_keep, seed, words, ends)
        length = ends[lines - 1]
        count = (length + PREFETCH_DISTANCE) // GROUP * noise.stride + noise.stretch
        draw_noise(noise.aliases, noise.vocabulary_size, draw(span.seed, 1), scratch.noise, count)
        draw_windows(job.windows, draw(span.seed, 2), ends, lines, scratch.lefts, scratch.rights)
        first = 0
        while first < length:
            count = _distinct(words, first, length, height(scratch.batch.hidden))
            loss, predictions = _train_group(job, scratch, first, count, span.rate)
            results[index, 0] += loss
            results[index, 1] += predictions
            first += count


@inlined
def _distinct(words: Buffer, first: int, length: int, size: int) -> int:
    """How many positions go together. A word that came twice would take one step twice."""
    most = min(size - first % size, length - first)
    for count in range(1, most):
        for earlier in range(count):
            keep_rolled()
            if words[first + earlier] == words[first + count]:
                return count
    return most


@inlined
def _train_group(
    job: Job, scratch: Scratch, first: int, count: int, rate: float
) -> tuple[float, int]:
    """Steps on `count` positions until no neighbour is left. Returns their loss and predictions.

    `left`, `totals`, `until` and `has_any` are vectors, with a lane for each position.
    """
    batch, words, lefts, rights = scratch.batch, scratch.words, scratch.lefts, scratch.rights
    tile, last, size = batch.hidden, first + count - 1, job.neighbours_per_step
    widest = predictions = 0
    for position in range(first, last + 1):
        keep_rolled()
        neighbours = int(lefts[position] + rights[position])
        widest = max(widest, neighbours)
        predictions += min(neighbours, 1) if job.cbow else neighbours
    left = load_for_each(tile, lefts, first)
    totals = where_less(lane_places(tile)[1], count, left + load_for_each(tile, rights, first), 0)
    centres = Words(offset_of(words, first), count, scratch.centre_mask)
    queued = _queue_rows(job, scratch, first + PREFETCH_DISTANCE, count)

    loss, drawn, noise_start = 0.0, job.noise.drawn, first // GROUP * job.noise.stride
    for done in range(0, widest, size):
        start = first - int(lefts[first]) + done
        end = last + 1 + min(int(rights[last]), done + size - int(lefts[last]))
        near = Words(offset_of(words, start), end - start, scratch.near_mask)
        until = where_less(totals, done + size, totals, done + size)
        has_any = where_less(done, until, 1, 0)
        mark_neighbours(near, tile, start - first, left, (done, until))
        mark_centres(centres, tile, has_any)
        given, true = (near, centres) if job.cbow else (centres, near)
        sources = add_words(batch.sources, scratch.inputs, given, tile, job.subwords)
        targets = add_words(batch.targets, scratch.outputs, true, tile, job.paths)
        if drawn:
            noise = Words(offset_of(scratch.noise, noise_start), drawn, true.mask)
            counts = has_any if job.cbow else has_any * (until - done)
            share = job.noise.negative / drawn
            targets = add_noise(batch.targets, scratch.outputs, true, tile, noise, counts, share)
            noise_start += drawn
        batch.queue[PLACE] = 0
        batch.queue[PACE] = queued * ROW // turns_for(tile, sources, targets)
        loss += learn(batch, sources, targets, rate)
    return loss, predictions


@inlined
def _queue_rows(job: Job, scratch: Scratch, first: int, count: int) -> int:
    """The rows that these positions will be the first to need. Returns their number."""
    queue, noise = offset_of(scratch.batch.queue, FIRST_ADDRESS), job.noise
    centres = offset_of(scratch.words, first)
    rightmost = offset_of(centres, job.windows.widest)
    given, true = (rightmost, centres) if job.cbow else (centres, rightmost)
    at = _queue_words(queue, 0, scratch.inputs, given, count, job.subwords)
    at = _queue_words(queue, at, scratch.outputs, true, count, job.paths)
    end = first // GROUP * noise.stride + noise.stretch
    return add_addresses(queue, at, scratch.outputs, scratch.noise, end - noise.stride, end)


@inlined
def _queue_words(
    queue: Buffer, at: int, matrix: ThreadView, words: Buffer, count: int, pieces: Pieces | None
) -> int:
    """Each lookup on the way to a word's pieces is prefetched too, a group before the next."""
    if pieces is None:
        return add_addresses(queue, at, matrix, words, 0, count)
    starts, rows, signs = pieces
    for index in range(count):
        keep_rolled()
        prefetch(starts, words[index + 2 * GROUP])
        prefetch(rows, starts[words[index + GROUP]])
        prefetch(signs, starts[words[index + GROUP]])
        at = add_addresses(queue, at, matrix, rows, starts[words[index]], starts[words[index] + 1])
    return at
