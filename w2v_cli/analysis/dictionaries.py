"""Reads a dictionary, which is words in categories, in the layouts that people save it in."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from w2v_cli.base.alphabets import HAN
from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import AnyPath
from w2v_cli.base.reading import (
    name_of,
    open_source,
    word_list_text,
)
from w2v_cli.base.report import log, printable
from w2v_cli.base.table_writer import unguarded
from w2v_cli.corpus.columns import cell_text
from w2v_cli.corpus.kinds import binary_kind, named_kind
from w2v_cli.corpus.tables import Cells, delimited_grid, delimiter_of, sheet_grids
from w2v_cli.corpus.walking import Unpacker, seekable

Dictionary = dict[str, list[str]]
AnyDictionary = AnyPath | Mapping[str, Iterable[str]] | Iterable[Any]
"""A file, a mapping of categories to words, a DataFrame, or rows as `expand` gives them."""

_IS_CATEGORY_HEADING = re.compile(
    r"categor(?:y|ies)|class|label|topic|theme|dimension|group|type"
    r"|[类類][别別型]?|分[类類]|[维維]度|主[题題]|[标標][签籤]|범주|분류|카테고리",
    re.IGNORECASE,
).fullmatch
_IS_WORD_HEADING = re.compile(
    r"(?:seed[ _]?|key)?words?|seeds?|terms?|tokens?"
    r"|(?:[种種]子|关键|關鍵|[单單])?[词詞][语語条條汇彙]?|단어|키워드",
    re.IGNORECASE,
).fullmatch
_BETWEEN_WORDS = re.compile(rf"[\n\t,，、;；|]|(?<=[{HAN}])[\s/]+(?=[{HAN}])")
_MOST_TITLE_ROWS = 10
# Up to this many rows of two cells may as well be categories with one seed each.
_MOST_SINGLE_SEEDS = 8

_Row = tuple[int, list[str]]
_Entry = tuple[str, str]


def read_dictionary(source: AnyDictionary, encoding: str | None = None) -> Dictionary:
    """Each category's distinct words, as typed and in the order given.

    A table has the columns `category` and `word`, or a column for each category. A list of words
    alone is one category, named after its file or sheet. A cell may hold several words.
    """
    files = files_of(source)
    name = name_of(files[0]) if files else "The dictionary"
    entries = _entries_in_file(files[0], encoding) if files else _entries_in_object(name, source)
    categories: dict[str, dict[str, None]] = {}
    for category, cell in entries:
        for word in filter(None, map(str.strip, _BETWEEN_WORDS.split(cell))):
            categories.setdefault(" ".join(category.split()), {})[word] = None
    if not categories:
        raise W2VError(f"{name} holds no words. Give it the two columns category and word.")
    return {category: list(words) for category, words in categories.items()}


def files_of(source: AnyDictionary | None) -> list[Path]:
    """The file that it names, if it names one."""
    return [Path(source)] if isinstance(source, str | os.PathLike) else []


def _entries_in_object(name: str, source: Any) -> Iterator[_Entry]:
    if isinstance(source, Mapping):
        for category, words in source.items():
            is_several = isinstance(words, Iterable) and not isinstance(words, str)
            yield from ((str(category), _text(word)) for word in (words if is_several else [words]))
        return
    rows = source.to_dict("records") if hasattr(source, "to_dict") else source
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in rows]
    if rows and all(isinstance(row, Mapping) for row in rows):
        rows = [list(rows[0]), *([row.get(key) for key in rows[0]] for row in rows)]
    grid = (row if isinstance(row, list | tuple) else [row] for row in rows)
    yield from _entries_in_grid(name, enumerate(grid, 1), "dictionary")


def _entries_in_file(path: Path, encoding: str | None) -> Iterator[_Entry]:
    with open_source(path) as outermost:
        for source, zipped in Unpacker(outermost).files():
            own_name = source.path.name.partition(".")[0]
            if (kind := binary_kind(source, zipped)) == "parquet":
                raise W2VError(f"{source.name} is a Parquet file. Save the words as CSV or xlsx.")
            if kind:
                with seekable(source) as file:
                    sheets = sheet_grids(source.name, file)
                for sheet, grid in sheets.items():
                    yield from _entries_in_grid(
                        source.name, grid, sheet if len(sheets) > 1 else own_name
                    )
            elif named_kind(source.path) == "json":
                try:
                    value = json.loads(word_list_text(source, encoding, "zh"))
                    yield from _entries_in_object(source.name, value)
                except (ValueError, TypeError, RecursionError) as error:
                    raise W2VError(
                        f"{source.name} is not JSON with a list of words for each category "
                        f"({error}). Mend it, or save it as CSV."
                    ) from None
            else:
                text = word_list_text(source, encoding, "zh")
                grid = delimited_grid(source.name, iter([text]), delimiter_of(text))
                grid = ((line, _typed_cells(cells)) for line, cells in grid)
                yield from _entries_in_grid(source.name, grid, own_name)


def _typed_cells(cells: Sequence[str]) -> Sequence[str]:
    """Parts a line that was typed on a Chinese keyboard: `配送：送餐` or `配送，送餐`."""
    if len(cells) != 1:
        return cells
    return cells[0].split("：", 1) if "：" in cells[0] else cells[0].split("，")


def _text(cell: Any) -> str:
    """A cell's text. Unlike in a document's cell, null and NA are words here."""
    return unguarded(cell if isinstance(cell, str) else cell_text(cell)).strip()


def _entries_in_grid(name: str, grid: Iterable[Cells], own_name: str) -> Iterator[_Entry]:
    rows = [(number, list(map(_text, cells))) for number, cells in grid]
    rows = [row for row in rows if any(row[1]) and not row[1][0].startswith("# ")]
    for at, (_, header) in enumerate(rows[:_MOST_TITLE_ROWS]):
        words = next((n for n, cell in enumerate(header) if _IS_WORD_HEADING(cell)), None)
        if words is None:
            continue
        below = [row for row in rows[at + 1 :] if row[1] != header]
        others = [n for n, cell in enumerate(header) if cell and n != words]
        named = [n for n in others if _IS_CATEGORY_HEADING(header[n])]
        if named or (len(others) == 1 and not _are_numbers(_column(below, others[0]))):
            # Unquoted words run on into cells that have no heading.
            end = None if not any(header[words + 1 :]) else words + 1
            return _pairs(name, below, (named or others)[0], slice(words, end))
        if not at and all(_are_numbers(_column(below, n)) for n in others):
            return ((own_name, word) for word in _column(below, words))
    return _entries_without_headings(name, rows, own_name)


def _entries_without_headings(name: str, rows: list[_Row], own_name: str) -> Iterator[_Entry]:
    every = zip_longest(*(cells for _, cells in rows), fillvalue="")
    columns = {at: cells for at, cells in enumerate(every) if not _are_numbers(cells)}
    if len(columns) == 1 and any(_IS_CATEGORY_HEADING(cells[0]) for cells in columns.values()):
        raise W2VError(f"{name} has categories but no words. Add a column headed word.")
    if len(columns) < 2 or len(rows) == 1 < len(columns) - 1:
        return ((own_name, cell) for cells in columns.values() for cell in cells)
    (left, first), (right, second), *more = columns.items()
    if not more and _repeats(second) and not _repeats(first):
        return _pairs(name, rows, right, slice(left, left + 1))
    has_lists = any(map(_BETWEEN_WORDS.search, second))
    if _repeats(first) or _has_inner_gap(first) or (has_lists and not more) or len(rows) == 1:
        return _pairs(name, rows, left, slice(right, max(columns) + 1))
    is_tall = len(rows) > (len(columns) if more else _MOST_SINGLE_SEEDS) or "" in first + second
    if is_tall and all(cells[0] and not _has_inner_gap(cells) for cells in columns.values()):
        headings = ", ".join(cells[0] for cells in columns.values())
        log.warning(printable(f"Reading each column of {name} as a category: {headings}."))
        return ((cells[0], word) for cells in columns.values() for word in cells[1:])
    raise W2VError(
        f"In {name}, the categories could stand in the first row or in the first column. "
        "Put them in a column headed category, beside a column headed word."
    )


def _pairs(name: str, rows: list[_Row], categories: int, words: slice) -> Iterator[_Entry]:
    """A category holds for the empty cells under it, which is how merged cells are saved."""
    category = ""
    for (number, cells), given in zip(rows, _column(rows, categories), strict=True):
        category = given or category
        if any(cells[words]) and not category:
            raise W2VError(f"{name}, row {number:,}, has a word but no category. Fill that in.")
        yield from ((category, word) for word in cells[words])


def _column(rows: list[_Row], at: int) -> list[str]:
    return [cells[at] if at < len(cells) else "" for _, cells in rows]


def _are_numbers(cells: Iterable[str]) -> bool:
    """Whether the cells are all numbers or empty, as in an index or a column of weights."""
    return all(re.fullmatch(r"[-+\d.,eE]*\d|", cell) for cell in cells)


def _repeats(cells: tuple[str, ...]) -> bool:
    filled = list(filter(None, cells))
    return 4 * len(set(filled)) <= 3 * len(filled)


def _has_inner_gap(cells: tuple[str, ...]) -> bool:
    return "" in cells and any(cells[cells.index("") :])
