"""CSV, TSV, spreadsheets and Parquet as tables: named columns, and rows that stream."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, dropwhile, filterfalse, islice
from typing import IO, Any

from w2v_cli.base.errors import W2VError, import_extra
from w2v_cli.base.reading import damaged
from w2v_cli.corpus.columns import Row, cell_text, is_header, is_number, prose_in

MOST_ROW_CHARACTERS = 32_000_000
SURPLUS = "\0surplus"
"""The key of the cells that a row has beyond its table's columns."""

_SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 1 << 20
_MOST_TITLE_ROWS = 10
_DELIMITERS = "\t,;|"
_EXCELS_DELIMITER_LINE = re.compile(r"sep=(.)\n")
# As in "In 1990, ...", 1,000 and 共有12,400,000件. A table would quote the last.
_COMMA_OF_PROSE = re.compile(
    r', |^[^,]*\d,\d\d\d\b(?!,)|^[^"]*[^\d,"]\d{1,3}(?:,\d\d\d)++(?![,\d])'
)
_PARQUET_BYTES_AT_A_TIME = 1 << 20

Cells = tuple[int, Sequence[Any]]


@dataclass(eq=False)
class Table:
    name: str
    columns: list[str]
    sample: list[Row]
    """The first rows."""
    rows: Iterator[tuple[int, Row]]
    """Every row, with its number as an editor or a spreadsheet shows it."""
    has_header: bool = True
    headings: Sequence[str] = ()
    """The header as it was typed, where `columns` are made distinct."""


def too_long(name: str, line: int) -> W2VError:
    return W2VError(
        f"{name}, line {line:,}, starts a row of over {MOST_ROW_CHARACTERS:,} characters. "
        "Close its quotes, or split it into several rows."
    )


def first_rows(
    rows: Iterator[tuple[int, Any]], is_empty: Callable[[Cells], bool] = lambda row: False
) -> list[tuple[int, Any]]:
    """As many rows as it takes to judge a table by, and few if they are long."""
    first, filled, characters = [], 0, 0
    for row in rows:
        first.append(row)
        if not is_empty(row):
            filled, characters = filled + 1, characters + len(str(row))
        if filled == _SAMPLE_ROWS or (
            characters > _SAMPLE_CHARACTERS and filled > _MOST_TITLE_ROWS
        ):
            break
    return first


def grid_table(name: str, grid: Iterator[Cells], wanted: Sequence[str]) -> Table:
    """Finds the header, under any title. Without one, the columns are named 1, 2 and so on."""
    opening = first_rows(dropwhile(_is_empty, grid), _is_empty)
    first = list(filterfalse(_is_empty, opening))
    cells = [[cell_text(cell).strip() for cell in row] for _, row in first]
    at = _header_row(cells, wanted)
    if at is None:
        header, width = None, _commonest(map(len, cells), 0)
        columns = headings = [str(number + 1) for number in range(width)]
    else:
        (line, header), first = first[at], first[at + 1 :]
        opening = [row for row in opening if row[0] > line]
        # R writes no name above its row names.
        has_row_names = first and all(
            len(row) == len(header) + 1 and is_number(cell_text(row[0])) and cell_text(row[-1])
            for _, row in first
        )
        unnamed = [""] if has_row_names and not is_number(cell_text(first[0][1][-1])) else []
        columns = _distinct([*unnamed, *cells[at]])
        headings = [*unnamed, *(cell if type(cell) is str else cell_text(cell) for cell in header)]

    def named(grid: Iterable[Cells]) -> Iterator[tuple[int, Row]]:
        width, blank_lines = len(columns), []
        for number, row in grid:
            if not row or (len(row) == 1 < width and not str(row[0]).strip()):
                # That is how an empty cell is saved where it is alone in its row.
                if width == 1:
                    blank_lines.append(number)
            elif row != header or width == 1:  # Files that were joined repeat it.
                if blank_lines:
                    yield from ((blank, {}) for blank in blank_lines)
                    blank_lines = []
                record = dict(zip(columns, row, strict=False))
                if len(row) > width and any(row[width:]):
                    record[SURPLUS] = row[width:]
                yield number, record

    sample = [row for _, row in named(first)]
    sample = [row for row in sample if len(row) > 1] or sample  # Without stray lines.
    return Table(name, columns, sample, named(chain(opening, grid)), at is not None, headings)


