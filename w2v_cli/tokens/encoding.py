"""Token files to a vocabulary and one memory-mapped stream of ids."""

from array import array
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from w2v_cli.base.arrays import Array, map_array, word_hashes
from w2v_cli.base.files import digest_of
from w2v_cli.base.reading import open_sources
from w2v_cli.tokens.checking import token_blocks
from w2v_cli.tokens.parts import Part, write_parts
from w2v_cli.tokens.scanning import LINE_END, renumber
from w2v_cli.tokens.vocabulary import Vocabulary, WordIndex, merge_parts

_IDS_AT_A_TIME = 1 << 18


@dataclass(frozen=True)
class EncodedCorpus:
    vocabulary: Vocabulary
    ids_path: Path
    counts: Array
    """Of each word in this text alone, without those of an earlier vocabulary."""
    tokens: int
    """All that were read, rare words included."""
    document_ends: Array | None = None
    """Where each document ends in `ids`, if their lines were given."""

    @property
    def ids(self) -> Array:
        """int32, with LINE_END after each line. No empty lines, and no words under min-count."""
        return map_array(self.ids_path, np.int32)

    def digest(self) -> str:
        words = word_hashes([b"\n".join(self.vocabulary.words)])[0]
        return f"{words:x}-{digest_of(self.ids_path)}"


def encode_files(
    paths: list[Path], scratch: Path, workers: int, min_count: int = 1, encoding: str | None = None
) -> EncodedCorpus:
    """Reads each input once. The result lives in the folder `scratch`, at 4 bytes a token."""
    return encode_parts(read_parts(paths, scratch / "parts", workers, encoding), scratch, min_count)


def read_parts(paths: list[Path], folder: Path, workers: int, encoding: str | None) -> list[Part]:
    with closing(open_sources(paths, "count", workers)) as sources:
        return write_parts(token_blocks(sources, encoding), folder, workers)


def encode_parts(
    parts: list[Part],
    scratch: Path,
    min_count: int,
    earlier: Vocabulary | None = None,
    document_lines: Array | None = None,
) -> EncodedCorpus:
    """Numbers the parts' words alike. `document_lines` is how many lines each document has."""
    vocabulary = merge_parts(parts, min_count, scratch, earlier)
    index = WordIndex(word_hashes(vocabulary.words))
    ids_path, counts = scratch / "ids", np.zeros_like(vocabulary.counts)
    with ids_path.open("wb") as output:
        writer = IdWriter(output, document_lines)
        for part in parts:
            part_hashes, part_counts, part_ids = part.tally()
            found = index.find(part_hashes)
            counts[found[found >= 0]] += part_counts[found >= 0].astype(np.int64)
            new_ids = np.empty(len(found), np.int32)
            new_ids[part_ids] = found
            with part.ids_path.open("rb") as stream:
                while len(ids := np.fromfile(stream, np.int32, _IDS_AT_A_TIME)):
                    writer.write(ids, new_ids)
            part.ids_path.unlink()
    tokens = sum(part.tokens for part in parts)
    return EncodedCorpus(vocabulary, ids_path, counts, tokens, writer.document_ends())


class IdWriter:
    """Writes ids under new numbers, and notes where documents end once lines have dropped out."""

    def __init__(self, output: BinaryIO, document_lines: Array | None = None) -> None:
        self._output, self._last = output, LINE_END
        self._last_lines = None if document_lines is None else document_lines.cumsum(dtype=np.int64)
        self._lines = self._written = 0
        self._ends = array("q")

    def write(self, ids: Array, new_ids: Array) -> None:
        """Appends `ids` under their new numbers, and spoils the array."""
        start = 0
        for end in self._document_ends_in(ids):
            self._write(ids[start:end], new_ids)
            self._ends.append(self._written)
            start = end
        self._write(ids[start:], new_ids)

    def document_ends(self) -> Array | None:
        return None if self._last_lines is None else np.asarray(self._ends)

    def _write(self, ids: Array, new_ids: Array) -> None:
        kept, self._last = renumber(ids, new_ids, self._last)
        self._output.write(ids[:kept].data)
        self._written += kept

    def _document_ends_in(self, ids: Array) -> list[int]:
        if self._last_lines is None:
            return []
        after_lines = np.append(0, np.flatnonzero(ids == LINE_END) + 1)
        before, self._lines = self._lines, self._lines + len(after_lines) - 1
        ended = self._last_lines.searchsorted(self._lines, side="right")
        return list(after_lines[self._last_lines[len(self._ends) : ended] - before].tolist())
