"""Writes tables for spreadsheets, as CSV, TSV or xlsx. Rows stream, and text stays text."""

import csv
import datetime
import io
import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain, islice, zip_longest
from numbers import Integral, Real
from operator import itemgetter, ne
from pathlib import Path
from typing import Any, BinaryIO

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import (
    COMPRESSORS,
    STANDARD_STREAM,
    check_replaceable,
    compressing,
    whole_file,
)
from w2v_cli.base.recipe import Recipe, write_recipe
from w2v_cli.base.report import log, printable
from w2v_cli.base.scratch import temporary_folder

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL_UNITS = 1_048_576, 16_384, 32_767

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_EXCEL_DIGITS = 15
_FIRST_EXCEL_YEAR = 1900
_ROWS_AT_ONCE = 1000
_SIGNS = "-=+@＝＋－＠"
_RISKY_STARTS = frozenset(_SIGNS + " \t\r\n")
# A signed number is no formula, and nor is a dash for a missing value.
_FORMULA = re.compile(rf"\s*+(?![-+][\d.,]+(?:[eE][-+]?\d+)?%?\s*\Z|-+\Z)[{_SIGNS}]").match
_DIGITS_THAT_EXCEL_ALTERS = re.compile(rf"0[0-9]+|[0-9]{{{_EXCEL_DIGITS + 1},}}").fullmatch
_DATE_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def is_table_name(path: Path) -> bool:
    """Whether `write_table` can write a file of this name. Standard output gets CSV."""
    return is_workbook(path) or _delimiter_for(path) is not None


