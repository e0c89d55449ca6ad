"""Finds a dictionary's words among tokens, however the tokeniser spells or cuts them."""

from typing import NamedTuple

import numpy as np

from w2v_cli.analysis.dictionaries import Dictionary
from w2v_cli.arrays import Array
from w2v_cli.errors import W2VError
from w2v_cli.report import listed, log, printable
from w2v_cli.text.corpus_rules import ModelTokeniser

_LONGEST_ENTRY = 100


class Matches(NamedTuple):
    """For each occurrence of an entry, its document and the entry's number."""

    documents: Array
    entries: Array


class Matcher:
    """An entry is one token, or a run of tokens if the tokeniser splits it, as with 不 好吃.

    Where entries overlap, the leftmost and then the longest counts, so 不好吃 is not also 好吃.
    """

    def __init__(self, dictionary: Dictionary, tokeniser: ModelTokeniser, words: bytes) -> None:
        """`words` is the model's vocabulary, one a line."""
        self.categories = list(dictionary)
        self._joint = "" if tokeniser.rules.lang == "zh" else "_"
        typed = list(dict.fromkeys(word for words in dictionary.values() for word in words))
        if len(longest := max(typed, key=len)) > _LONGEST_ENTRY:
            raise W2VError(
                f"The dictionary has an entry of over {_LONGEST_ENTRY} characters "
                f"({printable(longest[:12])}…). Give each word its own row."
            )
        self._numbers: dict[str, int] = {}
        self._openings: set[str] = set()
        """The ways in which a run of tokens can start."""
        self.entries: list[str] = []
        """As first typed. Spellings of one word, such as 質量 and 质量, are one entry."""
        numbers = self._enter(typed, tokeniser, frozenset(words.decode().split("\n")))
        self.membership = np.zeros((len(self.entries), len(dictionary)), bool)
        for at, (category, its_words) in enumerate(dictionary.items()):
            self.membership[[numbers[word] for word in its_words if word in numbers], at] = True
            if not self.membership[:, at].any():
                raise W2VError(
                    printable(
                        f"No word of the category {category} can be counted ({listed(its_words)}). "
                    )
                    + "Symbols and stopwords are not among the tokens. List other words."
                )
        if lost := [word for word in typed if word not in numbers]:
            log.warning(
                "Left out of the dictionary, since their symbols or stopwords are not among the "
                "tokens: %s. To keep such a word, train with it in a --user-dict.",
                printable(listed(lost)),
            )

    @property
    def starts(self) -> set[str]:
        """The tokens at which an entry may start."""
        return self._numbers.keys() | self._openings

    def find(self, tokens: list[str], starts: Array, documents: Array) -> tuple[Array, Array]:
        """The place and the entry of each match. `starts` are the places to try."""
        numbers, openings, joint = self._numbers, self._openings, self._joint
        places, entries, done = [], [], 0
        ends = documents.searchsorted(documents[starts], "right")
        for start, last in zip(starts.tolist(), ends.tolist(), strict=True):
            if start < done:
                continue
            run, end = tokens[start], start + 1
            entry = numbers.get(run)
            while run in openings and end < last:
                run, end = run + joint + tokens[end], end + 1
                if run in numbers and self._is_split[numbers[run]]:
                    entry, done = numbers[run], end
            if entry is not None:
                places.append(start)
                entries.append(entry)
        return np.array(places, np.intp), np.array(entries, np.int32)

    def _enter(
        self, typed: list[str], tokeniser: ModelTokeniser, vocabulary: frozenset[str]
    ) -> dict[str, int]:
        """The number of each typed word that the tokens can hold."""
        rules, joint = tokeniser.rules, self._joint
        cut = tokeniser.words_of([word.replace("_", " ") for word in typed])
        self._is_split: list[bool] = []
        numbers = {}
        for word, spelt, parts in zip(typed, rules.tokens_for(typed), cut, strict=True):
            is_token = spelt in vocabulary or spelt in rules.user_words
            # Korean and English words change when they are cut: 먹었다 is 먹다, king's is king.
            is_whole = _letters("".join(parts)) == _letters(spelt) or (
                rules.lang != "zh" and spelt[0].isalnum() and spelt[-1].isalnum()
            )
            if rules.merges_regional and len("".join(parts)) >= len(spelt):
                is_whole = True
            if is_token and "_" not in spelt and (joint or not is_whole):
                parts, is_whole = [spelt], True
            keys = [joint.join(parts)] * bool(parts and is_whole) + [spelt] * is_token
            if not keys:
                continue
            if keys[0] not in self._numbers:
                self._numbers[keys[0]] = len(self.entries)
                self.entries.append(word)
                self._is_split.append(False)
            numbers[word] = self._numbers.setdefault(keys[-1], self._numbers[keys[0]])
            if len(parts) > 1:
                self._is_split[numbers[word]] = True
                self._openings.update(keys[0][:end] for end in range(1, len(keys[0])))
        return numbers


def _letters(token: str) -> str:
    """Without what joins or parts the words inside it."""
    return token.translate(dict.fromkeys(map(ord, "_·-")))
