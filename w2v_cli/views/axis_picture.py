"""Words along an axis: a row for each, with its dot, and its interval if it has one."""

import math
import re
from collections.abc import Iterator

from w2v_cli.analysis.placing import Placement
from w2v_cli.base.errors import W2VError
from w2v_cli.views.map_picture import label_of
from w2v_cli.views.picture import Dot, Line, Measure, Picture, Text, round_step, shortened
from w2v_cli.views.theme import NO_GROUP, group_colour

MOST_ROWS = 300

_MARGIN, _TOP, _ROW, _GAP, _SCORE_ROOM = 16, 52, 24, 14, 54
_WORD_SIZE, _POLE_SIZE, _RESULT_SIZE, _SMALL_SIZE = 15, 15, 13, 11
_CAPTION_GAP = 8
_WIDEST_LABEL = 0.3
_ARROW, _BARB = 16, 4
_LEAST_TICK_GAP = 40


def draw_axis(placement: Placement, measure: Measure, width: int = 720) -> Picture:
    rows = placement.words
    if len(rows) > MOST_ROWS:
        raise W2VError(
            f"A picture of an axis holds at most {MOST_ROWS} words, not {len(rows):,}. "
            "Ask for fewer, or for a table."
        )
    room = _WIDEST_LABEL * width / _WORD_SIZE
    labels = [shortened(label_of(row.word), measure, room) for row in rows]
    left = _MARGIN + _WORD_SIZE * max(map(measure, labels)) + _GAP
    right, bottom = width - _MARGIN - _SCORE_ROOM, _TOP + _ROW * len(rows)
    values = [0.0, *(value for row in rows for value in (row.score, *(row.interval or ())))]
    step = round_step(max(values) - min(values) or 1)
    first = math.floor(min(values) / step)
    last = max(math.ceil(max(values) / step), first + 1)

    def x_of(score: float) -> float:
        return left + (right - left) * (score / step - first) / (last - first)

    picture = Picture("Words along an axis", width, bottom + 34)
    decimals = max(0, -math.floor(math.log10(step)))
    every = math.ceil(_LEAST_TICK_GAP * (last - first) / (right - left))
    for tick in range(first, last + 1):
        x = x_of(tick * step)
        picture.lines.append(Line([(x, _TOP), (x, bottom)], "rule" if tick else "muted", 1))
        if tick % every == 0:
            number = f"{tick * step:.{decimals}f}"
            picture.texts.append(Text(x, bottom + 14, number, _SMALL_SIZE, "muted", "middle"))
    for index, (row, label) in enumerate(zip(rows, labels, strict=True)):
        y = _TOP + _ROW * (index + 0.5)
        colour = group_colour(row.group - 1 if row.group else NO_GROUP if placement.weat else 0)
        picture.lines.append(Line([(left, y), (right, y)], "rule", 1, opacity=0.6))
        if row.interval:
            picture.lines.append(Line([(x_of(end), y) for end in row.interval], colour, 3, 0.4))
        picture.dots.append(Dot(x_of(row.score), y, 4.5, colour))
        picture.texts += [
            Text(left - _GAP, y, label, _WORD_SIZE, colour, "end", row.word),
            Text(width - _MARGIN, y, f"{row.score:.3f}", 12, "muted", "end"),
        ]
    _name_poles(picture, placement, measure)
    for caption, size, colour in _captions(placement, measure, width - 2 * _MARGIN):
        picture.texts.append(Text(_MARGIN, picture.height + 6, caption, size, colour))
        picture.height += size + _CAPTION_GAP
    picture.height += 8
    return picture


def _name_poles(picture: Picture, placement: Placement, measure: Measure) -> None:
    """Each above its own end, with an arrow that points outwards."""
    y, room = _TOP / 2, (picture.width / 2 - _MARGIN - _ARROW - _GAP) / _POLE_SIZE
    for words, outwards in ((placement.negative, -1), (placement.positive, 1)):
        if not words:
            continue
        tip = picture.width / 2 + outwards * (picture.width / 2 - _MARGIN)
        barb, tail = tip - outwards * _BARB, tip - outwards * _ARROW
        picture.lines += [
            Line([(tail, y), (tip, y)], "ink", 1.3),
            Line([(barb, y - _BARB), (tip, y), (barb, y + _BARB)], "ink", 1.3),
        ]
        name = shortened(" ".join(map(label_of, words)), measure, room)
        x = tail - outwards * _GAP / 2
        picture.texts.append(
            Text(x, y, name, _POLE_SIZE, "ink", "end" if outwards > 0 else "start")
        )


def _captions(
    placement: Placement, measure: Measure, room: float
) -> Iterator[tuple[str, int, str]]:
    """Each line with its size and colour. WEAT's result takes several if one is too short."""
    if weat := placement.weat and str(placement.weat):
        fits = measure(weat) * _RESULT_SIZE <= room
        for line in [weat] if fits else re.split(r",? (?=\(|one-sided)", weat):
            yield line, _RESULT_SIZE, "ink"
    bars = ". Bars are 90% intervals." if any(row.interval for row in placement.words) else ""
    yield f"Cosine with the axis{bars}", _SMALL_SIZE, "muted"
