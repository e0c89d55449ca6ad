"""Stopword lists and user dictionaries, in the layouts that people have them in."""

import csv
import json
import re
from pathlib import Path
from typing import NamedTuple

from w2v_cli.base.alphabets import HAN, HANGUL
from w2v_cli.base.errors import W2VError
from w2v_cli.base.reading import (
    open_source,
    word_list_text,
)
from w2v_cli.base.report import log

_PACKAGE = Path(__file__).parents[1]
_NUMBER = r"-?[0-9]{1,15}(?:\.[0-9]+)?(?:[eE]-?[0-9]+)?"
_IS_NUMBER = re.compile(_NUMBER).fullmatch
_IS_TAG = re.compile("[A-Za-z_-]{1,4}").fullmatch
_SPACED_FIELDS = (
    # After Han characters, small letters are a tag or pinyin. Korean tags are capitals.
    re.compile(rf"(\S*[{HAN}])((?:[\s,;]+(?:[a-z']+[1-5]?|{_NUMBER}))+)"),
    re.compile(rf"(.*[{HANGUL}])((?:[\s,;]+(?:[A-Z]{{2,3}}|{_NUMBER}))+)"),
    re.compile(rf"(.+?)([\s,;]+{_NUMBER})(?:[\s,;]+[A-Za-z_-]+)?"),
    # Without a frequency, the last word of `new york` must not pass for a part-of-speech tag.
    re.compile(r"(.+?)\s+(n[rstzx]?|eng)"),
)
# A plain Latin word needs no entry, so the number in `iPhone 15` is no frequency.
_NUMBERED_NAME = re.compile(r"[A-Za-z]+ [0-9]+(?:\.[0-9]+)?")
_HAS_FIELDS = re.compile(r"[\s;]|\D,")
_LONGEST_FIELDS = 1000
_SEPARATORS = re.compile(rf"[\t,，、;；|]\s*|(?<=[{HAN}])\s+(?=[{HAN}])")
_HEADINGS = re.compile(
    r"words?|terms?|stopwords?|tokens?|[词詞][语語条條汇]?|单词|停用[词詞]|단어", re.I
)
_MOST_COLUMNS = 4

Entries = dict[str, int | None]


class WordList(NamedTuple):
    path: Path
    is_dictionary: bool
    entries: Entries


def built_in_stopwords(lang: str) -> list[str]:
    # A wheel holds the lists inside the package, and a checkout beside it.
    folder = _PACKAGE if (_PACKAGE / "stopwords").is_dir() else _PACKAGE.parent
    return _entry_lines((folder / "stopwords" / f"{lang}.txt").read_text("utf-8"))


def read_word_list(
    path: Path, encoding: str | None = None, lang: str = "zh", is_dictionary: bool = True
) -> Entries:
    """Each word, with its frequency if it has one.

    The words stand one a line, in the first column of a table, in a row, or in a JSON list.
    """
    rows = _rows(path, _text_of(path, encoding, lang), is_dictionary)
    top = rows[0] if len(rows) > 1 and len(rows[0]) > 1 else []
    headed = [at for at, cell in enumerate(top) if _HEADINGS.fullmatch(cell)]
    if headed and not any(map(_IS_NUMBER, top)):
        rows = [row[headed[0] :] for row in rows[1:]]
    elif all(len(row) > 1 and row[0].isdigit() and not _IS_NUMBER(row[1]) for row in rows):
        rows = [row[1:] for row in rows]  # Ranks, or the index of pandas.
    entries = {row[0]: _frequency(row[1:]) for row in rows if row and row[0]}
    if not entries:
        log.warning("%s holds no words.", path)
    return entries


def _text_of(path: Path, encoding: str | None, lang: str) -> str:
    from w2v_cli.corpus.kinds import binary_kind

    with open_source(path) as source:
        if source.peek(4) == b"PK\3\4" or binary_kind(source):
            raise W2VError(f"{path} is a spreadsheet or an archive. Save the words as CSV or text.")
        return word_list_text(source, encoding, lang)


def _entry_lines(text: str) -> list[str]:
    """The lines that are neither blank nor comments."""
    lines = map(str.strip, text.split("\n"))
    return [line for line in lines if line and not line.startswith("# ")]


def _rows(path: Path, text: str, is_dictionary: bool) -> list[list[str]]:
    """A word in each, and what stands beside it."""
    if (listed := _json_rows(text)) is not None:
        return listed
    lines = _entry_lines(text)
    if _are_rows_of_words(lines):
        return [[word.strip("'\"[] ")] for line in lines for word in _SEPARATORS.split(line)]
    is_csv = path.suffix.lower() == ".csv" or 2 * sum("," in line for line in lines) > len(lines)
    return [
        [line] if is_dictionary and _NUMBERED_NAME.fullmatch(line) else _cells(line, is_csv)
        for line in lines
    ]


def _json_rows(text: str) -> list[list[str]] | None:
    try:
        value = json.loads(text) if text.lstrip()[:1] in ("[", "{") else None
    except (ValueError, RecursionError):
        return None
    if isinstance(value, dict) and not any(isinstance(item, list) for item in value.values()):
        value = list(map(list, value.items()))
    elif isinstance(value, dict):  # Lists by language or by category.
        value = [word for words in value.values() if isinstance(words, list) for word in words]
    if not isinstance(value, list):
        return None
    rows = (list(item.values()) if isinstance(item, dict) else item for item in value)
    return [
        [" ".join(str(cell).split()) for cell in (row if isinstance(row, list) else [row])]
        for row in rows
    ]


def _are_rows_of_words(lines: list[str]) -> bool:
    """Whether lines hold several words each. A table has a fixed few columns, or has numbers."""
    rows = [list(filter(None, _SEPARATORS.split(line))) for line in lines[:1000]]
    # Two parts with a full-width comma are more likely one saying.
    least = 2 if len(lines) == 1 and "，" not in lines[0] else 2.5
    if not rows or sum(map(len, rows)) < least * len(rows):
        return False
    later = [cell for row in rows for cell in row[1:]]
    # Tags and pinyin follow a word of another script.
    notes = [cell for row in rows if not row[0].isascii() for cell in row[1:] if cell.isascii()]
    if 4 * max(len(notes), sum(map(bool, map(_IS_NUMBER, later)))) > len(later):
        return False
    widths = set(map(len, rows))
    return len(rows) == 1 or len(widths) > 1 or max(widths) > _MOST_COLUMNS


def _cells(line: str, is_csv: bool) -> list[str]:
    if "\t" in line:
        return [cell.strip() for cell in line.split("\t")]
    if is_csv and len(line) < _LONGEST_FIELDS and ("," in line[1:] or line[0] == line[-1] == '"'):
        return [cell.strip() for cell in next(csv.reader([line]))]
    line = line.rstrip(",;") or line  # A spreadsheet's empty cells.
    if len(line) < _LONGEST_FIELDS and _HAS_FIELDS.search(line):
        for pattern in _SPACED_FIELDS:
            if found := pattern.fullmatch(line):
                return [found[1], *re.split(r"[\s,;]+", found[2])]
    return [line]


def _frequency(cells: list[str]) -> int | None:
    """The first number, unless it is a weight, or the score that follows a tag of Kiwi's."""
    for cell in cells:
        if _IS_TAG(cell) and cell.isupper():
            break
        if _IS_NUMBER(cell):
            count = float(cell)
            return int(count) if 0 <= count < 1e15 and count.is_integer() else None
    return None
