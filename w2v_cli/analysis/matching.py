"""Finds a dictionary's words among tokens, however the tokeniser spells or cuts them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from w2v_cli.analysis.dictionaries import Dictionary
from w2v_cli.base.arrays import Array
from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import listed, log, printable
from w2v_cli.text.rules import Rules
from w2v_cli.text.tokeniser import Tokeniser
from w2v_cli.vectors.word_table import rows_by_word

_LONGEST_ENTRY = 100
_JOINTS = str.maketrans("", "", "_·-")

Run = tuple[int, int, int]
"""Where a match starts and ends, and its entry's number."""


class Matches(NamedTuple):
    """For each occurrence of an entry, its document and the entry's number."""

    documents: Array
    entries: Array


class Matcher:
    """Finds a dictionary's entries.

    An entry is one token, or a run of tokens if the tokeniser splits it, as with 不 好吃.

    Where entries overlap, the leftmost and then the longest counts, so 不好吃 is not also 好吃.
    """

    def __init__(self, dictionary: Dictionary, tokeniser: Tokeniser, words: bytes) -> None:
        """`words` is the model's vocabulary, one a line."""
        self.categories = list(dictionary)
        self._joint = "" if tokeniser.rules.lang == "zh" else "_"
        typed = list(dict.fromkeys(word for words in dictionary.values() for word in words))
        if len(longest := max(typed, key=len)) > _LONGEST_ENTRY:
            raise W2VError(
                f"The dictionary has an entry of over {_LONGEST_ENTRY} characters "
                f"({printable(longest[:12])}…). Give each word its own row."
            )
        self.numbers: dict[str, int] = {}
        """The entry that each token, or joined run of tokens, stands for."""
        self.openings: set[str] = set()
        """The ways in which a run can start."""
        self._split: set[str] = set()
        self.entries: list[str] = []
        """As first typed. Spellings of one word, such as 質量 and 质量, are one entry."""
        numbers = self._enter(typed, tokeniser, words)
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

    def runs(self, tokens: list[str], starts: Array, clauses: Array) -> Iterator[Run]:
        """The matches of several tokens in a clause. `starts` are where the `openings` are."""
        numbers, openings, joint, done = self.numbers, self.openings, self._joint, 0
        ends = clauses.searchsorted(clauses[starts], "right")
        for start, last in zip(starts.tolist(), ends.tolist(), strict=True):
            if start < done:
                continue
            run, end, entry = tokens[start], start + 1, None
            while run in openings and end < last:
                run, end = run + joint + tokens[end], end + 1
                if run in self._split:
                    entry, done = numbers[run], end
            if entry is not None:
                yield start, done, entry

    def _enter(self, typed: list[str], tokeniser: Tokeniser, words: bytes) -> dict[str, int]:
        """The number of each typed word that the tokens can hold."""
        rules, vocabulary = tokeniser.rules, rows_by_word(words)
        cut = tokeniser.tokens_of_documents([word.replace("_", " ") for word in typed])
        numbers = {}
        for word, spelt, parts in zip(typed, rules.tokens_for(typed), cut, strict=True):
            is_token = spelt in vocabulary or spelt in rules.user_words
            # Without its context, a Korean lemma may be read as some other word.
            is_reread = is_token and rules.lang == "ko" and "_" not in spelt
            parts = parts if _is_whole(parts, spelt, rules) and not is_reread else []
            forms = [self._joint.join(parts)] if parts else []
            if is_token:
                forms.append(spelt)
            if not forms:
                continue
            numbers[word] = self.numbers.get(forms[0], len(self.entries))
            if numbers[word] == len(self.entries):
                self.entries.append(word)
            self.numbers.update(dict.fromkeys(forms, numbers[word]))
            if len(parts) > 1:
                self._split.add(forms[0])
                self.openings.update(forms[0][:end] for end in range(1, len(forms[0])))
        return numbers


def _is_whole(parts: list[str], spelt: str, rules: Rules) -> bool:
    """Whether a word's tokens hold all of it. What is left of `味*` would match too much."""
    if rules.lang != "zh":  # Such words change when they are cut: 먹었다 is 먹다, king's is king.
        return (spelt[:1] + spelt[-1:]).isalnum() or "_".join(parts) == spelt
    return len("".join(parts).translate(_JOINTS)) >= len(spelt.translate(_JOINTS))
