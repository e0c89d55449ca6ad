"""From a word as someone typed it to the model's row, or to the reason that there is none."""

import re
import unicodedata
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from w2v_cli.base.arrays import word_hashes
from w2v_cli.base.errors import W2VError
from w2v_cli.vectors.expressions import HYPHENS, SIGNS, split_at_signs
from w2v_cli.vectors.matrix import Floats, Matrix, unit
from w2v_cli.vectors.model_file import ModelFile
from w2v_cli.vectors.word_table import WordTable

if TYPE_CHECKING:
    from w2v_cli.text.corpus_rules import CorpusRules

Reason = Literal["stopword", "rare", "split", "unseen", "absent"]

_SUGGESTIONS = 5
_WORDS_WORTH_RESPELLING = 20
_CANDIDATES_PER_PIECE = 100
_LONGEST_WORD_TO_RESPELL = 50
_HYPHENATED = re.compile(rf"\w[{HYPHENS}]\w")
# Letters and digits, and single marks that join them. Any other symbol has a meaning of its own.
_COMPOSABLE = re.compile(r"[^\W_]+(?:[-_·'][^\W_]+)*")


class Absence(NamedTuple):
    """Why a word has no row. `absent` is for a model that does not know its corpus's words."""

    word: str
    reason: Reason
    occurrences: int
    parts: list[str]
    suggestions: list[str]
    notes_lost: bool = False

    def __str__(self) -> str:
        times = "once" if self.occurrences == 1 else f"{self.occurrences:,} times"
        cut = "splits it into" if len(self.parts) > 1 else "cuts it down to"
        cause = {
            "stopword": ": it is a stopword. Segment with --no-stopwords to keep it.",
            "rare": f": it is too rare, seen only {times}. A lower --min-count would keep it.",
            "split": f": the segmenter {cut} {' + '.join(self.parts)}. "
            "List it in a --user-dict to keep it whole.",
            "unseen": ": it was never seen in the corpus.",
            "absent": ".",
        }[self.reason]
        if self.reason == "absent" and self.notes_lost:
            cause += " To learn why, name the model's own work folder with --dir."
        if _HYPHENATED.search(self.word):
            cause += " Its hyphen was not read as a minus, which takes spaces."
        near = f" Near spellings: {', '.join(self.suggestions)}." if self.suggestions else ""
        return f"{self.word or 'The empty word'} is not in the model{cause}{near}"


class Composition(NamedTuple):
    """A stand-in for a missing (out-of-vocabulary) word. With no `parts`, it is from characters."""

    vector: Floats
    parts: tuple[str, ...] = ()


class UnknownWord(W2VError, KeyError):
    """Seeks near spellings only when it is shown, since that takes longer than a query."""

    def __init__(self, bare: Absence, lexicon: "Lexicon") -> None:
        super().__init__(bare.word)
        self._bare, self._lexicon = bare, lexicon

    @cached_property
    def absence(self) -> Absence:
        return self._lexicon.with_suggestions(self._bare)

    def __str__(self) -> str:
        return str(self.absence)

    def nth_message(self, earlier: int) -> str:
        """The message for a word after `earlier` others. Nobody reads a long list's spellings."""
        return str(self if earlier < _WORDS_WORTH_RESPELLING else self._bare)


