"""A word map laid out as dots, arrows and labels."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from w2v_cli.base.report import printable
from w2v_cli.views.labels import Box, Sheet
from w2v_cli.views.picture import Align, Dot, Line, Measure, Picture, Place, Text, shortened
from w2v_cli.views.theme import group_colour
from w2v_cli.views.word_map import Point, WordMap

NARROW = 340, 460

_LONGEST_LABEL = 40
_ASKED_SIZE, _NEIGHBOUR_SIZE, _CAPTION_SIZE = 18, 13, 11
_ASKED_RADIUS, _NEIGHBOUR_RADIUS = 5.0, 2.8
_LEGEND_SIZE, _LEGEND_LINE, _LEGEND_GAP = 14, 22, 34
# More of a dictionary's words than this are labelled in small type.
_MOST_LARGE_LABELS = 40
_LINE_HEIGHT = 1.25
_PADDING = 3
_MARGIN = 44
_CAPTION_LINE, _CAPTION_MARGIN = 17, 9
# Labels that fill more of the sheet than this end up far from their dots.
_FULLEST = 0.16
# Shrunk by more than this to fit a page, labels could not be read.
_MOST_GROWTH = 1.3
_LEADER_FROM = 7
_ARROW_HEAD, _ARROW_ANGLE = 10, 0.42


def label_of(word: str) -> str:
    text = printable(word) if word.strip() else ascii(word)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def draw_map(
    word_map: WordMap, measure: Measure, width: int = 880, height: int = 640, fit: bool = False
) -> Picture:
    """The picture grows past the given size if its labels need more room.

    With `fit`, it grows only while it could be read at that size, and then labels fewer words.
    """
    is_plain = len(word_map.points) > _MOST_LARGE_LABELS and bool(word_map.categories)
    texts = [_label(point, is_plain) for point in word_map.points]
    sizes = [(measure(t.text) * t.size + 2 * _PADDING, _LINE_HEIGHT * t.size) for t in texts]
    order = _foremost_first(word_map.points)
    filled = np.cumsum([math.prod(sizes[index]) for index in order]) / (width * height * _FULLEST)
    count = max(1, int(filled.searchsorted(_MOST_GROWTH**2))) if fit else len(order)
    labelled = {index: sizes[index] for index in order[:count]}
    scale = max(1.0, math.sqrt(filled[count - 1]))
    while not (picture := _try(word_map, texts, labelled, int(width * scale), int(height * scale))):
        scale *= 1.25
    _add_legend(picture, word_map.categories, measure)
    captions = [f"PCA: the two axes keep {word_map.variance_kept:.0%} of the variance"]
    if picture.unlabelled:
        captions.insert(0, f"{count:,} of {len(order):,} labels fit. Point at a dot for its word.")
    for caption in captions:
        picture.texts.append(Text(14, picture.height + 10, caption, _CAPTION_SIZE, "muted"))
        picture.height += _CAPTION_LINE
    picture.height += _CAPTION_MARGIN
    return picture


def _add_legend(picture: Picture, categories: list[str], measure: Measure) -> None:
    """Under the map, on as many lines as it takes."""
    x = float(picture.width)
    for group, name in enumerate(categories):
        text = shortened(label_of(name), measure, picture.width / _LEGEND_SIZE - 3)
        width = measure(text) * _LEGEND_SIZE + _LEGEND_GAP
        if x + width > picture.width:
            x = 14
            picture.height += _LEGEND_LINE
        y, colour = picture.height - _LEGEND_LINE / 2, group_colour(group)
        picture.lines.append(Line([(x + 3, y), (x + 11, y)], colour, 6))
        picture.texts.append(Text(x + 20, y, text, _LEGEND_SIZE, colour))
        x += width


def _foremost_first(points: list[Point]) -> list[int]:
    """The words asked for, then each group's nearest neighbour, then each one's second."""
    turns: defaultdict[int, Iterator[int]] = defaultdict(itertools.count)
    ranks = [-1 if point.asked else next(turns[point.group]) for point in points]
    return sorted(range(len(points)), key=ranks.__getitem__)


def _label(point: Point, is_plain: bool) -> Text:
    text = label_of(point.word) + " (composed)" * point.composed
    size = _ASKED_SIZE if point.asked and not is_plain else _NEIGHBOUR_SIZE
    return Text(0, 0, text, size, group_colour(point.group), word=point.word)


def _try(
    word_map: WordMap, texts: list[Text], sizes: dict[int, Place], width: int, height: int
) -> Picture | None:
    points = word_map.points
    asked = [label_of(point.word) for point in points if point.asked]
    picture = Picture("Map of " + ", ".join(asked[:5]) + " …" * (len(asked) > 5), width, height)
    picture.dots = _dots(points, width, height)
    sheet = Sheet(width, height, picture.dots)
    dot_of = {point.word: dot for point, dot in zip(points, picture.dots, strict=True)}
    for start, end in word_map.arrows:
        for line in _arrow(dot_of[start], dot_of[end]):
            picture.lines.append(line)
            sheet.avoid(line.places)
    placed = {}
    for index in _hardest_first(points, picture.dots):
        dot = picture.dots[index]
        if index not in sizes:
            picture.unlabelled.append((dot, _above(texts[index], dot, width)))
            continue
        if not (box := sheet.claim(dot, *sizes[index])):
            return None
        placed[index] = _in_box(texts[index], box, dot)
        leader = [(dot.x, dot.y), box.facing(dot.x, dot.y)]
        if math.dist(*leader) > dot.radius + _LEADER_FROM:
            picture.lines.append(Line(leader, dot.colour, 0.7, opacity=0.55))
            sheet.avoid(leader)
    picture.texts = [placed[index] for index in sorted(placed)]
    return picture


def _dots(points: list[Point], width: int, height: int) -> list[Dot]:
    """Both axes have one scale, so distances can be compared. The first runs the longer way."""
    places = np.array([(p.x, p.y) if width >= height else (p.y, p.x) for p in points])
    room = np.array([width, height])
    low, high = places.min(axis=0), places.max(axis=0)
    scale = ((room - 2 * _MARGIN) / np.maximum(high - low, 1e-6)).min()
    places = (places - (low + high) / 2) * scale + room / 2
    return [
        Dot(x, y, _ASKED_RADIUS if point.asked else _NEIGHBOUR_RADIUS, group_colour(point.group))
        for point, (x, y) in zip(points, places.tolist(), strict=True)
    ]


def _hardest_first(points: list[Point], dots: list[Dot]) -> list[int]:
    """The words asked for, then those with the most dots around them."""
    places = np.array([complex(dot.x, dot.y) for dot in dots], np.complex64)
    crowding = (1 / (10 + abs(places[:, None] - places)) ** 2).sum(axis=1)
    return sorted(range(len(points)), key=lambda i: (not points[i].asked, -crowding[i]))


def _in_box(text: Text, box: Box, dot: Dot) -> Text:
    """Set against the side that faces the dot, in case the text is narrower than measured."""
    sides: dict[Align, float] = {
        "start": box.left + _PADDING,
        "middle": (box.left + box.right) / 2,
        "end": box.right - _PADDING,
    }
    align = min(sides, key=lambda side: abs(sides[side] - dot.x))
    return text._replace(x=sides[align], y=(box.top + box.bottom) / 2, align=align)


def _above(text: Text, dot: Dot, width: int) -> Text:
    """Reaching toward the middle of the sheet, whatever it covers."""
    return text._replace(
        x=dot.x, y=dot.y - text.size, align="start" if dot.x < width / 2 else "end"
    )


def _arrow(start: Dot, end: Dot) -> list[Line]:
    length = math.dist(start[:2], end[:2])
    angle = math.atan2(end.y - start.y, end.x - start.x)
    clearance = min(end.radius + 3, length / 3)

    def before(place: Place, distance: float, turn: float = 0) -> Place:
        x, y = place
        return x - distance * math.cos(angle + turn), y - distance * math.sin(angle + turn)

    tail, tip = before(start[:2], -clearance), before(end[:2], clearance)
    barb = min(_ARROW_HEAD, length / 2)
    head = [before(tip, barb, _ARROW_ANGLE), tip, before(tip, barb, -_ARROW_ANGLE)]
    return [Line([tail, tip], end.colour, 1.6), Line(head, end.colour, 1.6)]
