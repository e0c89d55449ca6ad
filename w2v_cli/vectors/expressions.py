"""Queries such as `王子 - 男 + 女`.

A sign with spaces around it is always a sign. Without spaces it may belong to a word, as in
`covid-19`, so whoever shows an answer also shows a reading that had to be guessed.
"""

import re
from collections.abc import Callable, Iterable
from typing import Literal

from w2v_cli.base.alphabets import HAN, HANGUL
from w2v_cli.base.errors import W2VError

AnalogyMethod = Literal["add", "mul"]
"""How an analogy is scored. See `search.analogy_scores`."""
DEFAULT_METHOD: AnalogyMethod = "add"

Terms = list[tuple[int, str]]
"""Each word after its sign, 1 or -1."""
IsKnown = Callable[[str], bool]

SIGNS = {"+": 1, "＋": 1, "-": -1, "−": -1, "－": -1}
HYPHENS = "-－"
_SIGN = re.compile(f"([{re.escape(''.join(SIGNS))}])")
_UNHYPHENATED = f"[{HAN}{HANGUL}]+"  # Compiled when needed, since that takes milliseconds.
_NUMBERED = re.compile(rf"\w*[^\W\d][{HYPHENS}]\d\w*")
_MOST_PIECES_IN_A_WORD = 7  # As in state-of-the-art, whose hyphens count.


def signed_words(query: str, is_known: IsKnown) -> Terms:
    """The query's terms. Words with no sign between them are added.

    A known word is never taken apart, so `covid-19` and `c++` mean themselves.
    """
    if is_known(query):
        return [(1, query)]
    terms = []
    sign = None
    for chunk in query.split():
        for piece in split_at_signs(chunk, is_known):
            if piece in SIGNS:
                sign = SIGNS[piece] * (sign or 1)
            else:
                terms.append((sign or 1, piece))
                sign = None
    if sign or not terms:
        raise W2VError(f'The query "{query}" lacks a word. Write it like "王子 - 男 + 女".')
    return terms


def guessed_reading(query: str, terms: Terms) -> str | None:
    """The terms written out in full, or None if the query was typed that way."""
    written = " ".join(f"{'+' if sign > 0 else '-'} {word}" for sign, word in terms)
    written = written.removeprefix("+ ")
    typed = _SIGN.sub(_plain_sign, query).split()
    return None if typed == _SIGN.sub(_plain_sign, written).split() else written


def split_at_signs(chunk: str, is_known: IsKnown) -> list[str]:
    """The words and signs of text without spaces: `巴黎-法国+英国` has five, and `歼-20` one.

    With no plus beside it, a hyphen is a minus only before a lone word, or between Chinese or
    Korean ones.
    """
    pieces = [piece for piece in _SIGN.split(chunk) if piece]
    if len(pieces) < 2 or is_known(chunk):
        return [chunk]
    pieces = _with_words_mended(pieces, is_known)
    if pieces[-1] in SIGNS:  # As in 互联网+.
        return [chunk]
    if any(piece in SIGNS and piece not in HYPHENS for piece in pieces):
        return pieces
    words = [piece for piece in pieces if piece not in SIGNS]
    if len(words) == 1 or all(re.fullmatch(_UNHYPHENATED, w) for w in words):
        return pieces
    return [chunk]


def expressions_among(chunks: Iterable[str], is_known: IsKnown) -> list[str]:
    """Joins what signs tie together: `王子`, `-`, `男`, `公主` are `王子 - 男` and `公主`."""
    found: list[str] = []
    open_ended = False
    for chunk in chunks:
        signed = chunk[:1] in SIGNS and not is_known(chunk)
        if found and (signed or open_ended):
            found[-1] += f" {chunk}"
        else:
            found.append(chunk)
        open_ended = signed and chunk in SIGNS
    return found


def _with_words_mended(pieces: list[str], is_known: IsKnown) -> list[str]:
    """Puts known words back together, the longest first, and names with numbers such as 歼-20."""
    mended = []
    at = 0
    while at < len(pieces):
        ends = range(min(len(pieces), at + _MOST_PIECES_IN_A_WORD), at + 1, -1)
        starts_word = pieces[at] not in SIGNS
        whole = (end for end in ends if starts_word and _is_word(pieces, at, end, is_known))
        end = next(whole, at + 1)
        mended.append("".join(pieces[at:end]))
        at = end
    return mended


def _is_word(pieces: list[str], start: int, end: int, is_known: IsKnown) -> bool:
    if end < len(pieces) and pieces[end] not in SIGNS:
        return False  # The next word needs that sign.
    word = "".join(pieces[start:end])
    return bool(_NUMBERED.fullmatch(word)) or is_known(word)


def _plain_sign(sign: re.Match[str]) -> str:
    return "+" if SIGNS[sign[0]] > 0 else "-"
