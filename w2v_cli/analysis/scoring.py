"""Scores documents by a dictionary's categories, and along an axis."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from w2v_cli.analysis.axes import Axis, Sides, read_axis
from w2v_cli.analysis.bags import Bagger, Bags
from w2v_cli.analysis.dictionaries import AnyDictionary, files_of, read_dictionary
from w2v_cli.analysis.embedding import Embedder
from w2v_cli.analysis.matching import Matcher
from w2v_cli.analysis.row_results import free_heading, recipe_of, report_empty, write_rows
from w2v_cli.analysis.settings import ScoreSettings
from w2v_cli.base.arrays import Array
from w2v_cli.base.errors import W2VError
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.report import listed, log, printable
from w2v_cli.base.table_writer import check_table_output, is_workbook
from w2v_cli.corpus.columns import Row
from w2v_cli.corpus.rows import Documents, open_documents
from w2v_cli.corpus.settings import RowSettings
from w2v_cli.vectors.matrix import unit
from w2v_cli.vectors.model import Model

Scored = tuple[list[Row], Array]
"""Some rows' cells, and their scores with a column for each measure."""


class _Tally(NamedTuple):
    """What is kept of a block's bags until the entries' weights are known."""

    tokens: Array
    """NaN for a document with no known word."""
    documents: Array
    entries: Array
    along_axis: Array


def score(
    model: Model,
    source: Any,
    output: Path | None,
    dictionary: AnyDictionary | None,
    poles: Sides | None,
    settings: ScoreSettings,
    reading: RowSettings,
    cores: int,
) -> dict[str, Array] | Recipe:
    """The scores of each row of `source`: by column, or as a table in `output`, with its recipe."""
    if dictionary is None and poles is None:
        raise W2VError('There is nothing to score by. Give --dict FILE, or --axis "好 / 差".')
    inputs = [model.path, *files_of(dictionary)]
    if output:
        check_table_output(output, inputs)
    words = None if dictionary is None else read_dictionary(dictionary, reading.encoding)
    axis = None if poles is None else read_axis(model, poles)
    columns = list(words or ())
    if axis:
        columns.append(free_heading("axis", columns))
    if settings.top and not axis and len(columns) > 1:
        raise W2VError("--top ranks by one score. Give --axis, or a dictionary of one category.")
    scorer = _Scorer(model, Bagger(model.file, words, reading.raw), axis, settings)
    typed = bool(output and is_workbook(output))
    with open_documents(source, reading, scorer.bagger.lang, cores, typed) as documents:
        blocks = scorer.scored(documents, cores)
        if settings.top:
            blocks = _best(blocks, settings.top, len(columns))
            columns.insert(0, free_heading("row", columns))
        if output is None:
            values = np.concatenate([np.empty((0, len(columns))), *(part for _, part in blocks)])
            results = dict(zip(columns, values.T.copy(), strict=True))
            if settings.top:
                results[columns[0]] = values[:, 0].astype(np.intp) - 1
            return results
        used = {"dictionary": words, "axis": axis and axis._asdict()} | asdict(settings)
        recipe = recipe_of("score", model, documents, reading, **used)
        write_rows(output, documents, columns, blocks, recipe, inputs)
    return recipe


