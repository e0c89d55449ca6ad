"""A model, open for queries."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, get_args, overload

import numpy as np
from numpy.typing import NDArray

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import CAN_REPLACE_MAPPED_FILES, AnyPath
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.report import log, printable
from w2v_cli.base.settings import check_positive
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.vectors.expressions import (
    DEFAULT_METHOD,
    AnalogyMethod,
    Terms,
    guessed_reading,
    signed_words,
)
from w2v_cli.vectors.intervals import Interval, interval_of, recurrences_of
from w2v_cli.vectors.lexicon import Absence, Lexicon, UnknownWord
from w2v_cli.vectors.matrix import Floats, Matrix, unit
from w2v_cli.vectors.model_file import ModelFile, read_model, row_norms, whole_model, write_model
from w2v_cli.vectors.search import Ranking, analogy_scores, best_of, nearest
from w2v_cli.vectors.senses import in_context

if TYPE_CHECKING:
    from w2v_cli.analysis.embedding import EmbeddingMatrix, TextEmbedder
    from w2v_cli.text.corpus_rules import ModelTokeniser


class Neighbour(NamedTuple):
    word: str
    score: float


class Entry(NamedTuple):
    """A word as the model spells it. With no row, its vector is composed.

    It is composed from the words in `parts`, or from its characters if there are none.
    """

    word: str
    vector: Floats
    row: int | None
    parts: tuple[str, ...] = ()

    @property
    def composed(self) -> bool:
        return self.row is None

    @property
    def source(self) -> str:
        """What a composed vector is made of, in words for the user."""
        return f"the words {' + '.join(self.parts)}" if self.parts else "its characters"


class Query(NamedTuple):
    """A direction to search in, and the words that made it, which are left out of the answer."""

    direction: Floats
    entries: list[Entry]
    read_as: str | None = None
    """The expression in full, where its signs had to be guessed."""


def load(
    path: AnyPath,
    member: str | None = None,
    dir: AnyPath | None = None,
    *,
    mmap: bool = CAN_REPLACE_MAPPED_FILES,
) -> "Model":
    """Open a `.w2v` file. `member` picks `skipgram` or `cbow` from an ensemble.

    `dir` is the work folder that holds its notes, if that is neither near it nor the usual one.
    Without `mmap`, which is the default on Windows, the file is read into memory and let go.
    """
    folder = None if dir is None else WorkFolder(Path(dir))
    file = read_model(Path(path), check_matrices=False, folder=folder, mapped=mmap)
    return Model(file, Path(path), member, folder)


class Model:
    """Word vectors. Words are looked up as typed first, then normalised as the corpus was."""

    def __init__(
        self,
        file: ModelFile,
        path: Path,
        member: str | None = None,
        folder: WorkFolder | None = None,
    ) -> None:
        self.path, self.member, self.folder = path, member, folder
        self.file = file if member is None else _only_member(file, member, path)
        vectors, norms = self.file.vectors, self.file.norms
        norms = row_norms(vectors) if norms is None else norms
        self.matrix = Matrix(vectors, norms, self.file.scales, path)
        self._lexicon = Lexicon(self.file, self.matrix)
        self._composed_so_far = itertools.count()

    def __repr__(self) -> str:
        return f"<Model {self.path.name}: {len(self):,} words, {self.dim} dimensions>"

    def __len__(self) -> int:
        return len(self.matrix)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        """False for a word whose vector could only be composed."""
        return isinstance(word, str) and self.row(word) is not None

    def __getitem__(self, words: str | Iterable[str]) -> Floats:
        """A word's vector, or a matrix with a row for each of several words."""
        if isinstance(words, str):
            return self.entry(words).vector
        vectors = [self.entry(word).vector for word in _several(words)]
        return np.array(vectors, np.float32).reshape(-1, self.dim)

    @property
    def dim(self) -> int:
        return int(self.file.vectors.shape[1])

    @property
    def recipe(self) -> Recipe:
        return self.file.recipe

    @property
    def words(self) -> list[str]:
        """The vocabulary, in the order of the rows, which puts frequent words first."""
        return self._lexicon.words.all

    @cached_property
    def vectors(self) -> Floats:
        """One row a word, not at unit length. Read-only."""
        return self.matrix.rows(slice(None))

    @property
    def counts(self) -> NDArray[np.int64] | None:
        """Each word's corpus count. Imported vectors have none."""
        return self.file.counts

    def row(self, word: str) -> int | None:
        return self._lexicon.row(word)

    def count(self, word: str) -> int | None:
        row = None if self.counts is None else self.row(word)
        return None if row is None or self.counts is None else int(self.counts[row])

    def words_seen(self, min_count: int | None) -> int:
        """How many words occur at least `min_count` times. They are the first rows."""
        check_positive("--min-count", min_count)
        if min_count is None:
            return len(self)
        if self.counts is None:
            raise W2VError(f"{self.path} has no counts, so --min-count cannot be used.")
        if not (words := int(np.count_nonzero(self.counts >= min_count))):
            raise W2VError(
                f"No word occurs {min_count:,} times; the commonest occurs {self.counts[0]:,} "
                "times. Lower --min-count."
            )
        return words

    def why_missing(self, word: str) -> Absence | None:
        return None if word in self else self._unknown(word).absence

    def suggest(self, prefix: str, limit: int = 10) -> list[str]:
        """The most frequent words that start with `prefix`, after the word itself."""
        row = self.row(prefix)
        found = [] if row is None else [self._lexicon.words[row]]
        for spelling in self._lexicon.spellings(prefix):
            found += self._lexicon.words.starting_with(spelling, limit)
        return list(dict.fromkeys(found))[:limit]

    @overload
    def tokenize(self, texts: str) -> list[str]: ...
    @overload
    def tokenize(self, texts: Iterable[Any], column: str | None = None) -> list[list[str]]: ...
    def tokenize(
        self, texts: str | Iterable[Any], column: str | None = None
    ) -> list[str] | list[list[str]]:
        """A list of tokens for each text, cut as the corpus was. For a string, its one list.

        Tokens outside the vocabulary stay. `column` picks the text of a DataFrame or of dicts.
        """
        if isinstance(texts, str):
            return self._tokeniser([texts])[0]
        return self._tokeniser(texts, () if column is None else (column,))

    @cached_property
    def _tokeniser(self) -> "ModelTokeniser":
        from w2v_cli.text.corpus_rules import ModelTokeniser

        return ModelTokeniser(self.recipe, self.file.words)

    def embed(self, texts: str | Iterable[Any], column: str | None = None) -> Floats:
        """A unit vector for each text, from its words weighted by rarity. For a string, its one.

        A text with no known word gets zeros. `column` is as in `tokenize`.
        """
        from w2v_cli.base.parallel import Cores
        from w2v_cli.corpus.settings import RowSettings

        if isinstance(texts, str):
            return self._embedder([texts], RowSettings(), 1).reshape(-1)
        settings = RowSettings(column=() if column is None else (column,))
        return self._embedder(texts, settings, Cores().cores)

    def embedding_matrix(self, vocabulary: Iterable[str] | Mapping[str, int]) -> "EmbeddingMatrix":
        """`vectors` for a list of words or a dict of their ids, and a mask of the `missing`."""
        from w2v_cli.analysis.embedding import embedding_matrix

        return embedding_matrix(self, vocabulary)

    @cached_property
    def _embedder(self) -> "TextEmbedder":
        from w2v_cli.analysis.embedding import TextEmbedder

        return TextEmbedder(self)

    def entry(self, word: str) -> Entry:
        """The word and its vector.

        Warns if that is composed, and raises `UnknownWord` if it cannot be.
        """
        if (entry := self.find(word)) is None:
            raise self._unknown(word)
        if entry.composed:
            why = self._unknown(word).nth_message(next(self._composed_so_far))
            log.warning("%s\nUsing a vector composed from %s.", printable(why), entry.source)
        return entry

    def find(self, word: str) -> Entry | None:
        """`entry`, with no warning, and None in place of the error."""
        if (row := self.row(word)) is not None:
            self.matrix.check_rows([row])
            return Entry(self._lexicon.words[row], self.matrix.rows([row])[0], row)
        composed = self._lexicon.composed(word)
        return Entry(word, composed.vector, None, composed.parts) if composed else None

    def query(
        self,
        positive: str | Iterable[str],
        negative: str | Iterable[str] = (),
        *,
        context: str | None = None,
    ) -> Query:
        """The sum of unit vectors. A string may be an expression: `"王子 - 男 + 女"`.

        With a sentence as `context`, it turns toward the sense that the word has there.
        """
        (added, read_as), (taken, _) = self._terms(positive), self._terms(negative)
        terms = added + [(-sign, word) for sign, word in taken]
        if not terms:
            raise W2VError("The query is empty. Give at least one word.")
        entries = [self.entry(word) for _, word in terms]
        total = np.array([sign for sign, _ in terms], np.float32) @ _directions(entries)
        if total @ total < 1e-12:
            raise W2VError("The query's words cancel out, so nothing is near it. Leave one out.")
        query = Query(total / np.sqrt(total @ total), entries, read_as)
        return query if context is None else in_context(self, query, context)

    def word_queries(self, texts: Iterable[Any]) -> dict[str, Query]:
        """`query`, at a tenth of the cost, for those of `texts` that are words just as typed."""
        words = self._lexicon.words
        found = {text: words.row(text) for text in texts if isinstance(text, str)}
        rows = {
            word: row for word, row in found.items() if row is not None and self.matrix.norms[row]
        }
        places = np.array(list(rows.values()), np.intp)
        self.matrix.check_rows(places)
        entries = map(Entry, rows, self.matrix.rows(places), rows.values())
        pairs = zip(self.matrix.unit_rows(places), entries, strict=True)
        return {entry.word: Query(direction, [entry]) for direction, entry in pairs}

    def vector(self, word: str, *, context: str | None = None) -> Floats:
        """`model[word]`, or with a sentence as `context` the word as that sentence uses it."""
        entry = self.entry(word)
        if context is None:
            return entry.vector
        query = in_context(self, Query(_directions([entry])[0], [entry]), context)
        return query.direction * np.float32(np.linalg.norm(entry.vector))

    def most_similar(
        self,
        positive: str | Iterable[str] | Floats = (),
        negative: str | Iterable[str] = (),
        *,
        topn: int = 10,
        min_count: int | None = None,
        context: str | None = None,
    ) -> list[Neighbour]:
        """The nearest words by cosine to a word, an expression, several words' sum, or a vector.

        Words rarer than `min_count` are left out of the answer, but may be asked about.
        """
        if isinstance(positive, np.ndarray) and positive.dtype.kind in "fi":
            query = self._towards(positive, negative, context)
        else:
            query = self.query(positive, negative, context=context)
        return self.most_similar_batch([query], topn=topn, min_count=min_count)[0]

    def most_similar_batch(
        self, queries: Iterable[str | Query], *, topn: int = 10, min_count: int | None = None
    ) -> list[list[Neighbour]]:
        """`most_similar` for each query, in one pass over the vectors."""
        check_positive("--topn", topn)
        known = self.word_queries(queries := list(_several(queries)))
        ready = [known.get(query, query) if isinstance(query, str) else query for query in queries]
        asked = [query if isinstance(query, Query) else self.query(query) for query in ready]
        if not asked:
            return []
        own_rows = [self._rows_of(query.entries) for query in asked]
        count = topn + max(map(len, own_rows))
        candidates = self.matrix.first(self.words_seen(min_count))
        ranking = nearest(candidates, np.stack([query.direction for query in asked]), count)
        return self._neighbours(ranking, own_rows, topn)

    def analogy(
        self,
        a: str,
        b: str,
        c: str,
        *,
        topn: int = 10,
        method: AnalogyMethod = DEFAULT_METHOD,
        min_count: int | None = None,
    ) -> list[Neighbour]:
        """a - b + c, with the three left out of the answer."""
        if method not in get_args(AnalogyMethod):
            raise W2VError(f"--method must be add or mul, not {method}.")
        if method == "add":
            return self.most_similar([a, c], [b], topn=topn, min_count=min_count)
        check_positive("--topn", topn)
        entries = [self.entry(word) for word in (a, b, c)]
        candidates = self.matrix.first(self.words_seen(min_count))
        scores = analogy_scores(method, *candidates.cosines(_directions(entries)))
        own = self._rows_of(entries)
        return self._neighbours(best_of(scores[None], topn + len(own)), [own], topn)[0]

    def similarity(self, a: str, b: str) -> float:
        """The cosine, from -1 to 1. It is 0 for a zero vector."""
        return float(np.clip(unit(self.entry(a).vector) @ unit(self.entry(b).vector), -1, 1))

    @cached_property
    def meanings(self) -> "Model":
        """The vectors without their mark of frequency, which would pass for a bias on an axis.

        It is for measuring with words that this model has found, and spells none of its own.
        """
        file, width = self.file, self.file.meaning_dim
        if width == self.dim:
            return self
        # From the stored lengths, which then still check the rows.
        norms = np.sqrt(self.matrix.norms**2 - file.vectors[:, width].astype(np.float32) ** 2)
        bare = ModelFile(file.words, file.vectors[:, :width], Recipe("meanings"), file.counts)
        return Model(replace(bare, scales=file.scales, norms=norms), self.path)

    @cached_property
    def replicates(self) -> list["Model"]:
        """With --replicates, the same words as trained on random halves of the documents."""
        stored, file = self.file.replicates, self.file
        return [
            Model(ModelFile(file.words, vectors, file.recipe, file.counts, norms=norms), self.path)
            for vectors, norms in (zip(stored.vectors, stored.norms, strict=True) if stored else ())
        ]

    def interval(self, measure: Callable[["Model"], Any]) -> Interval | None:
        """A 90% interval for a number, or an array, that `measure` takes from a model's cosines.

        None without replicates, or if it needs a vector that is composed from characters.
        """
        return interval_of(self, measure)

    def similarity_interval(self, a: str, b: str) -> Interval | None:
        found = self.interval(lambda model: model.similarity(a, b))
        return found and Interval(max(found.low, -1.0), min(found.high, 1.0))

    def recurrence(
        self, query: str, neighbours: Sequence[Neighbour], min_count: int | None = None
    ) -> list[int] | None:
        """For each of the `neighbours` from `most_similar`, how many replicates give it too."""
        return recurrences_of(self, [query], [neighbours], min_count)[0]

    def odd_one_out(self, words: Sequence[str]) -> str:
        return self.by_oddness(words)[0].word

    def by_oddness(self, words: Sequence[str]) -> list[Neighbour]:
        """Each word with its cosine to the mean of them all, the lowest first."""
        if isinstance(words, str) or len(set(words)) < 3:
            raise W2VError("It takes at least three different words to find the odd one out.")
        directions = _directions([self.entry(word) for word in words])
        scores = (directions @ unit(directions.sum(axis=0))).tolist()
        return sorted(map(Neighbour, words, scores), key=lambda item: item.score)

    def save(self, path: AnyPath) -> None:
        self.file.verify()
        with whole_model(Path(path), folder=self.folder) as draft:
            write_model(draft, self.file, self.folder)

    def _towards(self, vector: Floats, negative: str | Iterable[str], context: str | None) -> Query:
        if (
            negative
            or context
            or vector.shape != (self.dim,)
            or not (np.isfinite(vector).all() & vector.any())
        ):
            raise W2VError(
                f"A query vector takes {self.dim} finite numbers, not all zero, "
                "and no `negative` or `context`."
            )
        return Query(unit(vector), [])

    def _unknown(self, word: str) -> UnknownWord:
        return UnknownWord(self._lexicon.absence(word), self._lexicon)

    def _terms(self, words: str | Iterable[str]) -> tuple[Terms, str | None]:
        """The terms, and their reading if it was a guess, which is also logged."""
        if not isinstance(words, str):
            return [(1, word) for word in _several(words)], None
        terms = signed_words(words, self.__contains__)
        if read_as := guessed_reading(words, terms):
            log.warning("Reading %s as %s.", printable(words), printable(read_as))
        return terms, read_as

    def _rows_of(self, entries: list[Entry]) -> set[int | None]:
        """The rows that a query was made from."""
        parts = [part for entry in entries for part in entry.parts]
        return {entry.row for entry in entries} | set(map(self.row, parts))

    def _neighbours(
        self, ranking: Ranking, own_rows: list[set[int | None]], topn: int
    ) -> list[list[Neighbour]]:
        rows, scores = ranking
        # Decoding every word costs as much as looking up one in twenty.
        words = self.words if 20 * rows.size > len(self) else self._lexicon.words
        answers = []
        for found, values, own in zip(rows.tolist(), scores.tolist(), own_rows, strict=True):
            pairs = [pair for pair in zip(found, values, strict=True) if pair[0] not in own]
            answers.append([Neighbour(words[row], score) for row, score in pairs[:topn]])
        self.matrix.check_rows(np.flatnonzero(np.bincount(rows.ravel())))
        return answers


def _several(items: Any) -> Iterable[Any]:
    """The items as an iterable.

    A string is one item, and so is a number, which is refused later.
    """
    return items if isinstance(items, Iterable) and not isinstance(items, str | bytes) else [items]


def _directions(entries: list[Entry]) -> Floats:
    for entry in entries:
        if not entry.vector.any():
            raise W2VError(f"{entry.word} has a zero vector, which is near nothing. Try another.")
    return unit(np.array([entry.vector for entry in entries]))


def _only_member(file: ModelFile, name: str, path: Path) -> ModelFile:
    if name not in file.members:
        held = f"only {' and '.join(file.members)}" if file.members else "no members"
        raise W2VError(f"{path} has {held}, so --member {name} cannot be used. Leave it out.")
    member = file.members[name]
    if member.vectors is None:
        return file
    file = replace(file, members={}, features=None, replicates=None)
    return replace(file, vectors=member.vectors, norms=member.norms)
