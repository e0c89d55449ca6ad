"""How far each word has moved between two models, and how far it would have by chance.

A word's movement is set against that of equally rare words in the same pair of models. Some words
land somewhere new in every run, so the same is done in pairs that differ by noise alone:

    movement = the word's usual movement + luck, with variances u and l over all words

With k such pairs, their mean m gives the estimate w·m of the usual movement, for w = u / (u + l/k).
What is left, movement - w·m, then has the variance l · (1 + w/k) if nothing has changed. Both u and
l are pooled over thousands of words, which is why two pairs are enough.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from w2v_cli.base.arrays import Array, slices
from w2v_cli.base.significance import t_tail
from w2v_cli.vectors.alignment import ANCHORS, centre_of, rotation_onto
from w2v_cli.vectors.groups import grouping_of
from w2v_cli.vectors.matrix import Floats, unit
from w2v_cli.vectors.model import Model

_LANDMARKS = 5_000
_LANDMARK_GROUPS = 20
_WORDS_AT_ONCE = 512
_FEWEST_IN_A_BAND = 100
_MAD_TO_DEVIATION = 1.4826
# Added before logarithms are taken, so that rounding error does not stand out between two copies.
_SMALL_DISTANCE, _SMALL_DRIFT = 0.002, 0.02
_LEAST_SPREAD, _LEAST_LUCK = 0.01, 0.05
_MOST_NOISE_PAIRS = 10
_FREEDOM = 5, 30


class MeaningTests(NamedTuple):
    scores: Array
    distances: Array
    p_values: Array | None


class _Run(NamedTuple):
    """The compared words in one run of training."""

    vectors: Array
    rows: Array
    counts: Array
    """Zero for a word that the run lacks."""
    width: int
    """Without a mark of frequency, whose change would pass for one of meaning."""

    def directions(self, places: Array) -> Floats:
        return unit(self.vectors[self.rows[places], : self.width])


def meaning_tests(first: Model, second: Model, rows: Array, with_noise: bool) -> MeaningTests:
    """Tests each shared word for a change of meaning.

    `rows` has each model's rows for the words. For `with_noise`, both need replicates.
    """
    models = first, second
    # Other tools' vectors have no counts, but also put frequent words first. Zipf's law stands in.
    has_counts = first.counts is not None and second.counts is not None
    runs = []
    for model, own in zip(models, rows, strict=True):
        counts = np.asarray(model.counts)[own] if has_counts else 1 / (own + 1)
        runs.append(_Run(model.file.vectors, own, counts, model.file.meaning_dim))
    movements, distances = _movements(*runs)
    if not with_noise:
        return MeaningTests(movements, distances, None)
    noise = np.array([_movements(*pair)[0] for pair in _noise_pairs(models, runs)])
    scores, freedom = _against_noise(movements, noise)
    # The scores have the variance 1, and t has more.
    return MeaningTests(scores, distances, t_tail(scores / (1 - 2 / freedom) ** 0.5, freedom))


def _noise_pairs(models: tuple[Model, Model], runs: list[_Run]) -> Iterator[list[_Run]]:
    """Pairs of runs that differ by noise alone.

    For two groups of one corpus, their shuffles. Otherwise, two halves of either's text.

    The halves make a stricter test, since they never differ in just the way that the models do.
    """
    stored = [model.file.replicates for model in models if model.file.replicates]
    groupings = {grouping_of(model.recipe) for model in models}
    places = {model.recipe.counts.get("group") for model in models}
    shuffled = []
    for own, run in zip(stored, runs, strict=True):
        if own.shuffled_vectors is not None and own.shuffled_counts is not None:
            each = zip(own.shuffled_vectors[:_MOST_NOISE_PAIRS], own.shuffled_counts, strict=False)
            shuffled.append(
                [run._replace(vectors=v, counts=counts[run.rows]) for v, counts in each]
            )
    if len(groupings) == 1 and len(places) == len(shuffled) == 2:
        yield from map(list, zip(*shuffled, strict=True))
        return
    for own, run in zip(stored, runs, strict=True):
        halves = own.vectors[:_MOST_NOISE_PAIRS]
        for pair in zip(halves[::2], halves[1::2], strict=False):
            yield [run._replace(vectors=half) for half in pair]


def _against_noise(movements: Array, noise: Array) -> tuple[Array, float]:
    """Scores with the variance 1, and the degrees of freedom of a t with tails as heavy as luck's.

    `noise` has a row for each pair, with NaN where that lacks the word.
    """
    seen = np.isfinite(noise)
    pairs, complete = seen.sum(axis=0), noise[:, seen.all(axis=0)]
    if complete.shape[1] < 2:
        return np.zeros(len(movements)), _FREEDOM[0]
    differences = np.diff(complete, axis=0) / np.sqrt(2)
    luck = max(np.mean(differences**2), _LEAST_LUCK)
    usual = max(complete.mean(axis=0).var() - luck / len(noise), 0)
    weights = usual / (pairs * usual + luck)  # w/k, which holds for k = 0 too.
    sums, divisors = np.nansum(noise, axis=0), np.maximum(pairs, 1)
    # A few words are far more restless than u allows for, so m is lowered by one error at most.
    estimates = np.maximum(weights * sums, sums / divisors - np.sqrt(luck / divisors))
    scores = (movements - estimates) / np.sqrt(luck * (1 + weights))
    excess_kurtosis = np.mean(differences**4) / luck**2 - 3
    return scores, float(np.clip(4 + 6 / max(excess_kurtosis, 0.01), *_FREEDOM))


def _movements(first: _Run, second: _Run) -> tuple[Array, Array]:
    """How far each word has moved.

    In standard deviations among equally rare words, and as the distance after alignment.

    Half of a movement is distance, and half is drift from the word's neighbours. Distance alone
    favours words with no firm place, such as conjunctions. Those have no close neighbours to lose.
    """
    movements, distances = np.full((2, len(first.rows)), np.nan)
    held = np.flatnonzero((first.counts > 0) & (second.counts > 0))
    if len(held) < 3:
        return movements, distances
    # The noise of a difference is the sum of each side's, which goes with 1 / count.
    order = held[np.argsort(1 / first.counts[held] + 1 / second.counts[held], kind="stable")]
    distances[order], drifts = _distances_and_drifts(first, second, order)
    logs = np.log(distances[order] + _SMALL_DISTANCE), np.log(drifts + _SMALL_DRIFT)
    movements[order] = np.mean(list(map(_against_equally_rare, logs)), axis=0)
    return movements, distances


def _distances_and_drifts(first: _Run, second: _Run, order: Array) -> tuple[Floats, Floats]:
    """Both measures of change for the words at these places, which are commonest first."""
    runs = first, second
    anchors = [run.directions(order[:ANCHORS]) for run in runs]
    rotation, centres = rotation_onto(*anchors), list(map(centre_of, anchors))
    a, b = (unit(rows[:_LANDMARKS] - centre) for rows, centre in zip(anchors, centres, strict=True))
    distances, drifts = np.empty((2, len(order)), np.float32)
    for span in slices(len(order), _WORDS_AT_ONCE):
        before, after = (
            unit(run.directions(order[span]) - centre)
            for run, centre in zip(runs, centres, strict=True)
        )
        distances[span] = 1 - np.vecdot(before @ rotation, after)
        drifts[span] = _drifts(before @ a.T, after @ b.T)
    return distances.clip(0, 2), drifts.clip(min=0)


def _drifts(before: Floats, after: Floats) -> Floats:
    """How much cosine a word's nearest landmarks on one side lose on the other, both ways."""
    # The nearest of each group is found far faster than the nearest few of all.
    groups = min(_LANDMARK_GROUPS, before.shape[1])
    used = before.shape[1] // groups * groups
    before, after = (side[:, :used].reshape(len(side), groups, -1) for side in (before, after))
    losses = []
    for here, there in ((before, after), (after, before)):
        nearest = here.argmax(axis=2, keepdims=True)
        own, other = (np.take_along_axis(side, nearest, axis=2) for side in (here, there))
        losses.append((own - other).mean(axis=(1, 2)))
    drifts: Floats = np.mean(losses, axis=0)
    return drifts


def _against_equally_rare(values: Array) -> Array:
    """Robust z-scores within bands of frequency, since rare words differ by chance alone."""
    edges = [0]
    while edges[-1] < len(values):
        end = edges[-1] + max(_FEWEST_IN_A_BAND, edges[-1] // 10)
        edges.append(end if end + _FEWEST_IN_A_BAND <= len(values) else len(values))
    bands = np.split(values, edges[1:-1])
    medians = [np.median(band) for band in bands]
    spreads = [np.median(abs(band - median)) for band, median in zip(bands, medians, strict=True)]
    places, middles = np.arange(len(values)), np.convolve(edges, [0.5, 0.5], "valid")
    spread = np.maximum(_MAD_TO_DEVIATION * np.interp(places, middles, spreads), _LEAST_SPREAD)
    scores: Array = (values - np.interp(places, middles, medians)) / spread
    return scores
