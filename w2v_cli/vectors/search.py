"""Exact nearest neighbours, and the two ways to score an analogy."""

import threading
from collections.abc import Iterable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from w2v_cli.base.arrays import BLOCK_ROWS, slices
from w2v_cli.vectors.expressions import AnalogyMethod
from w2v_cli.vectors.matrix import Floats, Matrix

Ranking = tuple[NDArray[np.intp], Floats]
"""Rows and their scores, best first: one line for each query."""

_FEW_QUERIES = 4
_QUERIES_WORTH_A_THREAD = 256
_SCORES_AT_ONCE = 1 << 21
_MUL_EPSILON = 1e-6  # gensim's, so that the scores can be compared


def analogy_scores(method: AnalogyMethod, a: Floats, b: Floats, c: Floats) -> Floats:
    """How well a candidate answers a - b + c, from its cosines with the three.

    3CosAdd and 3CosMul (Levy and Goldberg 2014). Both rise with `a` and `c` and fall with `b`.
    """
    if method == "add":
        return a - b + c
    scores: Floats = (a + 1) * (c + 1) / (2 * np.maximum(b + 1, 0) + 4 * _MUL_EPSILON)
    return scores


def best_of(scores: Floats, count: int) -> Ranking:
    size = scores.shape[1]
    count = min(count, size)
    floors = np.partition(scores, size - count, axis=1)[:, size - count]
    lines, columns = np.divmod(np.flatnonzero(scores >= floors[:, None]), size)
    return _ranked(lines, columns, scores[lines, columns], count)


def nearest(matrix: Matrix, directions: Floats, count: int) -> Ranking:
    """The `count` rows of highest cosine with each unit vector. Of equals, the first."""
    if len(directions) <= _FEW_QUERIES:
        return best_of(matrix.cosines(directions), count)
    from concurrent.futures import ThreadPoolExecutor

    from threadpoolctl import ThreadpoolController

    # BLAS would share out only the products. Threads of our own share the selection too.
    blas = ThreadpoolController().select(user_api="blas")
    cores = max((library["num_threads"] for library in blas.info()), default=1)
    threads = max(1, min(cores, len(directions) // _QUERIES_WORTH_A_THREAD))
    stop = threading.Event()
    with blas.limit(limits=cores // threads), ThreadPoolExecutor(threads) as pool:
        try:
            work = partial(_nearest_by_blocks, matrix, min(count, len(matrix)), stop)
            return _joined(pool.map(work, np.array_split(directions, threads)))
        finally:
            stop.set()  # Or Ctrl-C would wait for the whole search.


def _nearest_by_blocks(
    matrix: Matrix, count: int, stop: threading.Event, directions: Floats
) -> Ranking:
    step = max(BLOCK_ROWS, 8 * count)
    parts = list(slices(len(directions), max(1, _SCORES_AT_ONCE // step)))
    room = np.empty(parts[0].stop * step, np.float32)
    leaders = [_Leaders(count) for _ in parts]
    for span in slices(len(matrix), step):
        with np.errstate(all="ignore"):
            block = matrix.unit_rows(span)
            matrix.check_cosines(np.vecdot(block, block))
        for part, best in zip(parts, leaders, strict=True):
            asked = directions[part]
            tile = room[: len(asked) * len(block)].reshape(len(asked), -1)
            best.consider(np.matmul(asked, block.T, out=tile), span.start)
        if stop.is_set():
            break
    return _joined(best.ranking() for best in leaders)


class _Leaders:
    """The best rows so far for some queries. Few scores beat a query's last place, and those
    wait to be sorted in until they are as many as the places."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._waiting: list[tuple[NDArray[np.intp], NDArray[np.intp], Floats]] = []

    def consider(self, tile: Floats, first_row: int) -> None:
        if not first_row:
            self._rows, self._scores = best_of(tile, self._count)
            return
        places = np.flatnonzero(tile > self._scores[:, -1:])
        lines, columns = np.divmod(places, tile.shape[1])
        self._waiting.append((lines, columns + first_row, tile.take(places)))
        if sum(len(lines) for lines, _, _ in self._waiting) >= self._rows.size:
            self.ranking()

    def ranking(self) -> Ranking:
        lines = np.arange(len(self._rows)).repeat(self._count)
        candidates = zip(
            (lines, self._rows.ravel(), self._scores.ravel()), *self._waiting, strict=True
        )
        lines, rows, scores = map(np.concatenate, candidates)
        self._rows, self._scores = _ranked(lines, rows, scores, self._count)
        self._waiting = []
        return self._rows, self._scores


def _joined(rankings: Iterable[Ranking]) -> Ranking:
    rows, scores = zip(*rankings, strict=True)
    return np.concatenate(rows), np.concatenate(scores)


def _ranked(lines: NDArray[np.intp], rows: NDArray[np.intp], scores: Floats, count: int) -> Ranking:
    """The best `count` candidates of each line; every line has at least that many."""
    order = np.lexsort((-scores, lines))
    sizes = np.bincount(lines)
    kept = order[(np.cumsum(sizes) - sizes)[:, None] + np.arange(count)]
    return rows[kept], scores[kept]