def _is_empty(row: Cells) -> bool:
    return not any(map(cell_text, row[1]))


def _header_row(rows: list[list[str]], wanted: Sequence[str]) -> int | None:
    names = {name.casefold() for name in wanted if not name.isdigit()}
    for at, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        if names.intersection(map(str.casefold, row)):
            return at
    filled = [len(row) - row.count("") for row in rows]
    usual = _commonest(filled[1:], 1)
    for at, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        # pandas leaves the index's cell empty. A title leaves all but the first so.
        is_title = usual > 1 and row[0] and (filled[at] == 1 or 2 * filled[at] < usual)
        if not is_title or (len(row) == 1 and is_header(row, [], by_name=True)):
            return at if is_header(row, rows[at + 1 :]) else None
    return None


def _commonest(numbers: Iterable[int], default: int) -> int:
    counts = Counter(numbers)
    return max(counts, key=lambda number: (counts[number], number), default=default)


def _distinct(header: list[str]) -> list[str]:
    columns: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        name = " ".join(name.split()) or f"({number})"
        columns[f"{name} ({number})" if name in columns else name] = None
    return list(columns)


def delimiter_of(opening: str) -> str:
    """The one that parts most of the first lines into the same number of cells."""
    if declared := _EXCELS_DELIMITER_LINE.match(opening):
        return declared[1]

    def evenness(delimiter: str) -> float:
        rows = _opening_rows(opening, delimiter)
        width = _commonest(map(len, rows), 1)
        # Unquoted text may hold the delimiter, and then only its header has the right width.
        if len(rows) > 1 and 1 < len(rows[0]) <= min(map(len, rows)):
            return 1 + sum(len(row) == len(rows[0]) for row in rows) / len(rows)
        if width == 1 or (len(rows[0]) == 1 and is_header(rows[0], [], by_name=True)):
            return 0
        share = sum(len(row) == width for row in rows) / len(rows)
        return 1 + share if share > 0.5 else 0

    scores = {delimiter: evenness(delimiter) for delimiter in _DELIMITERS if delimiter in opening}
    best = max(scores, key=scores.__getitem__, default=",")
    return best if scores.get(best) else ","


def looks_delimited(opening: str, wanted: Sequence[str]) -> bool:
    """Whether a file that is not named as a table has prose beside a column of ids or labels."""
    first_line = opening.lstrip("\n").partition("\n")[0]
    if "\t" not in first_line.strip() and "," not in first_line:
        return first_line.strip('" ') in wanted
    delimiter = "\t" if "\t" in first_line.strip() else ","
    rows = _opening_rows(opening, delimiter)
    if set(wanted).intersection(rows[0]):
        return True
    width = len(rows[0])
    even = [[cell.strip() for cell in row] for row in rows if len(row) == width]
    if width == 1 or len(even) < max(2, 0.9 * len(rows)):
        return False
    columns = [column for column in zip(*even, strict=True) if any(column)]
    if len(columns) < 2:
        return False
    if is_header(even[0], [], by_name=True):
        return True
    if 2 * opening.count(delimiter) < opening.count("\n") - opening.count("\n\n"):
        return False  # A book's table of contents.
    has_ids = any(all(map(is_number, column)) for column in columns)
    if delimiter == ",":
        has_ids &= not _COMMA_OF_PROSE.search(first_line)
    has_labels = delimiter == "\t" and any(
        all(column) and 2 * len(set(column)) <= len(column) and not prose_in(column)
        for column in columns
    )
    return (has_ids or has_labels) and any(map(prose_in, columns))


def _opening_rows(opening: str, delimiter: str) -> list[Sequence[str]]:
    lines = opening.split("\n", 101)[:-1] or [opening]
    return [row for _, row in _delimited_rows("", iter(lines), delimiter) if any(row)] or [[""]]


