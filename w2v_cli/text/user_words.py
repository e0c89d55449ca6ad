"""Finds the user words that no segmenter would keep whole, such as 卡尔·马克思 and `*st海润`."""

import re
from collections import defaultdict
from collections.abc import Iterable

from w2v_cli.base.alphabets import HAN, HANGUL
from w2v_cli.text.characters import STAND_IN

_LETTER = rf"[^\W_{HAN}{HANGUL}]"
_INSIDE_A_WORD = re.compile(f"(?<={_LETTER}){_LETTER}")
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")


class UserWords:
    """Finds listed tokens in text.

    Takes tokens, whose `_` matches a space too. The time does not grow with their number.
    """

    def __init__(self, tokens: Iterable[str]) -> None:
        self._tokens = {
            form: token for token in tokens for form in (token, token.replace("_", " "))
        }
        lengths = defaultdict(set)
        for form in self._tokens:
            lengths[form[:2]].add(len(form))
        self._lengths = {head: sorted(found, reverse=True) for head, found in lengths.items()}
        firsts = re.escape("".join({head[0] for head in lengths})) or STAND_IN
        self._starts = re.compile(f"[{firsts}](?<!{_LETTER}{_LETTER})")

    def set_aside(self, text: str) -> tuple[str, list[str]]:
        """The text with a stand-in for each word, leftmost and longest first, and those words."""
        if not self._tokens:
            return text, []
        text = _SPACES.sub(" ", text)
        between, words, done = [], [], 0
        for start in self._starts.finditer(text):
            at = start.start()
            if at >= done and (form := self._longest_at(text, at)):
                between.append(text[done:at])
                words.append(self._tokens[form])
                done = at + len(form)
        return STAND_IN.join([*between, text[done:]]), words

    def _longest_at(self, text: str, at: int) -> str | None:
        for length in (*self._lengths.get(text[at : at + 2], ()), 1):
            form = text[at : at + length]
            if form in self._tokens and not _INSIDE_A_WORD.match(text, at + length):
                return form
        return None


def put_back(text: bytes, stand_in: str, words: list[bytes]) -> bytes:
    if not words:
        return text
    pieces = [b""] * (2 * len(words) + 1)
    pieces[::2], pieces[1::2] = text.split(stand_in.encode()), words
    return b"".join(pieces)