class _Scorer:
    def __init__(
        self, model: Model, bagger: Bagger, axis: Axis | None, settings: ScoreSettings
    ) -> None:
        self.bagger, self._weighting = bagger, settings.weighting
        self._measure: Callable[[Bags], Array] | None = None
        if axis and axis.negative:
            self._measure = _Leaning(model.meanings, axis, not settings.no_negation)
        elif axis:
            self._measure = _Likeness(model.meanings, axis.positive)
        self._rows = self._empty = 0
        entries = len(bagger.matcher.entries) if bagger.matcher else 0
        self._document_counts = np.zeros(entries, np.int64)

    def scored(self, documents: Documents, cores: int) -> Iterator[Scored]:
        bagged = self.bagger.each(documents.blocks("score"), cores)
        tallies: Iterator[tuple[list[Row], _Tally]] = (
            (cells, self._tally(bags)) for cells, bags in bagged
        )
        if self._weighting == "tfidf" and self.bagger.matcher:
            tallies = _after_all(tallies, documents)
        for cells, tally in tallies:
            yield cells, np.column_stack([*self._by_category(tally), tally.along_axis])
        report_empty("score", self._rows, self._empty, "their scores are empty")
        if matcher := self.bagger.matcher:
            _report_unmatched(matcher, self._document_counts)

    def _tally(self, bags: Bags) -> _Tally:
        documents, entries = bags.matches or (np.empty(0, np.int32),) * 2
        is_known = bags.sizes > 0
        is_known[documents] = True
        self._rows += len(is_known)
        self._empty += int((~is_known).sum())
        pairs = np.unique(entries.astype(np.int64) * len(is_known) + documents)
        np.add.at(self._document_counts, pairs // len(is_known), 1)
        along = self._measure(bags)[:, None] if self._measure else np.empty((len(is_known), 0))
        return _Tally(np.where(is_known, bags.tokens, np.nan), documents, entries, along)

    def _by_category(self, tally: _Tally) -> Iterator[Array]:
        if not self.bagger.matcher:
            return
        weights = np.ones(len(tally.entries))
        if self._weighting == "tfidf":
            weights = np.log((self._rows - self._empty) / self._document_counts[tally.entries])
        divisors = np.sign(tally.tokens) if self._weighting == "count" else tally.tokens
        for is_member in self.bagger.matcher.membership.T:
            its_weights = weights * is_member[tally.entries]
            yield np.bincount(tally.documents, its_weights, len(divisors)) / divisors


class _Likeness:
    """The cosine of a document's vector with that of a phrase."""

    def __init__(self, model: Model, words: list[str]) -> None:
        self._embedder = Embedder(model)
        rows = np.array([model.row(word) for word in words])
        self._direction = unit(self._embedder.sums(rows, np.array([len(rows)]))[0])

    def __call__(self, bags: Bags) -> Array:
        sizes = bags.sizes
        vectors = unit(self._embedder.sums(bags.rows, sizes))
        return np.where(sizes > 0, np.einsum("ij,j", vectors, self._direction), np.nan)


class _Leaning:
    """The mean cosine of a document's clauses with an axis, as if it had one more at 0.

    So 好吃 counts as much as a long aside, and three kind remarks for more than one.

    A negated word is mirrored along the axis first: 不好吃 lies opposite 好吃. That changes its
    clause's sum along the axis, and in no other direction.
    """

    def __init__(self, model: Model, axis: Axis, negation: bool) -> None:
        self._embedder, self._direction = Embedder(model), axis.direction(model)
        self._negation, self._matrix = negation, model.matrix

    def __call__(self, bags: Bags) -> Array:
        firsts = np.diff(bags.clauses, prepend=-1) > 0
        clauses = np.cumsum(firsts) - 1  # Numbered without those that have no known word.
        sums = self._embedder.sums(bags.rows, np.bincount(clauses))
        along = np.einsum("ij,j", sums, self._direction).astype(np.float64)
        across = np.maximum(np.einsum("ij,ij->i", sums, sums) - along**2, 0)
        if self._negation:
            rows = bags.rows[bags.is_negated]
            cosines = np.einsum("ij,j", self._matrix.unit_rows(rows), self._direction)
            shares = cosines * self._embedder.weights[rows]
            along -= 2 * np.bincount(clauses[bags.is_negated], shares, len(along))
        lengths = np.sqrt(along**2 + across)
        documents, size = bags.documents[bags.clauses[firsts]], len(bags.tokens)
        totals = np.bincount(documents, along / np.where(lengths > 0, lengths, 1), size)
        counts = np.bincount(documents, minlength=size)
        return np.where(counts > 0, totals / (counts + 1), np.nan)


def _after_all(
    tallies: Iterable[tuple[list[Row], _Tally]], documents: Documents
) -> Iterator[tuple[list[Row], _Tally]]:
    """The same, once all have been made. They wait on disk, and the cells are read again."""
    with tempfile.TemporaryFile(prefix="w2v-") as spool:
        for _, tally in tallies:
            for array in tally:
                np.save(spool, array)
        spool.seek(0)
        for block in documents.blocks("weigh"):
            yield block.cells, _Tally(*(np.load(spool) for _ in _Tally._fields))


def _best(blocks: Iterable[Scored], top: int, width: int) -> Iterator[Scored]:
    """The rows whose last score is highest, with their numbers before their scores."""
    kept: list[Row] = []
    best, rows = np.empty((0, 1 + width)), 0
    for cells, values in blocks:
        numbers = np.arange(len(cells)) + rows + 1
        rows += len(cells)
        kept, best = kept + cells, np.concatenate([best, np.column_stack([numbers, values])])
        order = np.argsort(-best[:, -1], kind="stable")[:top]
        order = order[~np.isnan(best[order, -1])]
        kept, best = [kept[at] for at in order.tolist()], best[order]
    yield kept, best


def _report_unmatched(matcher: Matcher, document_counts: Array) -> None:
    for category, is_member in zip(matcher.categories, matcher.membership.T, strict=True):
        unseen = [matcher.entries[at] for at in np.flatnonzero(is_member & (document_counts == 0))]
        if unseen:
            share = f"{len(unseen):,} of the {np.count_nonzero(is_member):,} words of {category}"
            log.warning(printable(f"{share} never occur as words of the text: {listed(unseen)}."))
