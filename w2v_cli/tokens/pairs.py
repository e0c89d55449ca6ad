"""Exact counts of the words that stand near each other, in memory that follows the vocabulary.

The counts are a sparse matrix with a row for each word. A row is summed in one dense array, which
stays in the cache (Gustavson 1978), so nothing is hashed or sorted. Each stretch of the corpus
leaves its matrix on disk as a tally, and tallies are added up the same way, a few at a time.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from w2v_cli.base.arrays import Array, read_into, slices
from w2v_cli.base.compiling import compiled, prefetch_item
from w2v_cli.base.parallel import kept_ahead
from w2v_cli.base.report import progress
from w2v_cli.base.scratch import temporary_folder
from w2v_cli.tokens.scanning import LINE_END

STRETCH = 1 << 23
"""Ids that are in memory at once."""
ENTRIES_AT_ONCE = 1 << 20
TALLIES_PER_MERGE = 16
ENTRY = np.dtype([("partner", "i4"), ("count", "f8")])
_MOST_THREADS = 8
_PLACES_AT_ONCE = 63  # One bit for each.
_COUNT_CLASSES = 100


class Pairs(NamedTuple):
    """Whole rows of the matrix: the first `lengths[0]` entries are of `words[0]`, and so on."""

    words: Array
    lengths: Array
    entries: Array


@dataclass(frozen=True)
class _Tally:
    """A file of entries, and where each row starts in it."""

    path: Path
    starts: Array
    merges: int

    def read(self, rows: slice, into: Array) -> None:
        read_into(into, self.path, int(self.starts[rows.start]))


@dataclass(frozen=True)
class PairCounter:
    """Two words that stand d places apart on a line, up to `window`, add 1/d to their count."""

    words: Array
    """The ids that get a row, in the order that the rows are to come."""
    window: int
    symmetric: bool
    """If so, order is ignored, and a pair is in the row of its higher id alone. If not, a row
    has the words that follow its word, up to the highest id in `words`."""
    threads: int

    def count[Result](self, ids_path: Path, use: Callable[[Pairs], Result]) -> Iterator[Result]:
        """`use` of each block of rows in turn, called on threads. Tallies lie beside the ids."""
        size = ids_path.stat().st_size // 4
        with (
            temporary_folder(ids_path.parent) as folder,
            progress("pairs", size, " tokens") as bar,
        ):
            tallies: list[_Tally] = []
            for stretch in slices(size, STRETCH):
                path = Path(folder, str(stretch.start))
                tallies.append(self._written(self._counted(ids_path, stretch), path, 0))
                # As digits carry in counting, so an entry is rewritten only a few times.
                while _are_ripe(last := tallies[-TALLIES_PER_MERGE:]):
                    path, merges = path.with_name(f"{path.name}+"), last[0].merges + 1
                    merged = self._written(self._summed(last, lambda pairs: pairs), path, merges)
                    tallies[-TALLIES_PER_MERGE:] = [merged]
                    for tally in last:
                        tally.path.unlink()
                bar.update(stretch.stop - stretch.start)
            bar.close()
            yield from self._summed(tallies, use)

    def _counted(self, ids_path: Path, stretch: slice) -> Iterator[Pairs]:
        """The pairs of one stretch.

        Each pair is counted with the stretch that its row's word stands in.
        """
        ids = np.full(stretch.stop - stretch.start + 2 * self.window, LINE_END, np.int32)
        first = stretch.start - self.window
        read_into(ids[max(-first, 0) :], ids_path, max(first, 0))
        highest = int(self.words.max())
        starts, places = _places_by_word(ids, self.window, highest)
        uses = np.diff(starts)[self.words]
        most = np.minimum(uses * self.window * (1 + self.symmetric), highest + 1)

        def count(rows: slice) -> Pairs:
            sums = _Sums.empty(highest, self.words[rows], most[rows].sum())
            _count_rows(sums, ids, starts, places, self.window, self.symmetric)
            return sums.pairs()

        return self._by_blocks(count, most)

    def _summed[Result](
        self, tallies: list[_Tally], use: Callable[[Pairs], Result]
    ) -> Iterator[Result]:
        highest = int(self.words.max())

        def add(rows: slice) -> Result:
            starts = np.array([tally.starts[rows.start : rows.stop + 1] for tally in tallies])
            ends = np.cumsum(starts[:, -1] - starts[:, 0])
            entries = np.empty(ends[-1], ENTRY)
            for tally, part in zip(tallies, np.split(entries, ends[:-1]), strict=True):
                tally.read(rows, part)
            sums = _Sums.empty(highest, self.words[rows], len(entries))
            _add_rows(sums, entries, starts + (ends - starts[:, -1])[:, None])
            return use(sums.pairs())

        return self._by_blocks(add, np.diff(sum(tally.starts for tally in tallies)))

    def _by_blocks[Result](self, work: Callable[[slice], Result], sizes: Array) -> Iterator[Result]:
        """`work` on each block of rows.

        In order, and only a few blocks ahead. The blocks do not depend on the threads.
        """
        cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // ENTRIES_AT_ONCE)) + 1
        threads = min(self.threads, _MOST_THREADS)
        with ThreadPoolExecutor(threads) as pool:
            submitted = (
                pool.submit(work, slice(*ends)) for ends in pairwise([0, *cuts, len(sizes)])
            )
            yield from map(Future.result, kept_ahead(submitted, threads + 1))

    @staticmethod
    def _written(blocks: Iterator[Pairs], path: Path, merges: int) -> _Tally:
        lengths = []
        with path.open("wb") as stream:
            for pairs in blocks:
                stream.write(pairs.entries.view(np.uint8).data)
                lengths.append(pairs.lengths)
        return _Tally(path, np.append(0, np.concatenate(lengths).cumsum()), merges)


def expected_pairs(counts: Array, window: int, tokens: float) -> float:
    """How many different pairs, in either order, so many tokens would have if they were shuffled.

    Real text repeats itself, and has fewer.
    """
    classes = np.geomspace(1, counts.max() + 1, _COUNT_CLASSES)
    words, uses = (np.histogram(counts, classes, weights=each)[0] for each in (None, counts))
    shares = uses / np.maximum(words, 1) / counts.sum()
    meetings = 2 * window * tokens * np.outer(shares, shares)
    return float(words @ -np.expm1(-meetings) @ words / 2)


def expected_tally_bytes(counts: Array, window: int) -> float:
    """About the most that a symmetric count has on the disk at once."""
    total, entries, tokens = int(counts.sum()), 0.0, STRETCH
    while True:
        tallies = min(total / tokens, TALLIES_PER_MERGE)
        entries += max(tallies, 1) * expected_pairs(counts, window, min(tokens, total))
        if (tokens := tokens * TALLIES_PER_MERGE) > total:
            return entries * ENTRY.itemsize


def _are_ripe(tallies: list[_Tally]) -> bool:
    return len(tallies) == TALLIES_PER_MERGE and tallies[0].merges == tallies[-1].merges


class _Sums(NamedTuple):
    """Rows being summed. `dense` holds the row at hand, and is all zeros between rows."""

    dense: Array
    words: Array
    lengths: Array
    entries: Array

    @staticmethod
    def empty(highest: int, words: Array, most_entries: int) -> "_Sums":
        entries = np.empty(most_entries + 1, ENTRY)  # `_add` writes one past the end.
        return _Sums(np.zeros(highest + 1), words, np.zeros(len(words), np.int64), entries)

    def pairs(self) -> Pairs:
        return Pairs(self.words, self.lengths, self.entries[: self.lengths.sum()])


@compiled(nogil=True)
def _places_by_word(ids: Array, margin: int, highest: int) -> tuple[Array, Array]:
    """A counting sort: word w stands at places[starts[w] : starts[w + 1]]."""
    starts, limit = np.zeros(highest + 4, np.int64), np.uint32(highest + 1)
    for word in ids[margin:-margin]:
        starts[min(np.uint32(word), limit) + np.uint32(2)] += 1
    starts = np.cumsum(starts)
    places = np.empty(starts[-1], np.uint32)
    for place in range(margin, len(ids) - margin):
        slot = min(np.uint32(ids[np.uint64(place)]), limit) + np.uint32(1)
        places[np.uint64(starts[slot])] = place
        starts[slot] += 1
    return starts, places


@compiled(nogil=True)
def _count_rows(
    sums: _Sums, ids: Array, starts: Array, places: Array, window: int, symmetric: bool
) -> None:
    """Counts the neighbours of each row's word.

    Walks away from many places in step, so that their cache misses overlap.

    What is learnt of each place is kept as a bit. A branch on it would be a coin toss, and a list
    would make each load wait for the store before it. As unsigned, LINE_END is above all ids.
    """
    dense, words, lengths, entries = sums
    found, end = np.empty(_PLACES_AT_ONCE, np.uint32), 0
    for row, word in enumerate(words):
        start, highest = end, np.uint32(word if symmetric else len(dense) - 1)
        for first in range(starts[word], starts[word + 1], _PLACES_AT_ONCE):
            some = places[first : min(first + _PLACES_AT_ONCE, starts[word + 1])]
            for place in places[first + len(some) : first + 2 * len(some)]:
                prefetch_item(ids, place - window * symmetric)
                prefetch_item(ids, place + window)
            for side in range(1, -2 * symmetric, -2):
                ended = 0
                for distance in range(1, window + 1):
                    counted = new = 0
                    for k in range(len(some)):
                        found[k] = partner = np.uint32(ids[np.uint64(some[k] + side * distance)])
                        ended |= int(partner == np.uint32(LINE_END)) << k
                        counted |= int(partner <= highest) << k
                    counted &= ~ended
                    while counted:
                        k, counted = _lowest_bit(counted), counted & (counted - 1)
                        new |= (dense[found[k]] == 0) << k
                        dense[found[k]] += 1 / distance
                    while new:
                        k, new = _lowest_bit(new), new & (new - 1)
                        entries[end]["partner"] = found[k]
                        end += 1
        lengths[row] = _close_row(dense, entries[start:end])


@compiled(nogil=True)
def _add_rows(sums: _Sums, tallied: Array, starts: Array) -> None:
    """Adds up the tallies' rows. Tally t has row r at tallied[starts[t, r] : starts[t, r + 1]]."""
    dense, words, lengths, entries = sums
    end = np.uint64(0)
    for row in range(len(words)):
        start = end
        for tally in starts:
            for entry in tallied[tally[row] : tally[row + 1]]:
                end = _add(dense, entries, end, np.uint32(entry["partner"]), entry["count"])
        lengths[row] = _close_row(dense, entries[start:end])


@compiled(inline="always")
def _add(
    dense: Array, entries: Array, end: np.uint64, partner: np.uint32, count: float
) -> np.uint64:
    """Returns the row's new end, which moves on if the partner is new to it."""
    before = dense[partner]
    dense[partner], entries[end]["partner"] = before + count, partner
    return end + np.uint64(before == 0)


@compiled(inline="always")
def _lowest_bit(bits: int) -> Any:
    return np.uint32(trailing_zeros(bits))  # type: ignore[call-arg]


@compiled(inline="always")
def _close_row(dense: Array, entries: Array) -> int:
    for entry in entries:
        partner = np.uint32(entry["partner"])
        entry["count"], dense[partner] = dense[partner], 0
    return len(entries)
