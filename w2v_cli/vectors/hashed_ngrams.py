"""fastText's subwords: a word's character n-grams, hashed into a fixed number of buckets.

An unknown (out-of-vocabulary) word's vector is the mean of its n-grams' buckets. Training,
queries, `import` and `export` all hash here, bit for bit as fastText does.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from w2v_cli.base.arrays import Array, slices

LONGEST_NGRAM = 100
LINE_END_WORD = b"</s>"
"""fastText's own word, which has no n-grams."""

_FNV_START, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


class Hashes(NamedTuple):
    """One entry for each n-gram of some words, in the order of the words."""

    words: Array
    lengths: Array
    values: Array


def hash_ngrams(words: Sequence[bytes], shortest: int, longest: int) -> Hashes:
    """The FNV-1a hash of each run of characters in `<word>`, except a lone `<` or `>`.

    At lengths 1 to 2, 学院 has 学, 院, <学, 学院 and 院>.
    """
    marked = [b"" if word == LINE_END_WORD else b"<%b>" % word for word in words]
    # fastText widens each byte with its sign, unlike the standard FNV.
    text = np.frombuffer(b"".join(marked), np.int8).astype(np.uint32)
    starts = np.flatnonzero(text & 0xC0 != 0x80)  # Of the UTF-8 characters.
    sizes = np.diff(starts, append=len(text))
    bounds = starts.searchsorted(np.cumsum([0, *map(len, marked)]))
    owners = np.repeat(np.arange(len(words)), np.diff(bounds))
    firsts = np.arange(len(starts))
    room = bounds[owners + 1] - firsts
    is_mark = (room == 1) | (firsts == bounds[owners])

    # Column k holds the hash of the k + 1 characters from each one on.
    table = np.zeros((len(starts), min(longest, room.max(initial=0))), np.uint32)
    for column in range(table.shape[1]):
        table[:, column] = table[:, column - 1] if column else _FNV_START
        hashes, growing, byte = table[:, column], firsts[room > column], 0
        while len(growing):
            added = text[starts[growing + column] + byte]
            hashes[growing] = (hashes[growing] ^ added) * _FNV_PRIME
            byte += 1
            growing = growing[sizes[growing + column] > byte]
    lengths = np.arange(1, table.shape[1] + 1)
    wanted = (lengths >= shortest) & (lengths <= room[:, None])
    wanted[is_mark, :1] = False
    rows, columns = np.nonzero(wanted)
    return Hashes(owners[rows], columns + 1, table[wanted])


def sums_of_rows(matrix: Array, rows: Array, counts: Array) -> Array:
    """For each of `counts` in turn, the sum of the next so many of the matrix's `rows`."""
    sums = np.zeros((len(counts), matrix.shape[1]), np.float32)
    starts = np.cumsum(counts) - counts
    for count in set(counts.tolist()) - {0}:
        alike = np.flatnonzero(counts == count)
        sums[alike] = matrix[rows[starts[alike, None] + np.arange(count)]].sum(axis=1)
    return sums


@dataclass(frozen=True)
class NgramTable:
    """The buckets' vectors. Those that are not stored, as most are not, count as zero."""

    shortest: int
    longest: int
    buckets: int
    stored: Array
    """The bucket of each row of `vectors`, in rising order."""
    vectors: Array
    transform: Array | None = None
    """The linear map from `vectors` to the space of a model's finished vectors, if they differ."""

    def sums(self, words: Sequence[bytes]) -> tuple[Array, Array]:
        """For each word, the sum of its n-grams' finished vectors, and their number."""
        owners, rows = self._rows_of(words)
        found = np.bincount(owners[rows >= 0], minlength=len(words))
        sums = sums_of_rows(self.vectors, rows[rows >= 0], found)
        return self._finished(sums), np.bincount(owners, minlength=len(words))

    def vector_for(self, word: str) -> Array | None:
        """That of an unknown word, or None if none of its n-grams has one."""
        [total], [count] = self.sums([word.encode(errors="replace")])
        return total / np.float32(count) if total.any() and np.isfinite(total).all() else None

    def dense(self, buckets: slice) -> Array:
        """The finished vectors of a stretch of the buckets, zeros included."""
        ends = np.array([buckets.start, buckets.stop], self.stored.dtype)
        rows = slice(*self.stored.searchsorted(ends))
        finished = self._finished(self.vectors[rows])
        block = np.zeros((buckets.stop - buckets.start, finished.shape[1]), np.float32)
        block[self.stored[rows] - buckets.start] = finished
        return block

    def only_of(self, words: Sequence[bytes]) -> "NgramTable":
        """Without the buckets that these words do not use, which would give away other words."""
        used = np.zeros(len(self.stored), bool)
        for span in slices(len(words)):
            rows = self._rows_of(words[span])[1]
            used[rows[rows >= 0]] = True
        return replace(self, stored=self.stored[used], vectors=self.vectors[used])

    def _rows_of(self, words: Sequence[bytes]) -> tuple[Array, Array]:
        """For each n-gram, the index of its word and its row of `vectors`, or -1."""
        hashes = hash_ngrams(words, self.shortest, self.longest)
        buckets = hashes.values % np.uint32(self.buckets)
        rows = self.stored.searchsorted(buckets)
        is_stored = self.stored.searchsorted(buckets, side="right") > rows
        return hashes.words, np.where(is_stored, rows, -1)

    def _finished(self, vectors: Array) -> Array:
        return vectors if self.transform is None else vectors @ self.transform