def delimited_grid(name: str, blocks: Iterator[str], delimiter: str) -> Iterator[Cells]:
    opening = next(blocks, "")
    # Spaces that open a cell are its own, unless the file has one after each delimiter.
    is_spaced = f'{delimiter} "' in opening or f"{delimiter} " in opening.partition("\n")[0]
    rows = _delimited_rows(name, _lines(name, chain([opening], blocks)), delimiter, is_spaced)
    first = [row for row in islice(rows, 1) if delimiter.join(row[1]) != f"sep={delimiter}"]
    return chain(first, rows)


def _lines(name: str, blocks: Iterator[str]) -> Iterator[str]:
    rest, number = "", 1
    for block in blocks:
        *lines, rest = (rest + block).split("\n") if "\n" in block else [rest + block]
        number += len(lines)
        yield from lines
        if len(rest) > MOST_ROW_CHARACTERS:
            raise too_long(name, number)


def _delimited_rows(
    name: str, lines: Iterator[str], delimiter: str, is_spaced: bool = True
) -> Iterator[Cells]:
    """The rows of a CSV or TSV file.

    Many files quote nothing, so a quote that does not parse is text, and swallows no rows.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MOST_ROW_CHARACTERS))
    taken: list[str] = []
    again: deque[str] = deque()

    def noted_lines() -> Iterator[str]:
        while again:
            taken.append(again.popleft())
            yield taken[-1] + "\n"
        for line in lines:
            taken.append(line)
            yield line + "\n"

    number = 1
    while True:
        try:
            for row in csv.reader(
                noted_lines(), delimiter=delimiter, strict=True, skipinitialspace=is_spaced
            ):
                if len(taken) > 1 and delimiter == "\t" and _are_whole_rows(taken, len(row)):
                    break
                yield number, row
                number += len(taken)
                taken.clear()
            else:
                return
        except csv.Error as error:
            if "field limit" in str(error):
                raise too_long(name, number) from None
        quoting: Any = csv.QUOTE_NONE if taken[0].count('"') % 2 else csv.QUOTE_MINIMAL
        yield number, next(csv.reader(taken[:1], delimiter=delimiter, quoting=quoting))
        number += 1
        again.extendleft(reversed(taken[1:]))
        taken.clear()


def _are_whole_rows(lines: list[str], width: int) -> bool:
    return width > 1 and all(line.count("\t") == width - 1 for line in lines)


def sheet_grids(name: str, file: IO[bytes]) -> dict[str, Iterator[Cells]]:
    """The rows of each visible sheet that holds something, by the sheet's name."""
    import python_calamine as calamine

    try:
        book = calamine.load_workbook(file)
        sheets = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
            and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]
    except calamine.PasswordError:
        raise W2VError(f"{name} has a password. Save it without one.") from None
    except calamine.CalamineError as error:
        if "Cell limit" in str(error):
            raise W2VError(
                f"{name} has a sheet that spans too many cells. "
                "Delete any stray cell far from the table, or save the sheet as CSV."
            ) from None
        raise damaged(name, error) from error
    return {sheet.name: enumerate(sheet.iter_rows(), 1) for sheet in sheets if sheet.start}


def workbook_tables(name: str, file: IO[bytes], wanted: Sequence[str]) -> list[Table]:
    grids = sheet_grids(name, file)
    return [
        grid_table(f"{name}, sheet {sheet}" if len(grids) > 1 else name, grid, wanted)
        for sheet, grid in grids.items()
    ]


def parquet_rows(name: str, file: IO[bytes]) -> Iterator[Row]:
    parquet = import_extra("pyarrow.parquet", "parquet", f"{name}, a Parquet file,")
    import pyarrow

    try:
        table = parquet.ParquetFile(file, buffer_size=_PARQUET_BYTES_AT_A_TIME, pre_buffer=False)
        for group in range(table.num_row_groups):
            stored = table.metadata.row_group(group)
            rows = _PARQUET_BYTES_AT_A_TIME * stored.num_rows // max(1, stored.total_byte_size)
            at_a_time = min(max(1, rows), _SAMPLE_ROWS)
            for batch in table.iter_batches(at_a_time, [group], use_threads=False):
                yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise damaged(name, error) from error
