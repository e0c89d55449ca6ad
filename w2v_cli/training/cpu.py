"""The compiled kernels on threads."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.training.engine import Engine, TrainingTask
from w2v_cli.training.fasttext import SubwordNetwork
from w2v_cli.training.huffman import huffman_paths
from w2v_cli.training.kernels.examples import Pieces
from w2v_cli.training.kernels.hot_rows import ThreadView
from w2v_cli.training.kernels.memory import (
    LANES,
    Buffer,
    PaddedMatrix,
    Tile,
    aligned_zeros,
    on_huge_pages,
    padded_rows,
)
from w2v_cli.training.kernels.random import GROUP
from w2v_cli.training.kernels.spans import PREFETCH_DISTANCE, Job, Noise, Scratch, train_spans
from w2v_cli.training.kernels.step import Batch, Side
from w2v_cli.training.network import Network
from w2v_cli.training.sampling import keep_probabilities, uses_of_rows
from w2v_cli.training.schedule import LONGEST_SPAN
from w2v_cli.training.windows import windows_of

_TRUE_WORDS_PER_STEP_AT_MOST = 12
_HOT_SHARE = 1 / 4000
# A hot row moves as far as if one thread had trained it. Words with 1,750 steps each lost quality.
_STEPS_PER_THREAD_AT_LEAST = 7000
_SPANS_PER_CALL_AT_LEAST = 4


class CpuEngine(Engine):
    def __init__(self, task: TrainingTask, network: Network, threads: int) -> None:
        super().__init__(task, network)
        self._job = make_job(task, network)
        hot = hot_rows(task, self._job, threads)
        dim = task.plan.dim
        self._scratches = [make_scratch(self._job, dim, threads, hot) for _ in range(threads)]
        self._pool = ThreadPoolExecutor(threads)

    def train(self, spans: Array) -> Array:
        results = np.zeros((len(spans), 2))
        pieces = iter(list(_shrinking_pieces(len(spans), len(self._scratches))))

        def work(scratch: Scratch) -> None:
            for piece in pieces:
                train_spans(self._job, scratch, spans[piece], results[piece])

        if len(spans) == 1:
            work(self._scratches[0])
        else:
            list(self._pool.map(work, self._scratches))
        return results

    def close(self) -> None:
        self._pool.shutdown()


def make_job(task: TrainingTask, network: Network) -> Job:
    plan, paths, subwords = task.plan, None, None
    if plan.loss == "hierarchical":
        paths = _pieces(*huffman_paths(task.counts))
    if isinstance(network, SubwordNetwork):
        subwords = _pieces(network.starts, network.rows, np.ones(len(network.rows)))
    steps = 1 if task.cbow else math.ceil((plan.window + 1) / _TRUE_WORDS_PER_STEP_AT_MOST)
    neighbours = 2 * plan.window if task.cbow else math.ceil((plan.window + 1) / steps)
    return Job(
        Buffer(task.ids),
        Buffer(keep := task.keep_chances()),
        len(keep) - 1,
        PaddedMatrix(network.inputs),
        PaddedMatrix(network.outputs),
        task.cbow,
        windows_of(task),
        neighbours,
        _make_noise(task, neighbours, steps),
        paths,
        subwords,
    )


def make_scratch(job: Job, dim: int, threads: int = 1, hot: tuple[int, int] = (0, 0)) -> Scratch:
    # CBOW's paths have few nodes in common. Skip-gram's would move the root too far at once.
    examples = GROUP if job.paths is None else 1 if job.cbow else 2
    words = 2 * job.windows.widest + GROUP

    def buffer(size: int, kind: type = np.float32) -> Buffer:
        return Buffer(aligned_zeros(size + LANES, kind))

    def side(matrix: PaddedMatrix, size: int) -> Side:
        addresses = buffer(size, np.int64)
        addresses.array[:] = matrix.address  # Products read a few rows past the last.
        return Side(addresses, buffer(size * examples), buffer(size * examples))

    def rows(matrix: PaddedMatrix, count: int) -> ThreadView:
        own, copied = (PaddedMatrix(padded_rows(count, dim)) for _ in range(2))
        return ThreadView(matrix, own, count, copied)

    sources, targets = (
        words * (int(np.diff(pieces.starts.array).max()) if pieces else 1)
        for pieces in (job.subwords, job.paths)
    )
    batch = Batch(
        sources=side(job.inputs, sources),
        targets=side(job.outputs, targets + job.noise.drawn),
        hidden=Tile(examples, dim),
        change=Tile(examples, dim),
        queue=buffer(sources + targets + job.noise.stride, np.int64),
    )
    positions = LONGEST_SPAN + 2 * PREFETCH_DISTANCE + job.windows.widest
    return Scratch(
        words=buffer(positions, np.int32),
        line_ends=buffer(positions, np.int64),
        lefts=buffer(positions),
        rights=buffer(positions),
        noise=buffer(positions // GROUP * job.noise.stride + job.noise.stretch, np.int32),
        centre_mask=buffer(examples * examples),
        near_mask=buffer(words * examples),
        batch=batch,
        inputs=rows(job.inputs, hot[0]),
        outputs=rows(job.outputs, hot[1]),
        threads=threads,
    )


def hot_rows(task: TrainingTask, job: Job, threads: int) -> tuple[int, int]:
    """How many of the first input and output rows each thread keeps copies of."""
    if threads == 1:
        return 0, 0
    uses = task.counts * keep_probabilities(task.counts, task.plan.sample)
    uses *= len(task.ids) * task.plan.epochs / task.counts.sum()
    least = max(uses.sum() * _HOT_SHARE, threads * _STEPS_PER_THREAD_AT_LEAST)
    inputs, outputs = (
        uses_of_rows(uses, pieces.starts.array, pieces.rows.array) if pieces else uses
        for pieces in (job.subwords, job.paths)
    )
    return int(np.count_nonzero(inputs >= least)), int(np.count_nonzero(outputs >= least))


def _pieces(starts: Array, rows: Array, signs: Array) -> Pieces:
    kinds = (starts, np.int64), (rows, np.int32), (signs, np.int8)
    return Pieces(*(Buffer(np.asarray(*pair)) for pair in kinds))


def _make_noise(task: TrainingTask, neighbours: int, steps: int) -> Noise:
    negative = task.plan.negative if task.plan.loss == "negative" else 0
    if task.cbow:
        # Its examples overlap, so sharing noise words between groups as well costs quality.
        stride = drawn = round(1.2 * negative)
    else:
        # Six true words share 10 noise words in place of 30, or 14 in place of 60. How many are
        # new to each group matters more than how many a step has.
        drawn = max(negative, round(neighbours * 0.75 * math.sqrt(negative)))
        if task.plan.model == "fasttext":  # Its rare words' own rows suffer from noisy steps.
            drawn = min(3 * drawn, neighbours * negative)
        stride = math.ceil(steps * drawn / 2)
    aliases = Buffer(on_huge_pages(task.noise_aliases()))
    return Noise(aliases, len(task.counts), negative, drawn, stride, steps * drawn)


def _shrinking_pieces(count: int, threads: int) -> Iterator[slice]:
    """Slices of the spans. Small ones come last, so that the threads finish together."""
    start, smallest = 0, min(_SPANS_PER_CALL_AT_LEAST, -(-count // threads))
    while start < count:
        size = max(smallest, (count - start) // (2 * threads))
        yield slice(start, start + size)
        start += size
