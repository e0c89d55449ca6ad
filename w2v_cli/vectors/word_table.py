"""Words and their rows, looked up in the stored bytes so that one query decodes almost nothing."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from itertools import count

import numpy as np
from numpy.typing import NDArray

# A dictionary of all the words costs about as much as this many scans.
_SCANS_WORTH_A_DICTIONARY = 64


@lru_cache(maxsize=1)
def rows_by_word(lines: bytes) -> Mapping[str, int]:
    return dict(zip(lines.decode(errors="replace").split("\n")[:-1], count()))


class WordTable:
    def __init__(self, lines: bytes) -> None:
        self._text = b"\n" + lines
        self._breaks: NDArray[np.intp] = np.flatnonzero(
            np.frombuffer(self._text, np.uint8) == ord("\n")
        )
        self._scans = 0

    def __len__(self) -> int:
        return len(self._breaks) - 1

    def __getitem__(self, row: int) -> str:
        return self._text[self._breaks[row] + 1 : self._breaks[row + 1]].decode(errors="replace")

    @cached_property
    def all(self) -> list[str]:
        return self._text.decode(errors="replace").split("\n")[1:-1]

    @cached_property
    def _rows(self) -> Mapping[str, int]:
        return rows_by_word(self._text[1:])

    def row(self, word: str) -> int | None:
        self._scans += 1
        if self._scans > _SCANS_WORTH_A_DICTIONARY:
            return self._rows.get(word)
        rows = [] if "\n" in word else self._holding(f"\n{word}\n", 1)
        return rows[0] if rows else None

    def starting_with(self, prefix: str, limit: int) -> list[str]:
        """The first words with this prefix, in the order of the rows."""
        return [] if "\n" in prefix else [self[row] for row in self._holding(f"\n{prefix}", limit)]

    def containing(self, part: str, limit: int) -> list[str]:
        return [self[row] for row in self._holding(part, limit)]

    def _holding(self, part: str, limit: int) -> list[int]:
        wanted = part.encode(errors="surrogatepass")
        rows: list[int] = []
        start = 0
        while len(rows) < limit and 0 <= (at := self._text.find(wanted, start)) < self._breaks[-1]:
            rows.append(int(self._breaks.searchsorted(at, side="right")) - 1)
            start = int(self._breaks[rows[-1] + 1])
        return rows
