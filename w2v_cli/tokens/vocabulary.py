"""The exact counts of a whole corpus, merged from its parts one range of hashes at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from w2v_cli.base.arrays import Array, map_array, word_hashes
from w2v_cli.tokens.parts import WORDS_PER_PART, Part
from w2v_cli.tokens.scanning import UNKNOWN


@dataclass(frozen=True)
class Vocabulary:
    words: list[bytes]
    """By falling count. A word's id is its place here."""
    counts: Array
    rare_hashes: Array
    """The words under min-count: `word_hashes` in rising order."""
    rare_counts: Array


class WordIndex:
    def __init__(self, hashes: Array) -> None:
        self._order = np.argsort(hashes)
        self._sorted = hashes[self._order]

    def find(self, hashes: Array) -> Array:
        """The place of each hash among those given at the start, or UNKNOWN."""
        if not len(self._sorted):
            return np.full(len(hashes), UNKNOWN)
        places = np.searchsorted(self._sorted, hashes).clip(max=len(self._sorted) - 1)
        return np.where(self._sorted[places] == hashes, self._order[places], UNKNOWN)


def merge_parts(
    parts: list[Part], min_count: int, scratch: Path, earlier: Vocabulary | None = None
) -> Vocabulary:
    """An `earlier` vocabulary adds its counts, and keeps all its words."""
    tallies = [(part.tally()[0], part.tally()[1]) for part in parts]
    earlier_hashes = word_hashes(earlier.words if earlier else [])
    if earlier:
        order = np.argsort(earlier_hashes)
        tallies += [(earlier_hashes[order], earlier.counts[order])]
        tallies += [(earlier.rare_hashes, earlier.rare_counts)]
    earlier_index = WordIndex(earlier_hashes)

    common = []
    rare_paths = scratch / "rare-hashes", scratch / "rare-counts"
    with rare_paths[0].open("wb") as rare_hashes, rare_paths[1].open("wb") as rare_counts:
        for hashes, counts, spelled in summed(tallies, len(parts)):
            keep = (spelled & (counts >= min_count)) | (earlier_index.find(hashes) != UNKNOWN)
            common.append((hashes[keep], counts[keep]))
            rare_hashes.write(hashes[~keep].data)
            rare_counts.write(counts[~keep].astype(np.uint32).data)
    hashes, counts = map(np.concatenate, zip(*common, strict=True))
    order = np.argsort(-counts, kind="stable")

    index, words = WordIndex(hashes[order]), np.full(len(order), None, object)
    if earlier:
        words[index.find(earlier_hashes)] = np.array(earlier.words, object)
    for part in parts:
        part_hashes, _, part_ids = part.tally()
        ids = index.find(part_hashes)
        wanted = np.flatnonzero(ids != UNKNOWN)
        words[ids[wanted]] = np.array(part.words(part_ids[wanted]), object)
    rare = map_array(rare_paths[0], np.uint64), map_array(rare_paths[1], np.uint32)
    return Vocabulary(words.tolist(), counts[order], *rare)


def summed(
    tallies: list[tuple[Array, Array]], spelled_tallies: int
) -> Iterator[tuple[Array, Array, Array]]:
    """Rising hashes, their total counts, and whether one of the first tallies holds them."""
    ranges = 1 + sum(len(hashes) for hashes, _ in tallies) // WORDS_PER_PART
    bounds = np.array([(step << 64) // ranges for step in range(1, ranges)], np.uint64)
    cuts = [[0, *np.searchsorted(hashes, bounds), len(hashes)] for hashes, _ in tallies]
    for step in range(ranges):
        pieces = [
            (hashes[cut[step] : cut[step + 1]], counts[cut[step] : cut[step + 1]].astype(np.int64))
            for (hashes, counts), cut in zip(tallies, cuts, strict=True)
        ]
        hashes, counts = map(np.concatenate, zip(*pieces, strict=True))
        order = np.argsort(hashes, kind="stable")
        hashes = hashes[order]
        firsts = np.flatnonzero(np.diff(hashes, prepend=~hashes[:1]))
        spelled = order[firsts] < sum(len(piece[0]) for piece in pieces[:spelled_tallies])
        yield hashes[firsts], np.add.reduceat(counts[order], firsts), spelled
