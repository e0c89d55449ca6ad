"""Test sets: analogies, rated word pairs or groups of synonyms, told apart by their lines."""

import csv
import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from w2v_cli.base.errors import W2VError
from w2v_cli.base.reading import read_lines
from w2v_cli.base.report import log

_LINES_SAMPLED = 500
_MARKS = "\t;,， "
_FORMS = "four words (an analogy), two words and a rating, or a group of synonyms"
# In the Cilin thesaurus, = ends the code of synonyms, # of related words and @ of a lone word.
_CILIN_CODE = re.compile(r"[A-L][a-z]\d\d[A-Z]\d\d(?:=|[#@].*)")


@dataclass(frozen=True)
class Analogies:
    """Analogy questions, by section. In `a b c d`, a is to b as c is to d."""

    name: str
    sections: dict[str, list[list[str]]]


@dataclass(frozen=True)
class WordPairs:
    name: str
    pairs: list[tuple[str, str, float]]


@dataclass(frozen=True)
class Synonyms:
    """Each word to ask about, with the other words of all its groups."""

    name: str
    of_word: dict[str, set[str]]


QuestionSet = Analogies | WordPairs | Synonyms


def read_question_set(path: Path, encoding: str | None = None) -> QuestionSet:
    lines = [line.strip() for line in read_lines(path, encoding)]
    if synonyms := _synonyms(lines, path):
        return Synonyms(path.name, synonyms)
    # Of the ways to split a line, the one under which most lines are questions.
    sample = lines[:: 1 + len(lines) // _LINES_SAMPLED]
    mark = max(_MARKS, key=lambda m: sum(bool(_kind(_fields(line, m, path))) for line in sample))
    table = [_fields(line, mark, path) for line in lines]
    marks = ":" if any(row[0].startswith(":") for row in table if row) else ":#"
    kinds = Counter(filter(None, map(_kind, table)))
    if 3 * kinds.total() <= sum(len(row) > 2 and row[0][0] not in ":#" for row in table):
        raise W2VError(f"{path} is not a test set. Each line should hold only {_FORMS}.")
    kind = kinds.most_common(1)[0][0]
    sections: dict[str, list[list[str]]] = {}
    section = ""
    begun = False
    for number, row in enumerate(table, 1):
        if not row or row[0].startswith((":", "#")):
            if row and kind == "analogy" and row[0][0] in marks:
                section = " ".join(row).lstrip(":# ")
        elif _kind(row) == kind:
            sections.setdefault(section, []).append(row)
        elif not (begun or sections or section):
            log.info("%s: taking line %d for a title or column names.", path, number)
            begun = len(row) > 2
        else:
            wanted = "four words" if kind == "analogy" else "two words and a rating"
            raise W2VError(
                f"{path}, line {number}, should hold {wanted} like the others, but reads "
                f"`{lines[number - 1][:60]}`. Mend it, or start it with # to leave it out."
            )
    if kind == "analogy":
        return Analogies(path.name, sections)
    return WordPairs(path.name, [(a, b, _rating(rating)) for a, b, rating in sections[""]])


def _synonyms(lines: list[str], path: Path) -> dict[str, set[str]]:
    """Each word's synonyms.

    Empty unless the lines are lists of words, of which fewer than half could be analogies.
    """
    lines = [_CILIN_CODE.sub("", line) for line in lines if not line.startswith((":", "#"))]
    lines = [line for line in lines if line]
    mark = next((m for m in _MARKS if 2 * sum(m in line for line in lines) > len(lines)), " ")
    groups = [row for line in lines if len(row := _fields(line, mark, path)) > 1]
    fours = sum(len(group) == 4 for group in groups)
    others = sum(any(map(_is_number_or_sentence, group)) for group in groups)
    of_word: dict[str, set[str]] = {}
    if 2 * fours < len(groups) and 10 * others < len(groups):
        for group in groups:
            for word in group:
                of_word.setdefault(word, set()).update(other for other in group if other != word)
    return of_word


def _is_number_or_sentence(cell: str) -> bool:
    return math.isfinite(_rating(cell)) or cell.endswith(tuple(".。!！?？"))


def _fields(line: str, mark: str, path: Path) -> list[str]:
    try:
        cells = line.split() if mark == " " else next(csv.reader([line], delimiter=mark))
    except csv.Error as error:
        raise W2VError(f"{path} is not a test set ({error}). Lines should hold {_FORMS}.") from None
    row = [cell.strip() for cell in cells if cell.strip()]
    return row[1:] if _is_numbered_pair(row) else row


def _is_numbered_pair(row: list[str]) -> bool:
    """Whether it is like `12,学院,大学,9`, which would pass for an analogy."""
    if len(row) != 4 or not row[0].isdigit():
        return False
    first, second, last = (math.isfinite(_rating(cell)) for cell in row[1:])
    return last and not (first and second)


def _kind(row: list[str]) -> str | None:
    if len(row) not in (3, 4) or row[0].startswith((":", "#")):
        return None
    if len(row) == 3:
        return "pair" if math.isfinite(_rating(row[-1])) else None
    # A year can answer an analogy, but a fraction is a rating in a table of another shape.
    fractions = [cell for cell in row if math.isfinite(_rating(cell)) and not cell.isdigit()]
    return None if fractions else "analogy"


@lru_cache(maxsize=1 << 14)
def _rating(text: str) -> float:
    try:
        return float(unicodedata.normalize("NFKC", text).replace(",", "."))
    except ValueError:
        return math.nan
