"""`compare`: the words that differ between two or more models, in meaning or in frequency."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, count, pairwise
from typing import Literal, NamedTuple, get_args

import numpy as np

from w2v_cli.analysis.frequency_change import Usage, frequency_scores, usage_of
from w2v_cli.analysis.meaning_change import meaning_tests
from w2v_cli.base.arrays import Array
from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import log, printable
from w2v_cli.base.settings import check_positive
from w2v_cli.base.significance import q_values, t_tail
from w2v_cli.vectors.intervals import recurrences_of
from w2v_cli.vectors.model import Model, Neighbour

Kind = Literal["meaning", "new", "vanished", "frequency"]
KINDS: tuple[Kind, ...] = get_args(Kind)
FALSE_DISCOVERY_RATE = 0.05
USUAL_MIN_COUNT = 20

_FEWEST_WORDS_BY_DEFAULT = 200
_NEIGHBOURS_IN_A_LIST, _NEIGHBOURS_OF_ONE_WORD = 5, 10
_MOST_MODELS_IN_EVERY_PAIR = 20
# A word that a model lacks, but is not this much rarer there, has only slipped under the cut.
_RATIO_TO_BE_NEW = 10
# Dispersions are estimates too, mostly from a hundred documents or passages, or more.
_FREQUENCY_FREEDOM = 100


@dataclass(frozen=True)
class WordInModel:
    """A word in one model. A model that lacks it has no neighbours, but may know its count."""

    name: str
    count: int | None
    per_million: float | None
    neighbours: list[Neighbour]
    recurrence: list[int] | None
    replicates: int


@dataclass(frozen=True)
class Change:
    """One word's difference between the two models where that is clearest."""

    word: str
    kind: Kind
    score: float | None
    """Standard deviations beyond noise, or where that is unknown, beyond equally rare words."""
    changed: bool | None
    """None where the noise is unknown, or the word is too rare to test."""
    p: float | None
    """For a word that was chosen before the list was seen."""
    q: float | None
    """The lowest false discovery rate at which it would count as changed."""
    distance: float | None
    """For meaning: 1 - cosine, after alignment."""
    sides: tuple[WordInModel, ...]
    between: tuple[int, int]
    """The places of those two models among `sides`."""

    @property
    def counts(self) -> tuple[int | None, ...]:
        return tuple(side.count for side in self.sides)

    @property
    def neighbours(self) -> tuple[list[Neighbour], ...]:
        return tuple(side.neighbours for side in self.sides)

    @property
    def verdict(self) -> str:
        subject = "Meaning" if self.kind == "meaning" else "Frequency"
        if self.score is None:
            return f"{subject}: too rare to test."
        first, second = (printable(self.sides[place].name) for place in self.between)
        figures = f"score {self.score:.1f} from {first} to {second}"
        if self.changed is None:
            return f"{subject}: the noise is unknown ({figures})."
        said = "changed" if self.changed else "not shown to have changed"
        return f"{subject}: {said} ({figures}; p = {self.p:.2g}, q = {self.q:.2g})."


class Tally(NamedTuple):
    compared: int
    changed: int | None


def compare(
    *models: Model,
    word: str | None = None,
    kind: Kind | Literal["all"] = "meaning",
    topn: int = 20,
    neighbours: int | None = None,
    min_count: int | None = None,
) -> list[Change]:
    """The `topn` words that differ most in this `kind` of way, or else the one `word`."""
    comparison, kinds = Comparison(list(models), min_count), kinds_in(kind)
    if word is None:
        return comparison.top(kinds, topn, neighbours)
    return comparison.follow(word, kinds, neighbours)


def kinds_in(kind: str) -> tuple[Kind, ...]:
    if kind not in (*KINDS, "all"):
        raise W2VError(f"--kind must be one of {', '.join(KINDS)}, all, not {kind}.")
    return tuple(each for each in KINDS if kind in (each, "all"))


class _Findings:
    """For each word, the test of the pair in which it scores highest. NaN is unknown."""

    def __init__(self, words: int) -> None:
        self.scores = np.full(words, -np.inf)
        self.distances = np.full(words, np.nan)
        self.pairs = np.tile([0, 1], (words, 1))
        self.kinds = np.zeros(words, np.intp)
        self.tests = np.zeros(words, np.intp)
        self._p_in_pair = np.full(words, np.nan)

    def add(self, pair: tuple[int, int], words: Array, scores: Array, p: Array | None) -> Array:
        """Returns which of the words score higher in this pair than in any before."""
        higher = scores > self.scores[words]
        self.scores[words[higher]], self.pairs[words[higher]] = scores[higher], pair
        self.tests[words] += 1
        self._p_in_pair[words[higher]] = np.nan if p is None else p[higher]
        return np.asarray(higher)

    @cached_property
    def p(self) -> Array:
        """Each word's best p-value, times the number of pairs that were tried (Bonferroni)."""
        return np.asarray(np.minimum(self._p_in_pair * self.tests, 1))

    @cached_property
    def q(self) -> Array:
        q, tested = self.p.copy(), ~np.isnan(self.p)
        q[tested] = q_values(self.p[tested])
        return q


