"""Texts to bags of words: the model's rows, which of them are negated, and a dictionary's matches.

This is the part of `score` and `embed` that runs on every core.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, compress, count, pairwise, repeat
from typing import NamedTuple

import numpy as np

from w2v_cli.analysis.dictionaries import Dictionary
from w2v_cli.analysis.matching import Matcher, Matches
from w2v_cli.base.arrays import Array
from w2v_cli.base.parallel import ordered_map
from w2v_cli.corpus.columns import Row
from w2v_cli.corpus.rows import RowBlock
from w2v_cli.text.corpus_rules import ModelTokeniser
from w2v_cli.vectors.model_file import ModelFile
from w2v_cli.vectors.word_table import rows_by_word

_NEGATES_NEXT = """不 没 没有 不是 不太 不够 不会 不能 不算 不怎么 不再 并不 并非 从不
    绝不 毫不 毫无 没什么 无 未 别
    not no never cannot without hardly don't doesn't didn't isn't wasn't aren't weren't
    won't wouldn't can't couldn't 안 못""".split()  # noqa: SIM905
_NEGATES_PREVIOUS = ("않다", "못하다")
# A negation reaches across these, as in 不是很好.
_DEGREES = """很 太 挺 够 算 是 会 有 怎么 那么 这么 特别 非常 十分 什么 任何
    very too so that really quite even any a an the be""".split()  # noqa: SIM905


class Bags(NamedTuple):
    """The tokens of some documents that the model knows, end to end."""

    rows: Array
    is_negated: Array
    clauses: Array
    """The clause of each of `rows`."""
    documents: Array
    """The document of each clause."""
    tokens: Array
    """How many tokens each document has in all, before phrases are joined."""
    matches: Matches | None

    @property
    def sizes(self) -> Array:
        """How many of `rows` each document has."""
        return np.bincount(self.documents[self.clauses], minlength=len(self.tokens))


class _Ids(NamedTuple):
    ids: Array
    clauses: Array

    def where(self, kept: Array) -> "_Ids":
        return _Ids(self.ids[kept], self.clauses[kept])


class Bagger:
    """Cuts texts as a model's corpus was cut, into `Bags`.

    A token's id is its row in the model, or a higher one if only this class needs to know it.

    Any other token has the id -1, which is the last place of each table of flags.
    """

    def __init__(
        self, file: ModelFile, dictionary: Dictionary | None = None, raw: bool = False
    ) -> None:
        # A dictionary may list stopwords, and a user's stopwords may hold negations.
        negations = {*_NEGATES_NEXT, *_NEGATES_PREVIOUS}
        spares = bool if dictionary else negations.__contains__
        self._tokeniser = ModelTokeniser(file.recipe, file.words, raw, spares)
        self._words, self._size = file.words, len(file.vectors)
        self._unwanted = self._tokeniser.spared - negations
        self.lang = self._tokeniser.rules.lang
        cutter = self._tokeniser.without_phrases
        self.matcher = Matcher(dictionary, cutter, file.words) if dictionary else None

    def each(self, blocks: Iterable[RowBlock], cores: int) -> Iterator[tuple[list[Row], Bags]]:
        """Each block's cells and bags. Only the texts go to the workers."""
        waiting: deque[list[Row]] = deque()

        def texts() -> Iterator[list[str]]:
            for block in blocks:
                waiting.append(block.cells)
                yield block.texts

        for bags in ordered_map(self, texts(), cores):
            yield waiting.popleft(), bags

    def __call__(self, texts: list[str]) -> Bags:
        lines, counts = self._tokeniser.without_phrases.clauses_of(texts)
        documents = np.repeat(np.arange(len(texts), dtype=np.int32), counts)
        words, flags = lines.decode().split(), self._flags
        found = _Ids(self._encoded(words), _line_of_each_token(lines))
        is_counted, matches = ~flags["spared"][found.ids], None
        if self.matcher:
            entries = self._entries[found.ids]
            starts = np.flatnonzero(flags["opening"][found.ids])
            for start, end, entry in self.matcher.runs(words, starts, found.clauses):
                entries[start:end], entries[start] = -1, entry
            is_match = entries >= 0
            is_counted |= is_match
            matches = Matches(documents[found.clauses[is_match]], entries[is_match])
        tokens = np.bincount(documents[found.clauses[is_counted]], minlength=len(texts))
        is_wanted = ~flags["unwanted"][found.ids]
        found = found.where(is_wanted)
        if self._tokeniser.has_phrases:
            found = self._with_phrases(list(compress(words, is_wanted)), found.clauses, documents)
        is_known = (found.ids >= 0) & (found.ids < self._size) & ~flags["spared"][found.ids]
        rows, clauses = found.where(is_known)
        return Bags(rows, self._negated(found)[is_known], clauses, documents, tokens, matches)

    def _encoded(self, words: list[str]) -> Array:
        return np.fromiter(map(self._ids.get, words, repeat(-1)), np.int32, len(words))

    def _with_phrases(self, words: list[str], clauses: Array, documents: Array) -> _Ids:
        """The ids once the model's phrases are joined.

        As in the corpus, a phrase may cross a comma. It is in the clause where it ends.
        """
        bounds = [0, *np.cumsum(np.bincount(documents[clauses])).tolist()]
        lines = [words[start:end] for start, end in pairwise(bounds)]
        joined = list(chain.from_iterable(self._tokeniser.with_phrases(lines)))
        before, after = (np.cumsum([len(word) + 1 for word in run]) for run in (words, joined))
        return _Ids(self._encoded(joined), clauses[before.searchsorted(after)])

    def _negated(self, found: _Ids) -> Array:
        """Flags the word after a negation, with any adverbs of degree between the two."""
        (ids, clauses), flags = found, self._flags
        places = np.where(flags["degree"][ids], 0, np.arange(len(ids)))
        latest = np.maximum.accumulate(places)[:-1]
        is_negated = np.zeros(len(ids), bool)
        is_negated[1:] = flags["negates_next"][ids[latest]] & (clauses[latest] == clauses[1:])
        is_negated[:-1] |= flags["negates_previous"][ids[1:]] & (clauses[:-1] == clauses[1:])
        return is_negated

    @property
    def _watched(self) -> dict[str, Iterable[str]]:
        return {
            "spared": self._tokeniser.spared,
            "unwanted": self._unwanted,
            "entry": self.matcher.numbers if self.matcher else (),
            "opening": self.matcher.openings if self.matcher else (),
            "negates_next": _NEGATES_NEXT,
            "negates_previous": _NEGATES_PREVIOUS,
            "degree": _DEGREES,
        }

    @cached_property
    def _ids(self) -> dict[str, int]:
        ids = dict(rows_by_word(self._words))
        others = dict.fromkeys(w for w in chain(*self._watched.values()) if w not in ids)
        ids.update(zip(others, count(self._size)))
        return ids

    @cached_property
    def _flags(self) -> dict[str, Array]:
        size = max(self._ids.values()) + 2
        flags = {name: np.zeros(size, bool) for name in self._watched}
        for name, words in self._watched.items():
            flags[name][[self._ids[word] for word in words]] = True
        return flags

    @cached_property
    def _entries(self) -> Array:
        """The dictionary entry that each id is by itself, or -1."""
        entries = np.full(len(self._flags["entry"]), -1, np.int32)
        for word, number in self.matcher.numbers.items() if self.matcher else ():
            entries[self._ids[word]] = number
        return entries


def _line_of_each_token(lines: bytes) -> Array:
    codes = np.frombuffer(b" " + lines, np.uint8)
    is_line_end = codes == ord("\n")
    is_gap = is_line_end | (codes == ord(" "))
    starts = np.flatnonzero(is_gap[:-1] & ~is_gap[1:])
    return np.cumsum(is_line_end, dtype=np.int32)[starts]
