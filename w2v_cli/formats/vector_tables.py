"""Vectors saved as a table by pandas, R or a spreadsheet: a column of words, then the numbers."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, takewhile

from w2v_cli.base.errors import W2VError
from w2v_cli.formats.layout import is_number

_DELIMITERS = "\t;, "
_LINES_SAMPLED = 50
_MOST_LINES_ABOVE = 10
_NUMBERED_NAME = re.compile(rb"\D*\d+")


@dataclass(frozen=True)
class Table:
    delimiter: str
    dim: int
    header: bytes
    """All that stands above the first vector: a title, and the names of the columns."""
    numbered: bool
    """Whether a column of row numbers comes before the words."""

    def cells(self, line: bytes) -> list[bytes]:
        """The word and its numbers."""
        # A bare file of tabs may hold the word `"`, and quotes nothing unless it quotes all.
        quoted = self.delimiter != "\t" or bool(self.header.strip()) or b'\t"' in line
        cells = _cells(line, self.delimiter, quoted)[self.numbered :]
        return [*cells[:1], *map(_with_point, cells[1:])]

    def spaced(self, block: bytes) -> bytes:
        """The lines as the compiled parser reads them, less any that only `cells` gets right."""
        delimiter = self.delimiter.encode()
        marks = {b'"', b" ", 2 * delimiter} - {delimiter}
        lines = [
            b"" if self.numbered or any(mark in line for mark in marks) else line
            for line in block.split(b"\n")
        ]
        return b"\n".join(lines).replace(delimiter, b" ")


def table_in(head: bytes, name: str) -> Table | None:
    """The table that starts with these bytes, or None if they are something else."""
    lines = head.split(b"\n", _LINES_SAMPLED)
    lines = lines[:-1] or lines
    tables = (_table_by(delimiter, lines, name) for delimiter in _DELIMITERS)
    return max(filter(None, tables), key=lambda table: table.dim, default=None)


def _table_by(delimiter: str, lines: list[bytes], name: str) -> Table | None:
    rows = [_cells(line, delimiter, quoted=True) for line in lines]
    if delimiter != " " and all(map(_ends_in_text, filter(None, rows[1:]))) and any(rows[1:]):
        raise W2VError(
            f"The last column of {name} holds text. Save the table with its words in the first "
            "column, and only their vectors after them."
        )
    shapes = Counter((len(row), width) for row in rows if (width := _trailing_numbers(row[1:])))
    if not shapes:
        return None
    columns, dim = max(shapes, key=lambda shape: (shapes[shape], shape))
    start = _first_vector(rows, dim)
    body = [row for row in rows[start:] if len(row) == columns]
    numbered = columns == dim + 2 and all(row[0].isdigit() for row in body)
    if not body or columns > dim + 1 + numbered:
        return None
    if start:
        _check_names(rows[start - 1][-dim:], name)
    elif delimiter == " " or _is_word2vec(rows, body):
        return None
    return Table(delimiter, dim, b"".join(line + b"\n" for line in lines[:start]), numbered)


def _ends_in_text(row: list[bytes]) -> bool:
    return _trailing_numbers(row[:-1]) > 1 and not _holds_numbers(row[-1:])


def _is_word2vec(rows: list[list[bytes]], body: list[list[bytes]]) -> bool:
    """Whether tabs only stand in for spaces: under a line of two counts, or after `word 0.5`."""
    counts = b" ".join(next(filter(None, rows))).split()
    has_counts = len(counts) == 2 and all(map(bytes.isdigit, counts))
    return has_counts or all(b" " in row[0] and is_number(row[0].split(b" ")[-1]) for row in body)


def _first_vector(rows: list[list[bytes]], dim: int) -> int:
    """The line after the columns' names, or 0 if there are none."""
    filled = [(number, row) for number, row in enumerate(rows[:_MOST_LINES_ABOVE], 1) if row]
    counted = [b"%d" % column for column in range(dim + 1)]  # pandas' own names.
    for (number, row), (_, following) in pairwise(filled):
        names = row[-dim:]
        if names in (counted[:-1], counted[1:]):
            whole_numbers = all(cell.lstrip(b"-").isdigit() for cell in following[-dim:])
            return 0 if row[0] and (whole_numbers or dim == 1) else number
        if _holds_numbers(names) and len(names) == dim:
            return 0
        if len(names) == dim and _holds_numbers(following[1:]) and len(following) > dim:
            return number
    return 0


def _check_names(names: list[bytes], name: str) -> None:
    others = [cell for cell in names if not _NUMBERED_NAME.fullmatch(cell)]
    if 0 < 2 * len(others) < len(names):
        raise W2VError(
            f"The column `{others[0].decode(errors='replace')}` of {name} is not numbered like the "
            "vectors' own. Remove it, so that only the words and their vectors are left."
        )


def _cells(line: bytes, delimiter: str, quoted: bool) -> list[bytes]:
    """Without the empty ones at the end. Latin-1 carries any encoding's bytes through `csv`."""
    text = line.rstrip(b"\r " + delimiter.encode()).decode("latin-1")
    try:
        cells = next(csv.reader([text], delimiter=delimiter)) if quoted else text.split(delimiter)
    except csv.Error:
        return [line]
    return [cell.encode("latin-1").strip(b" ") or cell.encode("latin-1") for cell in cells]


def _trailing_numbers(cells: list[bytes]) -> int:
    return sum(1 for _ in takewhile(is_number, map(_with_point, reversed(cells))))


def _holds_numbers(cells: list[bytes]) -> bool:
    return any(map(is_number, map(_with_point, cells)))


def _with_point(cell: bytes) -> bytes:
    return cell.replace(b",", b".")
