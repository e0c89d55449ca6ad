"""Which words go on a map, in which colours, and where. Plots and the page share it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v_cli.analysis.axes import known_words
from w2v_cli.base.errors import W2VError
from w2v_cli.vectors.expressions import signed_words
from w2v_cli.vectors.matrix import Floats, unit
from w2v_cli.vectors.model import Model, Neighbour, Query
from w2v_cli.views.theme import NO_GROUP

MOST_POINTS = 2000


class Point(NamedTuple):
    """`word` is the model's spelling, or an expression. A group's points share a colour."""

    word: str
    x: float
    y: float
    group: int
    asked: bool
    composed: bool


@dataclass(frozen=True)
class WordMap:
    points: list[Point]
    arrows: list[tuple[str, str]]
    variance_kept: float
    left_out: dict[str, str] = field(default_factory=dict)
    """Each word that could not be placed, with the reason."""
    categories: list[str] = field(default_factory=list)
    """With a dictionary, the name of each group. A word in no category is in `NO_GROUP`."""


class Anchor(NamedTuple):
    """A word that was asked for, and the neighbours that take its colour."""

    word: str
    query: Query
    group: int
    neighbours: Sequence[Neighbour] = ()


def anchor_for(model: Model, text: str, group: int) -> Anchor:
    query = model.query(text)
    return Anchor(query.entries[0].word if text in model else text, query, group)


def map_words(
    model: Model,
    words: Sequence[str],
    neighbours: int = 0,
    arrows: bool = False,
    min_count: int | None = None,
) -> WordMap:
    """A map of the words and their neighbours.

    With `arrows`, the words are pairs, and an arrow leads from the first to the second.
    """
    if arrows and len(words) % 2:
        raise W2VError(f"Arrows join pairs of words, and {words[-1]} has no partner. Add one.")
    _check_size(len(set(words)) * (1 + min(neighbours, len(model))))
    found: dict[str, Anchor] = {}
    left_out = {}
    for index, text in enumerate(words):
        group = index // 2 if arrows else len(found) if neighbours else 0
        if reason := _why_not(model, text):
            left_out[text] = reason
        else:
            found.setdefault(text, anchor_for(model, text, group))
    anchors = _with_neighbours(model, list(found.values()), neighbours, min_count)
    pairs = zip(words[::2], words[1::2], strict=True) if arrows else ()
    ends = [(found[a].word, found[b].word) for a, b in pairs if a in found and b in found]
    return replace(map_anchors(model, anchors, ends), left_out=left_out)


def map_analogy(
    model: Model,
    words: Sequence[str],
    answers: Sequence[Neighbour],
    neighbours: int = 0,
    min_count: int | None = None,
) -> WordMap:
    """For a - b + c: one arrow from b to a, and one from c to the best answer."""
    a, b, c = (anchor_for(model, *asked) for asked in zip(words, (0, 0, 1), strict=True))
    anchors, arrows = [b, a, c], [(b.word, a.word)]
    if answers:
        anchors.append(anchor_for(model, answers[0].word, 1)._replace(neighbours=answers[1:]))
        arrows.append((c.word, answers[0].word))
    return map_anchors(model, _with_neighbours(model, anchors, neighbours, min_count), arrows)


def map_anchors(
    model: Model, anchors: Sequence[Anchor], arrows: Iterable[tuple[str, str]] = ()
) -> WordMap:
    """A word appears once. A neighbour of several anchors takes the colour of the nearest."""
    points: dict[str, Point] = {}
    vectors = []
    for word, query, group, _ in anchors:
        if word not in points:
            composed = any(entry.composed for entry in query.entries)
            points[word] = Point(word, 0, 0, group, True, composed)
            vectors.append(query.direction)
    claims = [(near, anchor.group) for anchor in anchors for near in anchor.neighbours]
    for (word, _), group in sorted(claims, key=lambda claim: -claim[0].score):
        if word not in points:
            points[word] = Point(word, 0, 0, group, False, False)
            vectors.append(unit(model[word]))
    if not points:
        return WordMap([], [], 1.0)
    _check_size(len(points))
    places, kept = project(np.array(vectors))
    placed = [
        p._replace(x=x, y=y) for p, (x, y) in zip(points.values(), places.tolist(), strict=True)
    ]
    return WordMap(placed, [(a, b) for a, b in dict.fromkeys(arrows) if a != b], kept)


def dictionary_words(
    model: Model, categories: Mapping[str, list[str]], min_count: int | None
) -> list[str]:
    """Those to draw. The model's missing ones are named here, in one line."""
    listed = (word for words in categories.values() for word in words)
    found, _ = known_words(model, listed, "the dictionary")
    common = model.words_seen(min_count)
    return [word for word in found if (model.row(word) or 0) < common]


def coloured_by(model: Model, word_map: WordMap, categories: Mapping[str, list[str]]) -> WordMap:
    """A word of several categories takes the colour of the first."""
    category_of: dict[int | None, str] = {}
    for name, words in reversed(list(categories.items())):
        category_of |= {model.row(word): name for word in words if word in model}
    own = [category_of.get(model.row(point.word)) for point in word_map.points]
    shown = [name for name in categories if name in own]
    points = [
        point._replace(group=NO_GROUP if name is None else shown.index(name))
        for point, name in zip(word_map.points, own, strict=True)
    ]
    return replace(word_map, points=points, categories=shown)


def project(vectors: Floats) -> tuple[NDArray[np.float64], float]:
    """The first two principal components, and the share of the variance that they hold."""
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    left, spread, _ = np.linalg.svd(centred, full_matrices=False)
    places = np.zeros((len(vectors), 2))
    places[:, : len(spread[:2])] = left[:, :2] * spread[:2]
    # An axis may point either way. Fix it, so that every machine draws the same map.
    places *= np.where(places[0] > 0, -1, 1)
    variances = spread**2
    if variances.sum() < 1e-12:
        return np.zeros_like(places), 1.0
    return places, float(variances[:2].sum() / variances.sum())


def _why_not(model: Model, text: str) -> str | None:
    """Why a word is left off the map, or None.

    A vector composed from characters would pass for a learnt one, so it is not used.
    """
    for _, word in signed_words(text, model.__contains__) if text.strip() else [(1, text)]:
        if absence := model.why_missing(word):
            return str(absence)
        if not model[word].any():
            return f"{word} has a zero vector, which has no direction."
    return None


def _with_neighbours(
    model: Model, anchors: list[Anchor], count: int, min_count: int | None
) -> list[Anchor]:
    if count < 0:
        raise W2VError(f"--neighbours must be at least 0, not {count}.")
    if not count:
        return anchors
    found = model.most_similar_batch(
        [anchor.query for anchor in anchors], topn=count, min_count=min_count
    )
    return [
        anchor._replace(neighbours=[*anchor.neighbours, *near])
        for anchor, near in zip(anchors, found, strict=True)
    ]


def _check_size(count: int) -> None:
    if count > MOST_POINTS:
        raise W2VError(
            f"A map holds at most {MOST_POINTS:,} words, not {count:,}. Ask for fewer words or "
            "neighbours, or use `w2v export --format projector`."
        )
