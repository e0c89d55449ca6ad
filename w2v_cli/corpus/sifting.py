"""Finds the blocks of a large UTF-8 file that hold a word, without decoding the others."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v_cli.base.reading import BLOCK_BYTES, open_source
from w2v_cli.corpus.documents import Batch, Corpus

Spelling = list[list[str]]
"""For each character of a word, the ways in which it may be written."""

# A smaller file is decoded in less time than the tokeniser takes to start.
LEAST_FILE_BYTES = 16_000_000
_BLOCK_BYTES = 1 << 17


class SiftedBlock(NamedTuple):
    path: Path
    offset: int
    size: int
    first_line: int
    made_by: str | None

    def read(self) -> Batch:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            text = file.read(self.size).decode("utf-8-sig", "replace").replace("\r\n", "\n")
        return Batch(str(self.path), [self.first_line], [text], False, self.made_by)


def can_sift(corpus: Corpus, path: Path) -> bool:
    """Whether it is a large, uncompressed file of lines in UTF-8."""
    if not corpus.is_utf8_text(path) or not path.is_file():
        return False
    if path.stat().st_size < LEAST_FILE_BYTES:
        return False
    with open_source(path) as source:
        return bool(source.plain_file) and b"\n" in source.peek(BLOCK_BYTES)


def blocks_holding(
    corpus: Corpus, path: Path, spellings: Sequence[Spelling]
) -> Iterator[SiftedBlock]:
    """Runs of whole lines with one of the `spellings` in them. An empty spelling is in all."""
    made_by = corpus.recipes[path].stage if path in corpus.recipes else None
    wanted = [[[way.encode() for way in ways] for ways in spelling] for spelling in spellings]
    offset, line = 0, 1
    with path.open("rb") as file:
        while content := file.read(_BLOCK_BYTES) + file.readline(BLOCK_BYTES):
            data = np.frombuffer(content, np.uint8)
            if any(_holds(data, spelling) for spelling in wanted):
                yield SiftedBlock(path, offset, len(data), line, made_by)
            offset += len(data)
            line += int(np.count_nonzero(data == ord("\n")))


def _holds(data: NDArray[np.uint8], spelling: list[list[bytes]]) -> bool:
    """Whether the bytes hold the word in this spelling.

    Follows all the places where the word may start, one character at a time.
    """
    if not spelling:
        return True
    ends = np.concatenate([_after(data, _likely_starts(data, way), way) for way in spelling[0]])
    for ways in spelling[1:]:
        if not len(ends):
            break
        ends = np.concatenate([_after(data, ends, way) for way in ways])
    return bool(len(ends))


def _likely_starts(data: NDArray[np.uint8], way: bytes) -> NDArray[np.intp]:
    """Where a character may start.

    By its last two bytes, since the first is much the same throughout a script.
    """
    fits = data[len(way) - 1 :] == way[-1]
    if len(way) > 1:
        fits &= data[len(way) - 2 : -1] == way[-2]
    return np.flatnonzero(fits)


def _after(data: NDArray[np.uint8], starts: NDArray[np.intp], way: bytes) -> NDArray[np.intp]:
    """Where `way` ends, for those of the `starts` at which it stands."""
    for byte in way:
        if len(starts):
            starts = starts[data.take(starts, mode="clip") == byte] + 1
    return starts
