"""Stopword lists and user dictionaries, as they stand in their files."""

import re
from pathlib import Path

from w2v_cli.alphabets import HAN, HANGUL
from w2v_cli.reading import Encoding, read_lines
from w2v_cli.report import log

_PACKAGE = Path(__file__).parents[1]
_WITH_FREQUENCY = re.compile(r"(.+?)[\s,;]+([0-9]{1,15})(?:[\s,;]+[A-Za-z_-]+)?")
# Without a frequency, the last word of `new york` must not pass for a part-of-speech tag.
_WITH_TAG = re.compile(
    rf"(.*[{HAN}])[\s,;]+[a-z]+|(.*[{HANGUL}])[\s,;]+[A-Z]{{2,3}}|(.+?)(?:\t+[A-Za-z]+|\s+(?:n[rstzx]?|eng))"
)


def built_in_stopwords(lang: str) -> list[str]:
    # A wheel holds the lists inside the package, and a checkout beside it.
    folder = _PACKAGE if (_PACKAGE / "stopwords").is_dir() else _PACKAGE.parent
    return _entries(folder / "stopwords" / f"{lang}.txt", "utf-8")


def read_entries(path: Path, encoding: str | None) -> list[str]:
    # --encoding describes the corpus. A list beside a GBK corpus is often UTF-8 all the same.
    return _entries(path, encoding and (encoding, "utf-8", "utf-8-sig", "utf-16"))


def _entries(path: Path, encoding: Encoding) -> list[str]:
    """The lines that are neither blank nor comments."""
    lines = read_lines(path, encoding)
    entries = [entry for entry in map(str.strip, lines) if entry and not entry.startswith("# ")]
    if not entries:
        log.warning("%s holds no words.", path)
    return entries


def read_user_words(path: Path, encoding: str | None) -> dict[str, int | None]:
    """Each word of a dictionary in jieba's format, with its frequency if it has one."""
    words: dict[str, int | None] = {}
    for entry in read_entries(path, encoding):
        entry = entry.rstrip(",;")  # A spreadsheet's empty cells.
        if found := _WITH_FREQUENCY.fullmatch(entry):
            words[found[1]] = int(found[2])
        elif found := _WITH_TAG.fullmatch(entry):
            words[found[1] or found[2] or found[3]] = None
        elif entry:
            words[entry] = None
    return words
