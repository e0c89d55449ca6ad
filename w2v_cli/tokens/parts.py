"""One pass over the text, into parts on disk that each number their own words.

A part ends when its table is full, so memory does not grow with the corpus or its rare words.
"""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from w2v_cli.base.arrays import Array, word_hashes
from w2v_cli.tokens.scanning import UNKNOWN, Scan, count_and_add, scan_block

WORDS_PER_PART = 2_000_000
_SPELLING_BYTES_PER_PART = 50_000_000
# Holds a part's words, or those of the blocks in one round, whichever is more.
_TABLE_SLOTS = 1 << 22
# More threads than this would only wait for the one that reads.
_BLOCKS_PER_ROUND = 4


@dataclass(frozen=True)
class Part:
    stem: Path

    @property
    def ids_path(self) -> Path:
        return self.stem.with_suffix(".ids")

    @property
    def tokens(self) -> int:
        return int(self.tally()[1].sum())

    def words(self, ids: Array) -> list[bytes]:
        text = self.stem.with_suffix(".words").read_bytes()
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        starts = np.concatenate([[0], ends + 1])
        return [text[a:b] for a, b in zip(starts[ids].tolist(), ends[ids].tolist(), strict=True)]

    def tally(self) -> Array:
        """Three rows: `word_hashes` in rising order, and the count and the id of each."""
        return np.asarray(np.load(self.stem.with_suffix(".npy"), mmap_mode="r"))


def write_parts(blocks: Iterable[bytes], folder: Path, workers: int) -> list[Part]:
    folder.mkdir(parents=True, exist_ok=True)
    writers = [_PartWriter(Part(folder / "0"))]

    def scan(blocks: list[bytes]) -> list[Scan]:
        return list(scanners.map(partial(scan_block, table=writers[-1].table), blocks))

    def add(blocks: list[bytes]) -> None:
        if not writers[-1].has_room_for(scans := scan(blocks)):
            writers[-1].close()
            writers.append(_PartWriter(Part(folder / str(len(writers)))))
            scans = scan(blocks)
        writers[-1].add(scans)

    # One round is added while this thread reads the next.
    threads = min(workers, _BLOCKS_PER_ROUND)
    with ThreadPoolExecutor(threads) as scanners, ThreadPoolExecutor(1) as adder:
        adding = adder.submit(lambda: None)
        for following in _in_rounds(iter(blocks)):
            adding.result()
            adding = adder.submit(add, following)
        adding.result()
    writers[-1].close()
    return [writer.part for writer in writers]


def _in_rounds(blocks: Iterator[bytes]) -> Iterator[list[bytes]]:
    return iter(lambda: list(islice(blocks, _BLOCKS_PER_ROUND)), [])


class _PartWriter:
    def __init__(self, part: Part) -> None:
        self.part = part
        self.table = np.zeros((_TABLE_SLOTS, 2), np.uint64)
        self._counts = np.zeros(_TABLE_SLOTS, np.uint64)
        self._spellings: list[bytes] = []
        self._known = 0
        part.ids_path.write_bytes(b"")

    def has_room_for(self, scans: list[Scan]) -> bool:
        new_at_most = sum(np.count_nonzero(scan.ids == UNKNOWN) for scan in scans)
        return not self._known or bool(
            self._known + new_at_most <= WORDS_PER_PART
            and sum(map(len, self._spellings)) <= _SPELLING_BYTES_PER_PART
        )

    def add(self, scans: list[Scan]) -> None:
        with self.part.ids_path.open("ab") as stream:
            for scan in scans:
                added = count_and_add(scan, self.table, self._counts, self._known)
                self._spellings.append(added)
                self._known += added.count(b"\n")
                stream.write(scan.ids.data)

    def close(self) -> None:
        del self.table
        with self.part.stem.with_suffix(".words").open("wb") as stream:
            stream.writelines(self._spellings)
        hashes = word_hashes(word for piece in self._spellings for word in piece.splitlines())
        order = np.argsort(hashes)
        tally = np.stack([hashes[order], self._counts[order], order.astype(np.uint64)])
        np.save(self.part.stem.with_suffix(".npy"), tally)
        del self._counts, self._spellings
