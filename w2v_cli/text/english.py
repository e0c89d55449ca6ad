"""Words of English, and of any language that is written with spaces."""

import re
from itertools import filterfalse

from w2v_cli.text.characters import STAND_IN, word_pattern
from w2v_cli.text.rules import Rules

_POSSESSIVE = re.compile(r"'s\b(?<=\w's)")


class EnglishSegmenter:
    def __init__(self, rules: Rules) -> None:
        self._is_stopword = frozenset(rules.stopwords).__contains__
        self._words = re.compile(f"{word_pattern()}|[\n{STAND_IN}]").findall

    def learn(self, word: str, frequency: int | None) -> bool:
        return False

    def cut(self, text: str) -> tuple[str, int]:
        words = self._words(_POSSESSIVE.sub("", text))
        kept = list(filterfalse(self._is_stopword, words))
        return " ".join(kept).replace(" \n", "\n").replace("\n ", "\n"), len(words) - len(kept)
