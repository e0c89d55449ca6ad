"""`axis`: where words lie on an axis, and whether two groups of them lie apart (WEAT)."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from w2v_cli.analysis.axes import Axis, Sides, known_sides, known_words, read_axis, words_in
from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import log, printable
from w2v_cli.base.settings import check_positive
from w2v_cli.vectors.matrix import unit
from w2v_cli.vectors.model import Model

MOST_PERMUTATIONS = 200_000
"""Enough to try every way of parting 20 words."""
_NUMBERS_AT_ONCE = 1 << 21
_SIGNIFICANT = 0.05
_ROUNDING = 1e-9

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class PlacedWord:
    """`score` is the cosine with the axis: above 0 towards its first pole."""

    word: str
    score: float
    count: int | None
    group: int | None = None
    """1 or 2, with `groups`."""
    interval: tuple[float, float] | None = None
    """90%, if the model has replicates."""


@dataclass(frozen=True)
class Weat:
    """The Word Embedding Association Test (Caliskan, Bryson and Narayanan 2017)."""

    effect_size: float
    p_value: float
    """One-sided: small if the first group is nearer the first pole than the second group is."""
    permutations: int
    exact: bool
    interval: tuple[float, float] | None = None
    """90%, of the effect size, if the model has replicates."""
    cautions: tuple[str, ...] = ()
    """What in the choice of words makes the result mislead."""

    def __str__(self) -> str:
        within = " (90% interval: {:.2f} to {:.2f})".format(*self.interval) if self.interval else ""
        return f"WEAT effect size {self.effect_size:.2f}{within}, one-sided p = {self.p_value:.2g}"


@dataclass(frozen=True)
class Placement:
    positive: list[str]
    negative: list[str]
    words: list[PlacedWord]
    """From the first pole to the second."""
    missing: list[str]
    weat: Weat | None = None


def axis(
    model: Model,
    poles: Sides,
    words: str | Iterable[str] = (),
    *,
    groups: Sides | None = None,
    topn: int = 10,
    min_count: int | None = None,
) -> Placement:
    """Place `words` between two poles, and test two `groups` of words against each other.

    With neither, it lists the `topn` words at each end, of those seen `min_count` times.
    """
    line = read_axis(model, poles)
    asked = words_in(words) if isinstance(words, str) else list(words)
    found, missing = known_words(model, asked, "the list") if asked else ([], [])
    placed: dict[str, int | None] = dict.fromkeys(found)
    weat = None
    if groups is not None:
        first, second, absent = known_sides(model, groups, "group")
        placed |= dict.fromkeys(first, 1) | dict.fromkeys(second, 2)
        weat, missing = _weat(model, line, first, second), missing + absent
    elif not asked:
        placed = dict.fromkeys(_extremes(model, line, topn, min_count))
    scores = _scores(model, line, list(placed)).tolist()
    bounds = model.interval(lambda replicate: _scores(replicate, line, list(placed)))
    intervals = np.clip(bounds, -1, 1).T.tolist() if bounds else [None] * len(placed)
    rows = [
        PlacedWord(word, score, model.count(word), group, interval and tuple(interval))
        for (word, group), score, interval in zip(placed.items(), scores, intervals, strict=True)
    ]
    rows.sort(key=lambda row: -row.score)
    missing = list(dict.fromkeys(line.missing + missing))
    return Placement(line.positive, line.negative, rows, missing, weat)


def _scores(model: Model, line: Axis, words: list[str]) -> Scores:
    meanings = model.meanings
    return (unit(meanings[words]) @ line.direction(meanings)).astype(np.float64).clip(-1, 1)


def _extremes(model: Model, line: Axis, topn: int, min_count: int | None) -> list[str]:
    check_positive("--topn", topn)
    direction, own = line.direction(model.meanings), line.positive + line.negative
    words = []
    for end in [direction, -direction] if line.negative else [direction]:
        nearest = model.meanings.most_similar(end, topn=topn + len(own), min_count=min_count)
        words += [word for word, _ in nearest if word not in own][:topn]
    if not words:
        raise W2VError("No word is left beside the poles' own. Lower --min-count, or name words.")
    return words


def _weat(model: Model, line: Axis, first: list[str], second: list[str]) -> Weat:
    """Tests the two groups against each other.

    WEAT scores a word by its mean cosine with one pole's words less that with the other's.

    That is its place on the axis times a constant, which neither result depends on.
    """
    words = first + second
    scores = _scores(model, line, words)
    if scores.std() < _ROUNDING:
        raise W2VError("All the groups' words lie at one place on the axis. Choose others.")
    p_value, permutations, exact = permutation_test(scores, len(first))
    cautions = [
        f"{word} is in a group and in a pole, which inflates the effect. Keep it in only one."
        for word in words
        if word in line.positive + line.negative
    ]
    if 1 / permutations >= _SIGNIFICANT:
        cautions.append(f"With so few words, p cannot fall below {1 / permutations:.2g}. Add more.")
    for caution in cautions:
        log.warning("%s", printable(caution))
    bounds = model.interval(lambda other: effect_size(_scores(other, line, words), len(first)))
    most = len(words) / math.sqrt(len(first) * len(second))  # Two for groups of one size.
    interval = bounds and (max(bounds.low, -most), min(bounds.high, most))
    return Weat(
        effect_size(scores, len(first)), p_value, permutations, exact, interval, tuple(cautions)
    )


def effect_size(scores: Scores, size: int) -> float:
    """The mean of the first `size` less that of the rest, in standard deviations of them all."""
    return float((scores[:size].mean() - scores[size:].mean()) / max(scores.std(), _ROUNDING))


def permutation_test(scores: Scores, size: int) -> tuple[float, int, bool]:
    """The share of the ways to pick `size` scores whose sum is at least that of the first `size`.

    Also how many ways were tried, and whether that is all. The observed way is among them.
    """
    if 2 * size > len(scores):  # The same test, with less to add up.
        return permutation_test(-scores[::-1], len(scores) - size)
    observed = scores[:size].sum() - _ROUNDING
    ways = math.comb(len(scores), size)
    if ways <= MOST_PERMUTATIONS:
        reached = sum(sum(picked) >= observed for picked in combinations(scores.tolist(), size))
        return float(reached / ways), ways, True
    random, reached = np.random.default_rng(0), 1
    step = max(1, _NUMBERS_AT_ONCE // len(scores))
    for done in range(1, MOST_PERMUTATIONS, step):
        copies = np.tile(scores, (min(step, MOST_PERMUTATIONS - done), 1))
        reached += np.count_nonzero(random.permuted(copies, axis=1)[:, :size].sum(1) >= observed)
    return float(reached / MOST_PERMUTATIONS), MOST_PERMUTATIONS, False
