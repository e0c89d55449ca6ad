"""The last pass: character references, spacing, and the punctuation that dropped markup strands."""

import html
import re

# Stands for <br> until the layout is read, so that a row or a heading stays on its one line.
LINE_BREAK = "\u2028"

_REFERENCE = re.compile(r"&#?[0-9A-Za-z]{1,31};")
_INVISIBLE = re.compile("[\x00-\x08\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_WORD = re.compile(r"\w")

_FILLER = r"[ ,;:，；：、。/／\-–—－~～]{0,12}+"
# A label whose value was a template, as in （拼音：）.
_LABEL = r"[^\W\d]{1,12}+[:：] ?(?=[,;，；)）])"
# A pattern that starts with one fixed character is found several times faster than a class.
_EMPTY_BRACKETS = [
    re.compile(rf"\{bracket}{_FILLER}(?:{_LABEL}{_FILLER}){{0,4}}[)）]") for bracket in "(（"
]
_AFTER_BRACKET = {
    bracket: re.compile(rf"\{bracket}(?:[ ,;，；、：]|{_LABEL}){{1,12}}") for bracket in "(（"
}
_EMPTY_QUOTES = ("[]", "《》", "〈〉", "「」", "『』", "“”", "【】")
_MOST_BRACKET_DEPTH = 3
_STRANDED = re.compile(r"[,;，；、](?=[,;，；、。)）]| [,;.)] )")
_SPACE = re.compile(r" (?:(?<=[，。；：、！？（）] )|(?=[ ，。；：、！？（）)]|[,;.](?:\s|$)))")


def tidy(text: str) -> list[str]:
    text = _REFERENCE.sub(lambda reference: html.unescape(reference[0]), text)
    text = "\n".join(plain_lines(text.replace(LINE_BREAK, "\n")))
    for _ in range(_MOST_BRACKET_DEPTH):
        before = len(text)
        for pair in _EMPTY_QUOTES:
            text = text.replace(pair, "") if pair[0] in text else text
        for brackets in _EMPTY_BRACKETS:
            text = brackets.sub("", text)
        if len(text) == before:
            break
    for bracket, stranded in _AFTER_BRACKET.items():
        text = stranded.sub(bracket, text)
    text = _SPACE.sub("", _STRANDED.sub("", text))
    lines = (line.lstrip(" ,，；：、。*•").rstrip() for line in text.split("\n"))
    return [line for line in lines if line[:1].isalpha() or _WORD.search(line)]


def plain_lines(text: str) -> list[str]:
    """The lines that are not blank, with single spaces and nothing invisible."""
    lines = []
    for line in text.split("\n"):
        if "  " in line or not line.isprintable():
            line = " ".join(_INVISIBLE.sub("", line).split())
        if line := line.strip():
            lines.append(line)
    return lines
