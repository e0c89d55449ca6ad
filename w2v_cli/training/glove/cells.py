"""The cells of the matrix of pair counts that are not zero, in a file, in the order of training.

The matrix is symmetric, so only one half is kept, with each pair in the row of its rarer word.

Shuffling all cells, as Stanford's program does, makes every step fetch two rows from memory. Here
a span of cells has a few thousand random rows and one part of the columns, and is shuffled only
within small sets of rows. So the rows at hand stay in the cache, with the frequent columns. The
spans are shuffled anew in each epoch.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from w2v_cli.base.arrays import Array
from w2v_cli.base.compiling import compiled
from w2v_cli.tokens.encoding import EncodedCorpus
from w2v_cli.tokens.pairs import PairCounter, Pairs, expected_pairs, expected_tally_bytes
from w2v_cli.training.kernels.random import below, draw
from w2v_cli.training.plan import Plan

CELL = np.dtype([("word", "i4"), ("partner", "i4"), ("log_count", "f4")])
_COLUMN_PARTS = 7  # Odd, so that a part's rows spread over all of the cache's sets.
_ROWS_SHUFFLED_TOGETHER = 64
_SHARE_IN_REAL_TEXT = 0.7  # Of the pairs that the same words would make if they were shuffled.


@dataclass(frozen=True)
class Cells:
    path: Path
    bounds: Array
    """Where spans start, and the last one ends."""
    largest_log: float
    """The farthest from zero that any log count lies."""


def write_cells(corpus: EncodedCorpus, plan: Plan, path: Path, threads: int) -> Cells:
    """The file follows from the corpus, the window and the seed, so a resumed run has the same."""
    words = np.random.default_rng(plan.seed).permutation(len(corpus.counts))
    counter = PairCounter(words, plan.window, symmetric=True, threads=threads)
    sizes, largest_log = [], 0.0
    with path.open("wb") as stream:
        for cells, span_sizes, largest in counter.count(
            corpus.ids_path, partial(_spans, plan.seed)
        ):
            stream.write(cells.view(np.uint8).data)
            sizes += span_sizes[span_sizes > 0].tolist()
            largest_log = max(largest_log, largest)
    return Cells(path, np.cumsum([0, *sizes]), largest_log)


def expected_disk_bytes(counts: Array, window: int) -> int:
    """About the most that `write_cells` has on the disk at once."""
    cells = expected_pairs(counts, window, counts.sum())
    return int(_SHARE_IN_REAL_TEXT * (cells * CELL.itemsize + expected_tally_bytes(counts, window)))


def _spans(seed: int, pairs: Pairs) -> tuple[Array, Array, float]:
    logs = np.log(pairs.entries["count"].astype(np.float32))
    cells = np.empty(len(logs), CELL)
    sizes = _deal(pairs, logs, seed, cells)
    return cells, sizes, float(np.abs(logs).max(initial=0))


@compiled(nogil=True)
def _deal(pairs: Pairs, logs: Array, seed: int, cells: Array) -> Array:
    """Fills `cells` with a span for each part of the columns, and returns their sizes."""
    words, lengths, entries = pairs
    sizes = np.zeros(_COLUMN_PARTS, np.int64)
    for entry in entries:
        sizes[_part_of(entry["partner"])] += 1
    ends, first = np.cumsum(sizes) - sizes, 0
    for row, word in enumerate(words):
        if row % _ROWS_SHUFFLED_TOGETHER == 0:
            starts = ends.copy()
        for index in range(first, first + lengths[row]):
            partner = entries[index]["partner"]
            part = _part_of(partner)
            # Fisher and Yates: take a random place so far, whose cell moves to the end.
            end, ends[part] = ends[part], ends[part] + 1
            cell = cells[starts[part] + below(draw(seed, index), end - starts[part] + 1)]
            cells[end] = cell
            cell["word"], cell["partner"], cell["log_count"] = word, partner, logs[index]
        first += lengths[row]
    return sizes


@compiled(inline="always")
def _part_of(partner: int) -> np.uint32:
    return np.uint32(partner) % np.uint32(_COLUMN_PARTS)