def check_table_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse what `write_table` would, for callers that have long work to do first."""
    if not is_table_name(path):
        raise W2VError(f"{path} is no name for a table. End it in .csv, .tsv or .xlsx.")
    if path != STANDARD_STREAM:
        check_replaceable(path, inputs, model=False)


def write_table(
    path: Path,
    columns: Sequence[str],
    rows: Iterable[Sequence[Any]],
    recipe: Recipe,
    inputs: Sequence[Path] = (),
) -> None:
    """Write the table whole or not at all, in the format that its suffix names.

    A string stays text, a number stays a number, and None or NaN is an empty cell.
    The recipe goes beside the file, and lets a later run replace it.
    """
    check_table_output(path, inputs)
    with whole_file(path, inputs) as file, compressing(file, path) as stream:
        if delimiter := _delimiter_for(path):
            _write_delimited(stream, delimiter, columns, rows)
        else:
            _write_workbook(stream, path, columns, rows)
    write_recipe(path, recipe)
    if path != STANDARD_STREAM:
        log.info("Wrote %s.", path)


def unguarded(cell: str) -> str:
    """The text of a CSV cell, without the apostrophe that kept it from being a formula."""
    return cell[1:] if cell[:1] == "'" and _FORMULA(cell, 1) else cell


def _delimiter_for(path: Path) -> str | None:
    if path == STANDARD_STREAM:
        return ","
    return _DELIMITERS.get(Path(path.stem if path.suffix in COMPRESSORS else path).suffix.lower())


def _write_delimited(
    stream: BinaryIO, delimiter: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    rows = iter(rows)
    part = list(islice(rows, _ROWS_AT_ONCE))
    _warn_of_digits(columns, part)
    # Without this mark, Excel reads the file in the system's code page. A pipe is better without.
    if stream is not getattr(sys.stdout, "buffer", None) or (
        stream.seekable() and not stream.isatty()
    ):
        stream.write("\ufeff".encode())
    part.insert(0, columns)
    while part:
        text = io.StringIO()
        by_column = map(_csv_column, zip_longest(*part))
        csv.writer(text, delimiter=delimiter).writerows(zip(*by_column, strict=True))
        stream.write(text.getvalue().encode(errors="replace"))
        part = list(islice(rows, _ROWS_AT_ONCE))


def _csv_column(cells: Sequence[Any]) -> Iterable[Any]:
    """A column's cells as they are to be written.

    Most columns need no change, which takes far less time to tell than to visit each cell.
    """
    kinds = set(map(type, cells))
    if kinds == {str} and _RISKY_STARTS.isdisjoint(map(itemgetter(slice(1)), cells)):
        return cells
    if kinds <= {int, float, type(None)} and not any(map(ne, cells, cells)):
        return cells
    return map(_csv_cell, cells)


def _csv_cell(cell: Any) -> Any:
    if cell is None or isinstance(cell, float | int):
        return cell if cell == cell else None
    text = _as_text(cell)
    return "'" + text if _FORMULA(text) else text


def _as_text(cell: Any) -> str:
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return cell.hex() if isinstance(cell, bytes) else str(cell) if cell == cell else ""


def _warn_of_digits(columns: Sequence[str], rows: list[Sequence[Any]]) -> None:
    """Warns of long ids and leading zeros.

    No spelling in a CSV keeps these as text in Excel and unchanged for other programs.
    """
    for row in rows:
        for column, cell in zip(columns, row, strict=False):
            if isinstance(cell, str | int) and _DIGITS_THAT_EXCEL_ALTERS(str(cell)):
                log.warning(
                    f"Column {printable(column)} is written exactly, but Excel reads a CSV's "
                    f"{str(cell)[:30]} as a number and loses digits. For Excel, end -o in .xlsx."
                )
                return


def _write_workbook(
    stream: BinaryIO, path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    import xlsxwriter

    def past_limit(what: str) -> W2VError:
        return W2VError(f"{path} would have {what}, more than Excel holds. End -o in .csv.")

    if len(columns) > EXCEL_COLUMNS:
        raise past_limit(f"over {EXCEL_COLUMNS:,} columns")
    with temporary_folder(Path(stream.name).parent) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(stream, options)
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        # As text, a cell is not taken for a formula or a number even when it is edited.
        as_text = book.add_format({"num_format": "@"})
        as_whole = book.add_format({"num_format": "0"})
        dates = {kind: book.add_format({"num_format": f}) for kind, f in _DATE_FORMATS.items()}
        for number, row in enumerate(chain([columns], rows)):
            if number == EXCEL_ROWS:
                raise past_limit(f"over {EXCEL_ROWS:,} rows")
            for at, cell in enumerate(map(_excel_cell, row)):
                if type(cell) is str:
                    if cell and sheet.write_string(number, at, cell, as_text):
                        place = f"row {number + 1:,}, column {printable(columns[at])}"
                        raise past_limit(
                            f"a cell of over {EXCEL_CELL_UNITS:,} characters ({place})"
                        )
                elif type(cell) is bool:
                    sheet.write_boolean(number, at, cell)
                elif type(cell) in dates:
                    sheet.write_datetime(number, at, cell, dates[type(cell)])
                    sheet.set_column(at, at, len(_DATE_FORMATS[type(cell)]) + 1)
                else:
                    sheet.write_number(number, at, cell, as_whole if type(cell) is int else None)
        book.close()


def _excel_cell(cell: Any) -> Any:
    """The value if Excel holds it exactly, and its text otherwise."""
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return cell
    if isinstance(cell, Integral):
        return int(cell) if abs(int(cell)) < 10**_EXCEL_DIGITS else str(cell)
    if isinstance(cell, Real) and math.isfinite(cell):
        return float(str(cell))  # So that a float32's 0.1 is not 0.100000001.
    if isinstance(cell, Decimal) and cell.is_finite() and Decimal(f"{cell:.15g}") == cell:
        return float(cell)
    cell = cell.to_pydatetime() if type(cell).__name__ == "Timestamp" else cell  # Of pandas.
    is_local = type(cell) in _DATE_FORMATS and not getattr(cell, "tzinfo", None)
    if is_local and getattr(cell, "year", _FIRST_EXCEL_YEAR) >= _FIRST_EXCEL_YEAR:
        return cell
    return _as_text(cell).encode(errors="replace").decode()
