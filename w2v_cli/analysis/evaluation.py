"""Scores on analogies, rated word pairs and groups of synonyms."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from w2v_cli.analysis.built_in import built_in_set
from w2v_cli.analysis.question_sets import (
    Analogies,
    QuestionSet,
    Synonyms,
    WordPairs,
    read_question_set,
)
from w2v_cli.base.arrays import Array, slices
from w2v_cli.base.files import Paths, as_paths
from w2v_cli.vectors.expressions import AnalogyMethod
from w2v_cli.vectors.matrix import Floats, Matrix
from w2v_cli.vectors.model import Model
from w2v_cli.vectors.search import analogy_scores, nearest

_METHODS: tuple[AnalogyMethod, ...] = get_args(AnalogyMethod)
_BLOCK_ROWS = 1024
_QUESTIONS_AT_ONCE = 64
_QUESTIONS_PER_PASS = 20_000
_NEIGHBOURS = 10
_COMMON_WORDS = 10_000

RowOf = Callable[[str], int | None]


@dataclass(frozen=True)
class Score:
    """The results on a test set, or on a section of one.

    Over the `covered` questions, whose words are all in the model. None if there are too few.

    `add` and `mul` are the shares of analogies that 3CosAdd and 3CosMul get right. `hit` is the
    share of words with a synonym among their ten neighbours, and `common_hit` is that share for
    the words of two or more characters among the model's 10,000 commonest.
    """

    name: str
    kind: Literal["analogies", "pairs", "synonyms"]
    total: int
    covered: int
    add: float | None = None
    mul: float | None = None
    spearman: float | None = None
    sections: list["Score"] = field(default_factory=list)
    hit: float | None = None
    common_hit: float | None = None

    @property
    def coverage(self) -> float:
        return self.covered / self.total


def evaluate(model: Model, files: Paths = (), encoding: str | None = None) -> list[Score]:
    """One score a file. With no file, the built-in set for the model's language."""
    sets = [read_question_set(path, encoding) for path in as_paths(files)]
    return score_sets(model, sets or [built_in_set(model)])


def score_sets(model: Model, sets: Iterable[QuestionSet]) -> list[Score]:
    model.matrix.check_rows(slice(None))
    row_of = cache(model.row)

    def score(questions: QuestionSet) -> Score:
        if isinstance(questions, Analogies):
            return _score_analogies(model.matrix, row_of, questions)
        if isinstance(questions, WordPairs):
            return _score_pairs(model.matrix, row_of, questions)
        return _score_synonyms(model.matrix, row_of, questions)

    return list(map(score, sets))


def neighbour_rows(matrix: Matrix, rows: NDArray[np.intp]) -> list[list[int]]:
    """The ten nearest other rows to each of `rows`."""
    found = []
    for part in slices(len(rows), _QUESTIONS_PER_PASS):
        found += nearest(matrix, matrix.unit_rows(rows[part]), _NEIGHBOURS + 1)[0].tolist()
    pairs = zip(rows.tolist(), found, strict=True)
    return [[row for row in near if row != own][:_NEIGHBOURS] for own, near in pairs]


def _score_synonyms(matrix: Matrix, row_of: RowOf, questions: Synonyms) -> Score:
    asked = [
        (word, row, wanted)
        for word, synonyms in questions.of_word.items()
        if (row := row_of(word)) is not None and (wanted := {*map(row_of, synonyms)} - {None, row})
    ]
    found = neighbour_rows(matrix, np.array([row for _, row, _ in asked], np.intp))
    hits, common_hits = [], []
    for (word, row, wanted), near in zip(asked, found, strict=True):
        hits.append(not wanted.isdisjoint(near))
        if row < _COMMON_WORDS and len(word) > 1:
            common_hits.append(hits[-1])
    hit, common_hit = (sum(each) / len(each) if each else None for each in (hits, common_hits))
    total = len(questions.of_word)
    return Score(questions.name, "synonyms", total, len(asked), hit=hit, common_hit=common_hit)