class Comparison:
    """The differences among some models.

    Meaning and frequency are each worked out once, when first asked for.
    """

    def __init__(self, models: list[Model], min_count: int | None = None) -> None:
        check_positive("--min-count", min_count)
        if len(models) < 2:
            raise W2VError("It takes two or more models to compare. Name another.")
        for model in models:
            model.matrix.check_rows(slice(None))
            if min_count is not None and model.counts is None:
                raise W2VError(f"{model.path} has no counts, so --min-count cannot be used.")
        self.models, self._given_min_count = models, min_count
        self._knows_noise = all(model.file.replicates for model in models)
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        own = [np.fromiter(map(self._numbers.__getitem__, one.words), np.intp) for one in models]
        self._words = list(self._numbers)
        self._rows = np.full((len(models), len(self._words)), -1)
        for rows, numbers in zip(self._rows, own, strict=True):
            rows[numbers] = np.arange(len(numbers))
        self._usages = [usage_of(*one, self._words) for one in zip(models, self._rows, strict=True)]

    def top(self, kinds: tuple[Kind, ...], topn: int, neighbours: int | None) -> list[Change]:
        """The `topn` of each kind: those that have changed, and then the highest scores."""
        check_positive("--topn", topn)
        neighbours = _NEIGHBOURS_IN_A_LIST if neighbours is None else neighbours
        changes = []
        for kind in kinds:
            findings, words = self._of_kind(kind)
            order = np.lexsort([-findings.scores[words], findings.q[words] > FALSE_DISCOVERY_RATE])
            changes += self._changes(findings, words[order[:topn]], kind, neighbours)
        if not self._knows_noise:
            log.warning(
                "The noise is unknown, so no word is called changed: two runs on one text have "
                "a top twenty too. Train every model with --replicates 5 to measure it."
            )
        return changes

    def tally(self, kind: Kind) -> Tally:
        findings, words = self._of_kind(kind)
        changed = int(np.count_nonzero(findings.q[words] <= FALSE_DISCOVERY_RATE))
        return Tally(len(words), changed if self._knows_noise else None)

    def follow(self, word: str, kinds: tuple[Kind, ...], neighbours: int | None) -> list[Change]:
        """What there is to say of the word's meaning, and of its frequency, among these kinds."""
        # The model that has the word tells how the corpus spells it.
        holder = next((model for model in self.models if word in model), None)
        if holder is None:
            raise W2VError(f"None of the models has {word}. {self.models[0].why_missing(word)}")
        words = np.array([self._numbers[holder.entry(word).word]])
        neighbours = _NEIGHBOURS_OF_ONE_WORD if neighbours is None else neighbours
        changes = []
        if "meaning" in kinds:
            changes += self._changes(self._meaning, words, "meaning", neighbours)
        if kinds != ("meaning",) and all(self._usages):
            own_kind = KINDS[self._frequency.kinds[words[0]]]
            changes += self._changes(self._frequency, words, own_kind, neighbours)
        return changes

    @cached_property
    def min_count(self) -> int:
        """The least count to be compared. The default is lower where few words would be left."""
        counted = [usage.least for usage in self._usages if usage]
        if self._given_min_count or not counted:
            return self._given_min_count or 1
        in_two = np.sort(counted, axis=0)[-2:].min(axis=0)
        commonest = np.sort(in_two)[-_FEWEST_WORDS_BY_DEFAULT:]
        return int(np.clip(commonest[0], 1, USUAL_MIN_COUNT))

    @cached_property
    def _pairs(self) -> list[tuple[int, int]]:
        """Every pair, unless there are very many: then each model with the first and the next."""
        places = range(len(self.models))
        if len(places) <= _MOST_MODELS_IN_EVERY_PAIR:
            return list(combinations(places, 2))
        return sorted({*pairwise(places), *((0, place) for place in places[1:])})

    def _of_kind(self, kind: Kind) -> tuple[_Findings, Array]:
        findings = self._meaning if kind == "meaning" else self._frequency
        of_kind = (findings.tests > 0) & (findings.kinds == KINDS.index(kind))
        return findings, np.flatnonzero(of_kind)

    @cached_property
    def _meaning(self) -> _Findings:
        findings = _Findings(len(self._words))
        usable = self._rows >= 0
        for has, model, rows in zip(usable, self.models, self._rows, strict=True):
            has &= model.matrix.norms[rows] > 0
            if model.counts is not None:
                has &= model.counts[rows] >= self.min_count
        shared = {pair: np.flatnonzero(usable[pair[0]] & usable[pair[1]]) for pair in self._pairs}
        self._check_overlap({pair: len(words) for pair, words in shared.items()})
        for (a, b), words in shared.items():
            if len(words) >= 3:
                rows = np.stack([self._rows[a, words], self._rows[b, words]])
                tests = meaning_tests(self.models[a], self.models[b], rows, self._knows_noise)
                higher = findings.add((a, b), words, tests.scores, tests.p_values)
                findings.distances[words[higher]] = tests.distances[higher]
        return findings

    def _check_overlap(self, shared: dict[tuple[int, int], int]) -> None:
        def sharing(pair: tuple[int, int]) -> str:
            often = f" that occur {self.min_count:,} times" if self._given_min_count else ""
            first, second = (self.models[place].path for place in pair)
            return f"{first} and {second} share {shared[pair]} words{often}"

        fewest, most = min(shared, key=shared.__getitem__), max(shared, key=shared.__getitem__)
        if shared[most] < 3:
            remedy = "Lower --min-count, or compare" if self._given_min_count else "Compare"
            raise W2VError(
                f"{sharing(most)}, too few to align them. "
                f"{remedy} models of one language, segmented in the same way."
            )
        dim = max(self.models[place].dim for place in fewest)
        if shared[fewest] < 2 * dim:
            log.warning("%s, few for %d dimensions: the fit hides change.", sharing(fewest), dim)

    @cached_property
    def _frequency(self) -> _Findings:
        findings = _Findings(len(self._words))
        findings.kinds[:] = KINDS.index("frequency")
        usages = [usage for usage in self._usages if usage]
        for a, b in self._pairs if len(usages) == len(self.models) else ():
            words = np.flatnonzero(np.maximum(usages[a].least, usages[b].least) >= self.min_count)
            scores = abs(frequency_scores(usages[a], usages[b], words))
            p_values = 2 * t_tail(scores, _FREQUENCY_FREEDOM) if self._knows_noise else None
            higher = findings.add((a, b), words, scores, p_values)
            findings.kinds[words[higher]] = self._kinds(usages, a, b, words[higher])
        return findings

    def _kinds(self, usages: list[Usage], a: int, b: int, words: Array) -> Array:
        """The number in `KINDS` for each word.

        A new word is in no model up to `a`, and a vanished one in none from `b` on.
        """
        lacked = self._rows[:, words] < 0
        before, after = (usages[place].least[words] / usages[place].tokens for place in (a, b))
        is_kind = {
            "new": lacked[: a + 1].all(axis=0) & (after >= _RATIO_TO_BE_NEW * before),
            "vanished": lacked[b:].all(axis=0) & (before >= _RATIO_TO_BE_NEW * after),
        }
        numbers = [KINDS.index(kind) for kind in is_kind]
        return np.select(list(is_kind.values()), numbers, KINDS.index("frequency"))

    def _changes(self, findings: _Findings, words: Array, kind: Kind, near: int) -> list[Change]:
        check_positive("--neighbours", near)
        sides = [self._sides(place, words, near) for place in range(len(self.models))]
        changes = []
        for word, *own in zip(words.tolist(), *sides, strict=True):
            q, (first, second) = _known(findings.q[word]), findings.pairs[word].tolist()
            change = Change(
                word=self._words[word],
                kind=kind,
                score=_known(findings.scores[word]),
                changed=None if q is None else q <= FALSE_DISCOVERY_RATE,
                p=_known(findings.p[word]),
                q=q,
                distance=_known(findings.distances[word]),
                sides=tuple(own),
                between=(first, second),
            )
            changes.append(change)
        return changes

    def _sides(self, place: int, words: Array, topn: int) -> list[WordInModel]:
        model, usage, rows = self.models[place], self._usages[place], self._rows[place, words]
        held = words[(rows >= 0) & (model.matrix.norms[rows] > 0)].tolist()
        queries = [self._words[word] for word in held]
        least = None
        if model.counts is not None:  # Enough words stay to fill the list.
            least = min(self.min_count, int(model.counts[: topn + 1][-1]))
        found = model.most_similar_batch(queries, topn=topn, min_count=least)
        recurrences = recurrences_of(model, queries, found, least)
        near = dict(zip(held, zip(found, recurrences, strict=True), strict=True))
        # 2023 for groups/2023.w2v, unless another is called so too.
        is_distinct = [each.path.stem for each in self.models].count(model.path.stem) == 1
        name = model.path.stem if is_distinct else str(model.path)
        sides = []
        for word in words.tolist():
            uses = usage.count(word) if usage else None
            rate = 1e6 * uses / usage.tokens if usage and uses is not None else None
            sides.append(
                WordInModel(name, uses, rate, *near.get(word, ([], None)), len(model.replicates))
            )
        return sides


def _known(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
