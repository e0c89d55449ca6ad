"""Documents to clean lines: a row is one line, and a hard-wrapped paragraph becomes one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from w2v_cli.base.alphabets import HAN
from w2v_cli.corpus.documents import Batch
from w2v_cli.corpus.web_text import without_web_markup
from w2v_cli.text.libraries import standard_jieba
from w2v_cli.text.scripts import convert_text

_SENTENCE_ENDS = tuple("。！？…”」』：；）—.!?\":;)’'")
_NO_LINE_STARTS_WITH = "，。、；！？的了"
_OPEN_LINE_END = re.compile(f"\n(?<=[{HAN}a-z]\n)|\n(?<=[{HAN}a-z] \n)")
_HAN_PAIR = re.compile(f"[{HAN}]{{2}}")
_LATIN_SEAM = re.compile("[a-z,-][a-z]")
_BROKEN_WORD = re.compile(r"([A-Za-z]{1,30})-\Z")
_LETTERS = re.compile("[A-Za-z]+")
_CHARACTERS_JUDGED = 8000
# In columns. Lines of verse are mostly narrower, and whole sentences wider.
_LEAST_WIDTH, _LEAST_LATIN_WIDTH, _MOST_WIDTH = 24, 55, 132
_WIDTH_TOLERANCE = 0.2
_LEAST_SHARE_FULL = 0.7
# Of the breaks in wrapped Chinese, about 40% fall inside a word; between unrelated lines, 3%.
_LEAST_SHARE_IN_WORDS = 0.15
_LEAST_SHARE_IN_SENTENCES = 0.5
# So many breaks may look like wrapping by chance.
_CHANCE_BREAKS = 2


def blocks_of(batches: Iterable[Batch], size: int) -> Iterator[list[Batch]]:
    """Gathers small files into units of work, of about `size` bytes and one origin."""
    block: list[Batch] = []
    room = size // 4
    for batch in batches:
        if block and (room <= 0 or batch.made_by != block[0].made_by):
            yield block
            block, room = [], size // 4
        block.append(batch)
        room -= len(batch.texts) + sum(map(len, batch.texts))
    if block:
        yield block


def lines_of(block: list[Batch], raw: bool) -> str:
    """A block's documents as clean lines. What w2v itself wrote is clean already."""
    pieces = []
    for batch in block:
        texts = batch.texts if raw or batch.made_by else map(cleaned, batch.texts)
        pieces.append(as_lines(texts) if batch.are_rows else "".join(texts))
    return "".join(pieces)


def as_lines(texts: Iterable[str]) -> str:
    """One line for each text, and no half of a surrogate pair, which JSON and Python allow."""
    lines = "".join([text.replace("\n", " ") + "\n" for text in texts]).replace("\r", " ")
    return lines.encode(errors="ignore").decode()


def cleaned(text: str) -> str:
    return without_web_markup(unwrapped(text) if "\n" in text else text)


def unwrapped(text: str) -> str:
    """Rejoins the lines of prose that was cut at a fixed width, and of nothing else.

    The unfinished lines must be about equally wide, and their breaks must be telling: inside a
    word, before a comma or after an indented first line (Chinese), or before a small letter
    (Latin). Each run of them must end a sentence.
    """
    start = max(0, len(text) - _CHARACTERS_JUDGED) // 2  # Past any table of contents.
    sample = text[start : start + _CHARACTERS_JUDGED]
    if len(_OPEN_LINE_END.findall(sample)) <= _CHANCE_BREAKS:
        return text
    is_double_spaced = 2 * sample.count("\n\n") >= sample.count("\n") - 2 > 2
    line_end = "\n\n" if is_double_spaced else "\n"
    lines = [line.rstrip() for line in sample.split(line_end)]
    wrapping = _wrapping_of(lines[1:-1] if start else lines)
    return line_end.join(_rejoined(text, line_end, *wrapping)) if wrapping else text


def _width(line: str) -> int:
    """A line's width in columns, at two for a character of three bytes."""
    return (len(line) + len(line.encode(errors="ignore"))) // 2


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _is_full(line: str, width: int) -> bool:
    return abs(_width(line) - width) <= _WIDTH_TOLERANCE * width


def _wrapping_of(lines: list[str]) -> tuple[int, str] | None:
    """The width that the lines were cut at and the indent of those that go on, if they were."""
    breaks = [
        (line, after)
        for line, after in pairwise(lines)
        if line and after and not line.endswith(_SENTENCE_ENDS)
    ]
    if len(breaks) <= _CHANCE_BREAKS:
        return None
    width = sorted(_width(line) for line, _ in breaks)[len(breaks) // 2]
    full = [(line, after) for line, after in breaks if _is_full(line, width)]
    if len(full) < _LEAST_SHARE_FULL * len(breaks) or not _LEAST_WIDTH <= width <= _MOST_WIDTH:
        return None
    if 10 * sum(_width(line) > 1.5 * width for line in lines) > len(full):
        return None
    seams = [line[-1] + after.lstrip()[0] for line, after in full]
    if any(map(_HAN_PAIR.fullmatch, seams)):
        simplified = convert_text("\n".join(seams)).split("\n")
        telling = {
            seam
            for seam, (line, after) in zip(simplified, full, strict=True)
            if standard_jieba().has_word(seam)
            or seam[1] in _NO_LINE_STARTS_WITH
            or (line[0].isspace() and not after[0].isspace())
        }
        evidence, needed = len(telling), _LEAST_SHARE_IN_WORDS * len(set(seams))
    else:
        evidence = sum(map(bool, map(_LATIN_SEAM.match, seams))) * (width >= _LEAST_LATIN_WIDTH)
        needed = _LEAST_SHARE_IN_SENTENCES * len(seams)
    if evidence < _CHANCE_BREAKS + needed:
        return None
    return width, Counter(_indent(after) for _, after in full).most_common(1)[0][0]


def _rejoined(text: str, line_end: str, width: int, margin: str) -> Iterator[str]:
    lines, words = text.split(line_end), _Words(text)
    run: list[str] = []
    for line, after in pairwise([*lines, ""]):
        run.append(line)
        line = line.rstrip()
        is_finished = line.endswith(_SENTENCE_ENDS)
        if not is_finished and after.strip() and _indent(after) == margin and _is_full(line, width):
            continue
        if is_finished and len(run) > 1:
            yield _paragraph(run, words) + run[-1][len(line) :]
        else:
            yield from run
        run = []


class _Words:
    """A text's Latin words, gathered only if a line ends in a hyphen."""

    def __init__(self, text: str) -> None:
        self._text, self._words = text, set[str]()

    def __contains__(self, word: str) -> bool:
        self._words = self._words or set(_LETTERS.findall(self._text))
        return word in self._words


def _paragraph(lines: list[str], words: _Words) -> str:
    pieces = [lines[0].rstrip()]
    for line in map(str.strip, lines[1:]):
        before = pieces[-1]
        if before.endswith("-"):
            # exam-ple is one word if the text has it elsewhere, and well-known keeps its hyphen.
            first, second = _BROKEN_WORD.search(before), _LETTERS.match(line)
            if first and second and first[1] + second[0] in words:
                pieces[-1] = before[:-1]
        elif _width(before[-1] + line[0]) < 3 or (before[-1].isascii() and line[0].isascii()):
            is_number = before[-1].isdigit() and line[0].isdigit() and not before.isascii()
            pieces.append("" if is_number else " ")
        pieces.append(line)
    return "".join(pieces)