def _score_pairs(matrix: Matrix, row_of: RowOf, questions: WordPairs) -> Score:
    rows, covered = _rows_of([pair[:2] for pair in questions.pairs], row_of)
    ratings = _ranks(np.array([pair[2] for pair in questions.pairs])[covered])
    cosines = _ranks(_cosines(matrix, rows[covered, 0], rows[covered, 1]))
    spearman = None
    if len(ratings) > 1 and ratings.std() and cosines.std():
        spearman = float(np.corrcoef(ratings, cosines)[0, 1])
    return Score(questions.name, "pairs", len(rows), len(ratings), spearman=spearman)


def _ranks(values: Array) -> Array:
    """Each value's rank. Equal values share the mean of theirs."""
    _, places, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Array = (np.cumsum(sizes) - (sizes - 1) / 2)[places]
    return ranks


def _score_analogies(matrix: Matrix, row_of: RowOf, questions: Analogies) -> Score:
    rows, covered = _rows_of([q for part in questions.sections.values() for q in part], row_of)
    right = np.zeros((len(_METHODS), len(rows)), bool)
    asked = np.flatnonzero(covered)
    for part in slices(len(asked), _QUESTIONS_PER_PASS):
        right[:, asked[part]] = _answered(matrix, rows[asked[part]])

    def score(name: str, span: slice, sections: list[Score]) -> Score:
        known = int(covered[span].sum())
        add, mul = (int(hits[span].sum()) / known if known else None for hits in right)
        return Score(name, "analogies", len(covered[span]), known, add, mul, None, sections)

    sections, start = [], 0
    for name, section in questions.sections.items():
        sections.append(score(name, slice(start, start + len(section)), []))
        start += len(section)
    return score(questions.name, slice(None), sections if any(questions.sections) else [])


def _answered(matrix: Matrix, questions: NDArray[np.intp]) -> list[NDArray[np.bool_]]:
    """For each method, the questions whose expected word beats every other.

    The best word is never sought. A question is dropped once any word matches the expected one's
    score, and skips each block in which no word could. Questions share their words, so the
    cosines are worked out once a word and not once a question.
    """
    given = questions[:, [1, 0, 2]]  # "a b c d" asks for b - a + c.
    expected = questions[:, 3]
    words, word_of = np.unique(given, return_inverse=True)
    word_of = word_of.reshape(given.shape)
    directions = matrix.unit_rows(words)
    to_expected = [_cosines(matrix, column, expected) for column in given.T]
    targets = [analogy_scores(method, *to_expected) for method in _METHODS]
    standing = [(given != expected[:, None]).all(axis=1) for _ in _METHODS]
    for span in slices(len(matrix), _BLOCK_ROWS):
        needed = np.zeros(len(words), bool)
        needed[word_of[np.any(standing, axis=0)]] = True
        if not needed.any():
            break
        places = (np.cumsum(needed) - 1)[word_of]
        table = directions[needed] @ matrix.unit_rows(span).T
        highest, lowest = table.max(axis=1), table.min(axis=1)
        extremes = highest[places[:, 0]], lowest[places[:, 1]], highest[places[:, 2]]
        for method, target, alive in zip(_METHODS, targets, standing, strict=True):
            at_risk = np.flatnonzero(alive & (analogy_scores(method, *extremes) >= target))
            for part in slices(len(at_risk), _QUESTIONS_AT_ONCE):
                these = at_risk[part]
                scores = analogy_scores(method, *table[places[these].T])
                own = questions[these] - span.start
                lines, sides = np.nonzero((own >= 0) & (own < table.shape[1]))
                scores[lines, own[lines, sides]] = -np.inf
                alive[these] = scores.max(axis=1) < target[these]
    return standing


def _rows_of(
    questions: Iterable[Iterable[str]], row_of: RowOf
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Each question's rows, and whether it has them all."""
    rows = np.array(
        [[-1 if row is None else row for row in map(row_of, words)] for words in questions]
    )
    return rows, rows.min(axis=1) >= 0


def _cosines(matrix: Matrix, first: NDArray[np.intp], second: NDArray[np.intp]) -> Floats:
    cosines = np.empty(len(first), np.float32)
    for span in slices(len(first)):
        cosines[span] = np.vecdot(matrix.unit_rows(first[span]), matrix.unit_rows(second[span]))
    return cosines
