"""Finds a table's text: which row is the header, and which column holds the prose."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from w2v_cli.base.alphabets import HAN, HANGUL
from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import printable

Row = dict[str, Any]

_TEXT_NAMES = re.compile(
    r"(?:.*[._ ])?(?:text|content|review|comment|body|document|sentence|article|tweet)s?"
    r"|.{0,4}(?:正文|内容|內容|文本|评论|評論|评价|評價|본문|내용|리뷰|댓글)",
    re.IGNORECASE,
)
_OTHER_NAMES = re.compile(
    r"id|label|title|url|date|time|user|name|category|rating|score"
    r"|编号|序号|标签|标题|时间|日期|用户|类别|评分|제목|날짜",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*%?")
# What programs write for a missing value.
_GAPS = frozenset({"nan", "NaN", "NA", "N/A", "#N/A", "NULL", "null", "None", "<NA>", "NaT", "\\N"})
_SYLLABLES = re.compile(f"[{HAN}{HANGUL}\u3040-\u30ff]")
_WORDS = re.compile(rf"(?<!\S)[^\W\d_{HAN}{HANGUL}\u3040-\u30ff]{{2,}}[,.;!?]*(?!\S)")
_SENTENCE_MARK = re.compile("[，。！；]|[a-z][.!]$")
# A name or a label has about this many syllables, at two a word.
_SYLLABLES_OF_A_NAME = 4
_CHARACTERS_JUDGED = 1000
# How much more prose than any other a column needs, unless its name speaks for it.
_CLEAR_LEAD = 3
_MOST_LISTED = 30


def cell_text(value: Any) -> str:
    """The same text whichever format held the cell. A gap is empty."""
    if type(value) is str:
        return "" if value in _GAPS else value
    if isinstance(value, list | tuple):
        return " ".join(filter(None, map(cell_text, value)))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None or isinstance(value, bytes | dict) else cell_text(str(value))


def cell_of(row: Any, column: str) -> Any:
    """A column with dots leads into nested objects, and into each of a list of them."""
    if isinstance(row, list):
        return [cell_of(item, column) for item in row]
    if not isinstance(row, dict):
        return None
    if column in row or "." not in column:
        return row.get(column)
    outer, _, inner = column.partition(".")
    return cell_of(row.get(outer), inner)


def is_name_of_text(name: str) -> bool:
    return bool(_TEXT_NAMES.fullmatch(name))


def is_number(cell: str) -> bool:
    """Whether a cell holds a number, a date or a time."""
    return bool(_NUMBER.fullmatch(cell))


def prose_in(cells: Iterable[str]) -> int:
    """The syllables of the distinct cells, beyond those of a name. Ids and links have none."""
    return sum(max(0, _syllables(cell) - _SYLLABLES_OF_A_NAME) for cell in set(cells))


def _syllables(cell: str) -> int:
    start = cell[:_CHARACTERS_JUDGED]
    found = len(_SYLLABLES.findall(start)) + 2 * len(_WORDS.findall(start))
    return found * len(cell) // max(1, len(start))


def is_header(row: Sequence[str], below: list[list[str]], by_name: bool = False) -> bool:
    """Whether `row` names the columns. With `by_name`, only the usual names count."""
    numbers = [cell for cell in row if is_number(cell)]
    has_name = any(is_name_of_text(cell) or _OTHER_NAMES.fullmatch(cell) for cell in row)
    if by_name:
        return has_name and not numbers and not prose_in(row) and all(c[:1] != " " for c in row)
    if len(numbers) == len(row) - row.count("") and numbers == list(map(str, range(len(numbers)))):
        return True  # As pandas names them.
    for at, cell in enumerate(row):
        column = [other[at] for other in below if at < len(other) and other[at] not in ("", cell)]
        if column and cell and not is_number(cell) and all(map(is_number, column)):
            return True
    if has_name and 2 * len(numbers) < len(row):
        return True
    recurs = any(
        cell and other[at : at + 1] == [cell] and other != row
        for other in below
        for at, cell in enumerate(row)
    )
    is_prose = any(_SENTENCE_MARK.search(cell) or _syllables(cell) > 6 for cell in row)
    # One short cell may as well be the first text, and is then better read than lost.
    return len(row) > 1 and not (numbers or recurs or is_prose)


def prose_by_column(columns: list[str], sample: list[Row]) -> dict[str, int]:
    return {column: prose_in(_cells(sample, column)) for column in columns}


def _cells(sample: list[Row], column: str) -> list[str]:
    return [cell_text(cell_of(row, column)) for row in sample]


def find_column(columns: list[str], wanted: str) -> str | None:
    """Finds a column by its name, in any case, or by its number from 1."""
    by_number = {str(number): column for number, column in enumerate(columns, 1)}
    by_name = {column.casefold(): column for column in columns}
    return wanted if wanted in columns else (by_number | by_name).get(wanted.strip().casefold())


def text_columns(
    name: str, columns: list[str], sample: list[Row], wanted: Sequence[str]
) -> tuple[str, ...]:
    """The `wanted` ones, or else the one that clearly holds the prose."""
    found = {column: find_column(columns, column) for column in wanted}
    if missing := [column for column in found if found[column] is None]:
        raise _undecided(f"{name} has no column {missing[0]}", columns, sample)
    if wanted:
        return tuple(dict.fromkeys(filter(None, found.values())))
    prose = prose_by_column(columns, sample)
    best, most = max(prose.items(), key=lambda item: item[1])
    others = max((amount for column, amount in prose.items() if column != best), default=0)
    if most > _CLEAR_LEAD * others:
        return (best,)
    worded = [column for column in columns if any(map(_syllables, _cells(sample, column)))]
    named = [column for column in worded if is_name_of_text(column)]
    if len(named) == 1 and prose[named[0]] == most:
        return (named[0],)
    filled = list(filter(None, _cells(sample, best)))
    is_numeric = bool(filled) and all(map(is_number, filled))
    if len(worded) == 1 or (len(columns) == 1 and not is_numeric):
        return ((worded or columns)[0],)
    fault = "more than one column" if most else "no column"
    raise _undecided(f"{name} has {fault} of prose", columns, sample)


def _undecided(fault: str, columns: list[str], sample: list[Row]) -> W2VError:
    prose = prose_by_column(columns, sample)
    likeliest = sorted(columns, key=prose.__getitem__, reverse=True)[:_MOST_LISTED]
    lines = [f"{fault}. Choose with --column NAME, which can be repeated, or give --raw:"]
    for column in filter(likeliest.__contains__, columns):
        example = " ".join(next(filter(None, _cells(sample, column)), "")[:30].split())
        lines.append(printable(f"  {column}: {example}"))
    return W2VError("\n".join(lines))
