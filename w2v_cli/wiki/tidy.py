"""The last pass: character references, spacing, and the punctuation that dropped markup strands."""

import html
import re

_REFERENCE = re.compile(r"&#?[0-9A-Za-z]{1,31};")
_INVISIBLE = re.compile("[\x00-\x08\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_WORD = re.compile(r"\w")

_FILLER = r"[ ,;:，；：、。/／\-–—－~～]{0,12}+"
# A label whose value was a template, as in （拼音：）.
_LABEL = r"(?:[^\W\d]{1,12}+[:：] ?(?=[,;，；)）]))"
_EMPTY_PAIR = re.compile(
    rf"[(（](?:{_FILLER}{_LABEL}){{0,4}}{_FILLER}[)）]"
    rf"|\[ ?\]|《 ?》|〈 ?〉|「 ?」|『 ?』|“ ?”|【 ?】"
)
_MOST_BRACKET_DEPTH = 3
_AFTER_OPENING = re.compile(rf"([(（])(?:{_LABEL}|[ ,;，；、：]){{1,12}}")
_STRANDED = re.compile(r"[,;，；、](?=[,;，；、。)）]| [,;.)] )")
_SPACE_BEFORE = re.compile(r" (?=[，。；：、！？）》」』（《「『)]|[,;.](?:\s|$))")
_SPACE_AFTER = re.compile(r" (?<=[，。；：、！？（《「『）] )")


def tidy(text: str) -> list[str]:
    text = _REFERENCE.sub(lambda reference: html.unescape(reference[0]), text)
    text = "\n".join(plain_lines(_INVISIBLE.sub("", text)))
    for _ in range(_MOST_BRACKET_DEPTH):
        text, emptied = _EMPTY_PAIR.subn("", text)
        if not emptied:
            break
    text = "".join(_AFTER_OPENING.split(text.replace("  ", " ")))
    text = _SPACE_AFTER.sub("", _SPACE_BEFORE.sub("", _STRANDED.sub("", text)))
    return [line.lstrip(" ,，；：、。").rstrip() for line in text.split("\n") if _WORD.search(line)]


def plain_lines(text: str) -> list[str]:
    """The lines that are not blank, with each run of white space as one space."""
    return [" ".join(words) for line in text.split("\n") if (words := line.split())]
