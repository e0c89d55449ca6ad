"""Which words are used differently in two models."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2v_cli.arrays import Array, spans
from w2v_cli.errors import W2VError
from w2v_cli.report import log
from w2v_cli.settings import check_positive
from w2v_cli.vectors.matrix import Floats, Matrix, unit
from w2v_cli.vectors.model import Model, Neighbour

_ANCHORS = 10_000
_STEADY_SHARE = 0.8
_LANDMARKS = 5_000
_LANDMARK_GROUPS = 20
_WORDS_AT_ONCE = 512
_FEWEST_IN_A_BAND = 100
_MAD_TO_DEVIATION = 1.4826
_LEAST_SPREAD = 0.01  # Or rounding error would stand out between two copies of one model.


@dataclass(frozen=True)
class Change:
    """`distance` is 1 - cosine after alignment. `score` is how many standard deviations more
    the word has moved than others as rare as it is.
    """

    word: str
    score: float
    distance: float
    counts: tuple[int | None, int | None]
    neighbours: tuple[list[Neighbour], list[Neighbour]]


def compare(first: Model, second: Model, *, topn: int = 20, neighbours: int = 5) -> list[Change]:
    """The shared words that moved most, once one model is rotated onto the other."""
    check_positive("--topn", topn)
    check_positive("--neighbours", neighbours)
    rows = _shared_rows(first, second)
    distances, drifts = _movements(first.matrix, second.matrix, rows)
    scores = (_against_equally_rare(distances) + _against_equally_rare(drifts)) / 2
    top = np.argsort(-scores, kind="stable")[:topn]
    words = [first.words[row] for row in rows[0, top]]
    near = [
        model.most_similar_batch([model.query([word]) for word in words], topn=neighbours)
        for model in (first, second)
    ]
    return [
        Change(
            word,
            float(scores[place]),
            float(distances[place]),
            (first.count(word), second.count(word)),
            (before, after),
        )
        for word, place, before, after in zip(words, top, *near, strict=True)
    ]


def _shared_rows(first: Model, second: Model) -> NDArray[np.intp]:
    """Both models' rows for each shared word, ordered by the count on its rarer side."""
    for model in (first, second):
        model.matrix.check_rows(slice(None))
    places = {word: row for row, word in enumerate(second.words)}
    pairs = [(row, places[word]) for row, word in enumerate(first.words) if word in places]
    rows = np.array(pairs, np.intp).reshape(-1, 2).T
    rows = rows[:, (first.matrix.norms[rows[0]] > 0) & (second.matrix.norms[rows[1]] > 0)]
    shared, dim = rows.shape[1], max(first.dim, second.dim)
    if shared < 3:
        raise W2VError(
            f"{first.path} and {second.path} share {shared} words, too few to align them. "
            "Compare models of one language, segmented in the same way."
        )
    if shared < 2 * dim:
        log.warning("%d shared words are few for %d dimensions: the fit hides change.", shared, dim)
    log.info("Comparing %s shared words.", f"{shared:,}")
    if first.counts is None or second.counts is None:
        rarity = rows.max(axis=0)  # Other tools also put frequent words first.
    else:
        rarity = -np.minimum(first.counts[rows[0]], second.counts[rows[1]])
    return rows[:, np.argsort(rarity, kind="stable")]


def _movements(first: Matrix, second: Matrix, rows: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """Each word's distance after alignment, and how far it has drifted from its neighbours.

    Distance alone favours words with no firm place, such as conjunctions, which land somewhere
    new in every run. Those have no close neighbours to lose.
    """
    sides = list(zip((first, second), rows, strict=True))
    # The direction that all of a model's words share says nothing about any one of them.
    centres = [matrix.unit_rows(own[:_ANCHORS]).mean(axis=0) for matrix, own in sides]

    def centred(span: slice) -> list[Floats]:
        pairs = zip(sides, centres, strict=True)
        return [unit(matrix.unit_rows(own[span]) - centre) for (matrix, own), centre in pairs]

    a, b = centred(slice(_ANCHORS))
    # Fitted twice, the second time without the words that moved, which pull the fit their way.
    agreement = np.vecdot(a @ _rotation(a, b), b)
    steady = agreement >= np.quantile(agreement, 1 - _STEADY_SHARE)
    rotation = _rotation(a[steady], b[steady])
    distances, drifts = np.empty((2, rows.shape[1]), np.float32)
    for span in spans(rows.shape[1], _WORDS_AT_ONCE):
        before, after = centred(span)
        distances[span] = 1 - np.vecdot(before @ rotation, after)
        drifts[span] = _drifts(before @ a[:_LANDMARKS].T, after @ b[:_LANDMARKS].T)
    return distances.clip(0, 2), drifts


def _drifts(before: Floats, after: Floats) -> Floats:
    """How much cosine a word's nearest landmarks on one side lose on the other; the larger way."""
    # The nearest of each group is found far faster than the nearest few of all.
    groups = min(_LANDMARK_GROUPS, before.shape[1])
    used = before.shape[1] // groups * groups
    before, after = (side[:, :used].reshape(len(side), groups, -1) for side in (before, after))
    losses = []
    for here, there in ((before, after), (after, before)):
        nearest = here.argmax(axis=2, keepdims=True)
        own, other = (np.take_along_axis(side, nearest, axis=2) for side in (here, there))
        losses.append((own - other).mean(axis=(1, 2)))
    drifts: Floats = np.max(losses, axis=0)
    return drifts


def _rotation(a: Floats, b: Floats) -> Array:
    """Orthogonal Procrustes: the rotation R that brings aR closest to b is UV, where a'b = USV."""
    u, _, v = np.linalg.svd(a.T @ b, full_matrices=False)
    rotation: Array = u @ v
    return rotation


def _against_equally_rare(distances: Floats) -> Array:
    """Robust z-scores within bands of frequency, since rare words differ by chance alone."""
    edges = [0]
    while edges[-1] < len(distances):
        end = edges[-1] + max(_FEWEST_IN_A_BAND, edges[-1] // 10)
        edges.append(end if end + _FEWEST_IN_A_BAND <= len(distances) else len(distances))
    bands = np.split(distances, edges[1:-1])
    medians = [np.median(band) for band in bands]
    spreads = [np.median(abs(band - median)) for band, median in zip(bands, medians, strict=True)]
    places, middles = np.arange(len(distances)), np.convolve(edges, [0.5, 0.5], "valid")
    spread = np.maximum(_MAD_TO_DEVIATION * np.interp(places, middles, spreads), _LEAST_SPREAD)
    scores: Array = (distances - np.interp(places, middles, medians)) / spread
    return scores
