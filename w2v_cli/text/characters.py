"""What counts as the same character, and what counts as a word outside Chinese and Korean."""

import re
import unicodedata
from functools import cache, lru_cache

from w2v_cli.base.alphabets import HANGUL

COMMON_PUNCTUATION = "，。、“”：；（）《》「」！？"
# Stands in for a word that was set aside. `normalise` leaves none in the text.
STAND_IN = "\ue000"

_PLAIN = f"\0-\x7f\u4e00-\u9fff{HANGUL}{COMMON_PUNCTUATION}"
# A pattern that starts with a bare class is searched three times as fast as one with `+`.
_UNUSUAL = re.compile(f"[^{_PLAIN}][^{_PLAIN}]*")
_LOOKALIKES = dict.fromkeys("・•‧∙･ㆍ", "·") | dict.fromkeys("‐‑", "-") | {"’": "'", "İ": "i"}
# NFKC would let these join the syllable before them, or each other: ㅋㅠ would become 큐.
_HANGUL_LETTER = re.compile("[\u3131-\u3163\u3165-\u318c]")
_HALF_WIDTH_HANGUL = re.compile("[\u3164\uffa0-\uffdc]")
# Symbols that are letters in disguise: radicals (from PDFs), units such as ㎞, full-width forms.
_DISGUISED = re.compile("[\u2e80-\u2fdf\u3380-\u33df\uff00-\uffef]")
_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_ZERO_WIDTH_SPACE = "\u200b"
_ALPHABETS_END = 0x2000
# NFC takes quadratic time on a run of combining marks. Unicode's own limit for streams is 30.
_MOST_MARKS = 30
_HEAP_OF_MARKS = re.compile(rf"([^\w\s]{{{_MOST_MARKS}}})[^\w\s]+")


def normalise(text: str) -> str:
    """Lower case, ordinary widths, composed accents and no invisible characters."""
    return unicodedata.normalize("NFC", _UNUSUAL.sub(_fold_run, text)).lower()


def as_token(entry: str) -> str:
    """An entry of a word list, or a query, as a token: `Ｎew  York` is `new_york`."""
    return "_".join(normalise(entry).split())


def _fold_run(run: re.Match[str]) -> str:
    folded = "".join(map(_fold, run[0]))
    return folded if len(folded) <= _MOST_MARKS else _HEAP_OF_MARKS.sub(r"\1", folded)


@lru_cache(maxsize=1 << 16)
def _fold(character: str) -> str:
    """A character's ordinary form.

    NFKC only for letters and digits. On everything, it would turn 10² into 102.
    """
    category = unicodedata.category(character)
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    if category[0] == "Z" or category == "Co" or character == _ZERO_WIDTH_SPACE:
        return " "
    if category == "Cf" or _VARIATION_SELECTOR.match(character):
        return ""
    if _HANGUL_LETTER.match(character):
        return character
    if _HALF_WIDTH_HANGUL.match(character):
        return " "
    folded = unicodedata.normalize("NFKC", character)
    if category[0] == "L" or category in ("Nd", "Nl") or _DISGUISED.match(character):
        return folded
    if category == "No" and character not in "²³":
        return " "  # List numbers such as ① would stick to the next word.
    return character


@cache
def word_pattern(but: str = "") -> str:
    """Matches a word of normalised text, in any script but the characters of `but`.

    Whole: gödel, covid-19, don't, at&t, node.js, c++, 3.14, 1,000, 50%. Two words: 1998-2000.
    """
    alphabets = map(chr, range(0x300, _ALPHABETS_END))
    marks = "".join(mark for mark in alphabets if unicodedata.category(mark)[0] == "M")
    letter = rf"[^\W_{but}]"
    joint = r"[.'&_]|(?<!\d)-|-(?!\d)|(?<=\d),(?=\d\d\d(?!\d))"
    ending = r"(?<=[a-z])(?:\+\+|#(?![a-z0-9]))|(?<=\d)%"
    return rf"{letter}++(?:(?:{joint}){letter}++|[{marks}]++{letter}*+)*+(?:{ending})?"
