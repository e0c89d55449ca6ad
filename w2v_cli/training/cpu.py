"""The compiled kernels on threads."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from w2v_cli.arrays import Array
from w2v_cli.training.engine import Engine, Lesson
from w2v_cli.training.fasttext import SubwordNetwork
from w2v_cli.training.huffman import huffman_paths
from w2v_cli.training.kernels.examples import Paths, Subwords
from w2v_cli.training.kernels.memory import (
    LANES,
    Buffer,
    Matrix,
    aligned_zeros,
    on_huge_pages,
    padded_rows,
)
from w2v_cli.training.kernels.spans import (
    BATCH_EXAMPLES,
    BATCH_TARGETS,
    PREFETCH_DISTANCE,
    TRUE_WORDS_PER_EXAMPLE,
    Job,
    Noise,
    Scratch,
    train_spans,
)
from w2v_cli.training.kernels.step import Batch, Rows
from w2v_cli.training.network import Network
from w2v_cli.training.sampling import keep_probabilities, uses_of_rows
from w2v_cli.training.schedule import LONGEST_SPAN

# How many positions in a row use a noise word. CBOW's overlap, so they bear less sharing.
_NOISE_REUSE, _CBOW_NOISE_REUSE = 16, 2.5
_SPANS_PER_CALL = 32
_HOT_SHARE = 1 / 4000
_USES_TO_SPARE_SOME = 20_000


class CpuEngine(Engine):
    def __init__(self, lesson: Lesson, network: Network, threads: int) -> None:
        super().__init__(lesson, network)
        self._job = make_job(lesson, network)
        hot = _hot_rows(lesson, self._job, threads)
        self._scratches = [make_scratch(self._job, *hot) for _ in range(threads)]
        self._pool = ThreadPoolExecutor(threads)

    def train(self, spans: Array) -> Array:
        results = np.zeros((len(spans), 2))
        pieces = iter(list(_shrinking_pieces(len(spans), len(self._scratches))))

        def work(scratch: Scratch) -> None:
            for piece in pieces:
                for rows in (scratch.inputs, scratch.outputs):
                    rows.own.array[:] = rows.shared.array[: rows.hot]
                train_spans(self._job, scratch, spans[piece], results[piece])
                # The last thread's copy wins. Adding up all threads' changes would overshoot.
                for rows in (scratch.inputs, scratch.outputs):
                    rows.shared.array[: rows.hot] = rows.own.array

        if len(spans) == 1:
            work(self._scratches[0])
        else:
            list(self._pool.map(work, self._scratches))
        return results

    def close(self) -> None:
        self._pool.shutdown()


def make_job(lesson: Lesson, network: Network) -> Job:
    hierarchical = lesson.plan.loss == "hierarchical"
    tree = huffman_paths(lesson.counts) if hierarchical else ([0, 0], [], [])
    kinds = np.int64, np.int32, np.float32
    starts, nodes, turns = (np.asarray(*pair) for pair in zip(tree, kinds, strict=True))
    subwords = None
    if isinstance(network, SubwordNetwork):
        subwords = Subwords(Buffer(network.starts), Buffer(np.pad(network.rows, (0, LANES))))
    return Job(
        Buffer(lesson.ids),
        Buffer(keep := lesson.keep_chances()),
        len(keep) - 1,
        Matrix(network.inputs),
        Matrix(network.outputs),
        lesson.cbow,
        lesson.plan.window,
        _make_noise(lesson, 0 if hierarchical else lesson.plan.negative),
        Paths(Buffer(starts), Buffer(np.pad(nodes, (0, LANES))), Buffer(np.pad(turns, (0, LANES)))),
        subwords,
    )


def make_scratch(job: Job, hot_inputs: int = 0, hot_outputs: int = 0) -> Scratch:
    def matrix(rows: int) -> Matrix:
        return Matrix(padded_rows(rows, job.inputs.array.shape[1]))

    def buffer(size: int, kind: type = np.int32) -> Buffer:
        return Buffer(aligned_zeros(size + LANES, kind))

    longest_path = int(np.diff(job.paths.starts.array).max())
    per_example = TRUE_WORDS_PER_EXAMPLE * max(longest_path, 1) + job.noise.drawn_for[-1]
    targets = BATCH_TARGETS + per_example
    most_sources = int(np.diff(job.subwords.starts.array).max()) if job.subwords else 2 * job.window
    positions = LONGEST_SPAN + PREFETCH_DISTANCE + job.window
    batch = Batch(
        sources=buffer(BATCH_EXAMPLES * most_sources),
        source_starts=buffer(BATCH_EXAMPLES + 1, np.int64),
        targets=buffer(targets),
        weights=buffer(targets, np.float32),
        target_starts=buffer(BATCH_EXAMPLES + 1, np.int64),
        hidden=matrix(BATCH_EXAMPLES),
        partial_scores=buffer((targets + LANES) * LANES, np.float32),
        moves=buffer(targets, np.float32),
        rates=buffer(BATCH_EXAMPLES, np.float32),
    )
    return Scratch(
        words=buffer(positions),
        line_ends=buffer(positions, np.int64),
        noise=buffer(positions * job.noise.stride + job.noise.stretch),
        context=buffer(2 * job.window),
        batch=batch,
        inputs=Rows(job.inputs, matrix(hot_inputs), hot_inputs),
        outputs=Rows(job.outputs, matrix(hot_outputs), hot_outputs),
    )


def _hot_rows(lesson: Lesson, job: Job, threads: int) -> tuple[int, int]:
    """How many input and output rows are used so often that they can spare most updates."""
    if threads == 1:
        return 0, 0
    uses = lesson.counts * keep_probabilities(lesson.counts, lesson.plan.sample)
    uses *= len(lesson.ids) * lesson.plan.epochs / lesson.counts.sum()
    least = max(uses.sum() * _HOT_SHARE, threads * _USES_TO_SPARE_SOME)
    inputs = outputs = uses
    if job.subwords:
        inputs = uses_of_rows(uses, job.subwords.starts.array, job.subwords.rows.array)
    if lesson.plan.loss == "hierarchical":
        outputs = uses_of_rows(uses, job.paths.starts.array, job.paths.nodes.array)
    return int(np.count_nonzero(inputs >= least)), int(np.count_nonzero(outputs >= least))


def _make_noise(lesson: Lesson, negative: int) -> Noise:
    true_words = np.arange(TRUE_WORDS_PER_EXAMPLE + 1)
    # Fewer than `negative` for each true word: 2.5 for 5, 3.5 for 10. Fewer still cost quality.
    per_true_word = min(negative, math.sqrt(1.25 * negative))
    drawn_for = np.maximum(true_words * per_true_word, (true_words > 0) * negative).astype(np.int64)
    full, rest = divmod(1 if lesson.cbow else lesson.plan.window + 1, TRUE_WORDS_PER_EXAMPLE)
    stretch = int(full * drawn_for[-1] + drawn_for[rest])
    stride = max(1, round(stretch / (_CBOW_NOISE_REUSE if lesson.cbow else _NOISE_REUSE)))
    aliases = Buffer(on_huge_pages(lesson.noise_aliases()))
    return Noise(aliases, len(lesson.counts), negative, Buffer(drawn_for), stride, stretch)


def _shrinking_pieces(count: int, threads: int) -> Iterator[slice]:
    """Small ones come last, so that the threads finish together."""
    start = 0
    while start < count:
        size = min(_SPANS_PER_CALL, -(-(count - start) // (2 * threads)))
        yield slice(start, start + size)
        start += size