class Lexicon:
    def __init__(self, file: ModelFile, matrix: Matrix) -> None:
        self.words = WordTable(file.words)
        self._file, self._matrix = file, matrix

    def row(self, word: str) -> int | None:
        """The word's row: as typed first, then as the corpus would have spelled it."""
        if not isinstance(word, str):
            raise W2VError(
                f"A word is a string, not {word!r:.40}. Put a number or an id in quotes. "
                "For a row by its number, use model.vectors[row]."
            )
        if (row := self.words.row(word)) is not None:
            return row
        rows = map(self.words.row, self.spellings(word)[1:])
        return next((row for row in rows if row is not None), None)

    def spellings(self, word: str) -> list[str]:
        """The word, then the forms that the corpus may have for it, likeliest first.

        They keep its symbols, or `.NET` would find net, and `united - states` united_states.
        """
        symbols = _count_symbols(word)
        forms = (form for form in self._rules.spellings(word) if _count_symbols(form) >= symbols)
        return list(dict.fromkeys([word, *forms]))

    def absence(self, word: str) -> Absence:
        normal = self._normal(word)
        occurrences = self._occurrences(self.spellings(word))
        parts: list[str] = []
        reason: Reason
        if occurrences:
            reason = "rare"
        elif self._rules.is_stopword(normal):
            reason = "stopword"
        elif len(found := self._rules.parts(normal)) > 1 or self._loses_symbols(normal, found):
            reason, parts = "split", found
        else:
            reason = "unseen" if self._file.knows_rare_words else "absent"
        notes_lost = self._file.rare is None and self._file.recipe.stage == "train"
        return Absence(word, reason, occurrences, parts, [], notes_lost)

    def with_suggestions(self, absence: Absence) -> Absence:
        return absence._replace(suggestions=self._near_spellings(self._normal(absence.word)))

    def composed(self, word: str) -> Composition | None:
        """A vector from the known words in `word`, or failing that from its characters.

        A fastText model always uses its n-grams, and so gives the vector that fastText would.
        """
        ngrams = self._file.ngrams
        if self._file.features is None and ngrams is None:
            return None
        normal = self._normal(word)
        if self._rules.is_stopword(normal) or len(split_at_signs(normal, self._knows)) > 1:
            return None
        if ngrams:
            vector = ngrams.vector_for(normal if self._is_segmented else word) if word else None
            return None if vector is None else Composition(vector)
        if not _COMPOSABLE.fullmatch(normal):
            return None
        if from_words := self._from_words(normal):
            return from_words
        vector = self._from_characters(normal)
        return None if vector is None else Composition(vector)

    def _from_words(self, word: str) -> Composition | None:
        """The mean direction of the word's parts, if one is a known word of several characters.

        None if one is a number: the 20 of 歼-20 is a label, and would bring in 30 and 15.
        """
        parts = tuple(
            part
            for token in self._rules.parts(word.replace("_", " "))
            for part in ([token] if self._knows(token) else token.split("-"))
            if not self._rules.is_stopword(part)
        )
        rows = [self.words.row(part) for part in parts]
        known = {part: row for part, row in zip(parts, rows, strict=True) if row is not None}
        if len(parts) < 2 or any(map(str.isdigit, parts)) or all(len(part) == 1 for part in known):
            return None
        self._matrix.check_rows(list(known.values()))
        vectors = list(self._matrix.rows(list(known.values())))
        for part in parts:
            if part not in known:
                if (vector := self._from_characters(part)) is None:
                    return None
                vectors.append(vector)
        return Composition(unit(np.array(vectors)).mean(axis=0), parts)

    def _from_characters(self, word: str) -> Floats | None:
        """The mean of the word's features, if most are known: nonsense has a few by chance."""
        from w2v_cli.base.subwords import features_of

        parts = features_of(word)
        rows = [row for row in map(self._features.row, parts) if row is not None]
        if self._file.features is None or 2 * len(rows) <= len(parts):
            return None
        mean: Floats = self._file.features.vectors[rows].mean(axis=0, dtype=np.float32)
        return mean if np.isfinite(mean).all() else None

    def _knows(self, word: str) -> bool:
        return self.row(word) is not None

    def _loses_symbols(self, word: str, parts: list[str]) -> bool:
        """Whether our segmenter made the corpus, and would have left only `net` of `.net`."""
        loses = bool(parts) and _count_symbols(parts[0]) < _count_symbols(word)
        return loses and self._is_segmented

    @property
    def _is_segmented(self) -> bool:
        return self._file.recipe.find("segment") is not None

    @cached_property
    def _rules(self) -> "CorpusRules":
        from w2v_cli.text.corpus_rules import CorpusRules

        return CorpusRules.from_recipe(self._file.recipe)

    @cached_property
    def _features(self) -> WordTable:
        return WordTable(self._file.features.names if self._file.features else b"")

    def _normal(self, word: str) -> str:
        """The likeliest other spelling, short of one that joins the word's parts into a phrase."""
        forms = (form for form in self.spellings(word)[1:] if form.count("_") == word.count("_"))
        return next(forms, word)

    def _occurrences(self, spellings: list[str]) -> int:
        if rare := self._file.rare:
            for key in word_hashes(word.encode(errors="replace") for word in spellings):
                at = rare.hashes.searchsorted(key)
                if at < len(rare.hashes) and rare.hashes[at] == key:
                    return int(rare.counts[at])
        return 0

    def _near_spellings(self, word: str) -> list[str]:
        from difflib import SequenceMatcher

        if len(word) > _LONGEST_WORD_TO_RESPELL:
            return []
        # One slip leaves the word's first or last half intact.
        half = max(1, len(word) // 2)
        candidates = dict.fromkeys(
            candidate
            for piece in (word, word[:-1], word[1:], word[:half], word[-half:])
            if piece
            for candidate in self.words.containing(piece, _CANDIDATES_PER_PIECE)
            if candidate.isprintable()
        )
        matcher = SequenceMatcher(b=word)
        # One wrong character is half of a Chinese word, but letters match by chance.
        least = 0.7 if word.isascii() else 0.5
        likeness = {}
        for candidate in candidates:
            matcher.set_seq1(candidate)
            if matcher.quick_ratio() >= least and matcher.ratio() >= least:
                likeness[candidate] = matcher.ratio()
        return sorted(likeness, key=likeness.__getitem__, reverse=True)[:_SUGGESTIONS]


def _count_symbols(word: str) -> int:
    """Its signs, and the symbols at its ends. The full stop of `U.S.` or `Mr.` is not one."""
    word = unicodedata.normalize("NFKC", word).strip().removesuffix(".")
    symbols = "".join(mark for mark in set(word) if unicodedata.category(mark)[0] in "PS")
    inside = word.strip(symbols)
    return len(word) - len(inside) + sum(map(inside.count, SIGNS))
