"""Words of English, and of any language that is written with spaces."""

import re

from w2v_cli.text.characters import STAND_IN, word_pattern
from w2v_cli.text.rules import Rules

_POSSESSIVE = re.compile(rf"'s\b(?<=[\w{STAND_IN}]'s)")


class EnglishSegmenter:
    def __init__(self, rules: Rules) -> None:
        self._stopwords = frozenset(rules.stopwords)
        # The first branch is a short cut for most words. Taking the space too saves a search.
        self._words = re.compile(f"([a-z]++(?=,? )|{word_pattern()}|[\n{STAND_IN}]) ?").findall

    def takes_word(self, word: str, frequency: int | None) -> bool:
        return False

    def cut(self, text: str) -> tuple[bytes, int]:
        words = self._words(_POSSESSIVE.sub("", text))
        stopwords = self._stopwords
        kept = [word for word in words if word not in stopwords]
        return " ".join(kept).encode(), len(words) - len(kept)
