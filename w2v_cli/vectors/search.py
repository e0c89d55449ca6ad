"""Exact nearest neighbours, and the two ways to score an analogy."""

import threading
from functools import partial

import numpy as np
from numpy.typing import NDArray

from w2v_cli.arrays import BLOCK_ROWS, spans
from w2v_cli.vectors.expressions import Method
from w2v_cli.vectors.matrix import Floats, Matrix

Ranking = tuple[NDArray[np.intp], Floats]
"""Rows and their scores, best first: one line for each query."""

_FEW_QUERIES = 4
_QUERIES_WORTH_A_THREAD = 256
_SCORES_AT_ONCE = 1 << 21
_MUL_EPSILON = 1e-6  # gensim's, so that the scores can be compared


def analogy_scores(method: Method, a: Floats, b: Floats, c: Floats) -> Floats:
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
            rows, scores = zip(*pool.map(work, np.array_split(directions, threads)), strict=True)
        finally:
            stop.set()  # Or Ctrl-C would wait for the whole search.
    return np.concatenate(rows), np.concatenate(scores)


def _nearest_by_blocks(
    matrix: Matrix, count: int, stop: threading.Event, directions: Floats
) -> Ranking:
    rows = np.empty((len(directions), count), np.intp)
    scores = np.empty((len(directions), count), np.float32)
    step = max(BLOCK_ROWS, 8 * count)
    for span in spans(len(matrix), step):
        if stop.is_set():
            break
        with np.errstate(all="ignore"):
            block = matrix.unit_rows(span).T
            for part in spans(len(directions), max(1, _SCORES_AT_ONCE // step)):
                tile = directions[part] @ block
                peaks = tile.max(axis=1)
                matrix.check_cosines(peaks)
                if span.start:
                    _improve((rows[part], scores[part]), tile, peaks, span.start)
                else:
                    rows[part], scores[part] = best_of(tile, count)
    return rows, scores


def _improve(best: Ranking, tile: Floats, peaks: Floats, first_row: int) -> None:
    """Most blocks hold nothing above a query's last place so far, and cost it no sorting."""
    rows, scores = best
    count = rows.shape[1]
    open_ = np.flatnonzero(peaks > scores[:, -1])
    tile = tile[open_]
    lines, columns = np.divmod(np.flatnonzero(tile > scores[open_, -1:]), tile.shape[1])
    rows[open_], scores[open_] = _ranked(
        np.concatenate([np.arange(len(open_)).repeat(count), lines]),
        np.concatenate([rows[open_].ravel(), columns + first_row]),
        np.concatenate([scores[open_].ravel(), tile[lines, columns]]),
        count,
    )


def _ranked(lines: NDArray[np.intp], rows: NDArray[np.intp], scores: Floats, count: int) -> Ranking:
    """The best `count` candidates of each line; every line has at least that many."""
    order = np.lexsort((-scores, lines))
    sizes = np.bincount(lines)
    kept = order[(np.cumsum(sizes) - sizes)[:, None] + np.arange(count)]
    return rows[kept], scores[kept]
