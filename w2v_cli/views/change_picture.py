"""One word through several models: a column of neighbours for each, joined where they stay."""

from collections import Counter
from itertools import pairwise
from pathlib import Path

from w2v_cli.analysis.comparison import Change, WordInModel
from w2v_cli.base.files import AnyPath
from w2v_cli.views.map_picture import label_of
from w2v_cli.views.picture import Line, Measure, Picture, Text, shortened
from w2v_cli.views.plotting import picture_kind, save_picture, writer_for
from w2v_cli.views.theme import group_colour

_MARGIN, _GAP, _ROW = 32, 72, 27
_NAME_Y, _BAR_Y, _USAGE_Y, _FIRST_Y = 104, 128, 148, 186
_WORD_SIZE, _NAME_SIZE, _NOTE_SIZE = 15, 16, 12
_COLUMN_WIDTHS = 150, 240
_RECURRENCE_ROOM = 40


def plot_change(change: Change, output: AnyPath, *, font: AnyPath | None = None) -> None:
    """Draw one of the results of `compare` as .png, .svg, .pdf or .html."""
    path = Path(output)
    others = [side.name for side in change.sides]
    others += [word for side in change.sides for word, _ in side.neighbours]
    writer = writer_for(picture_kind(path), [label_of(change.word)], map(label_of, others), font)
    save_picture(draw_change(change, writer.measure), writer, path, ())


def draw_change(change: Change, measure: Measure) -> Picture:
    sides = change.sides
    models_with = Counter(word for side in sides for word, _ in side.neighbours)
    widest = max((measure(label_of(word)) for word in models_with), default=0)
    least, most = _COLUMN_WIDTHS
    column = min(most, max(least, _WORD_SIZE * widest + _RECURRENCE_ROOM))
    lefts = [_MARGIN + place * (column + _GAP) for place in range(len(sides))]
    bottom = _FIRST_Y + _ROW * max(len(side.neighbours) for side in sides)
    notes = ["A neighbour in colour is in that list alone. Bars show how common the word is."]
    if any(side.recurrence for side in sides):
        notes.append("Beside each neighbour is the share of replicates that list it too.")
    lines = [change.verdict, *notes]
    width = max(lefts[-1] + column, _MARGIN + (_NOTE_SIZE + 1) * max(map(measure, lines)))
    title = label_of(change.word)
    picture = Picture(title, round(width + _MARGIN), bottom + 18 * len(notes) + 24)
    picture.texts += [
        Text(_MARGIN, 34, title, 22, "ink"),
        Text(_MARGIN, 62, change.verdict, _NOTE_SIZE + 1, "muted"),
    ]
    for number, note in enumerate(notes):
        picture.texts.append(Text(_MARGIN, bottom + 12 + 18 * number, note, _NOTE_SIZE, "muted"))
    commonest = max(side.per_million or 0 for side in sides)
    for place, (side, left) in enumerate(zip(sides, lefts, strict=True)):
        colour = group_colour(place)
        name = shortened(label_of(side.name), measure, column / _NAME_SIZE)
        picture.texts.append(Text(left, _NAME_Y, name, _NAME_SIZE, colour))
        _draw_usage(picture, side, left, column / (commonest or 1), colour)
        room = (column - _RECURRENCE_ROOM) / _WORD_SIZE
        for rank, (word, _) in enumerate(side.neighbours):
            y, label = _FIRST_Y + _ROW * rank, shortened(label_of(word), measure, room)
            ink = colour if models_with[word] == 1 else "ink"
            picture.texts.append(Text(left, y, label, _WORD_SIZE, ink))
            if side.recurrence:
                share = f"{side.recurrence[rank]}/{side.replicates}"
                picture.texts.append(Text(left + column, y, share, _NOTE_SIZE, "muted", "end"))
    for (before, after), left in zip(pairwise(sides), lefts, strict=False):
        _join_neighbours(picture, before, after, left + column)
    return picture


def _draw_usage(
    picture: Picture, side: WordInModel, left: float, scale: float, colour: str
) -> None:
    if side.per_million:
        picture.lines.append(
            Line([(left + 3, _BAR_Y), (left + 3 + scale * side.per_million, _BAR_Y)], colour, 6)
        )
    if side.count is not None:
        usage = f"{side.count:,} uses, {side.per_million:,.0f} in a million"
        picture.texts.append(Text(left, _USAGE_Y, usage, _NOTE_SIZE, "muted"))
    if not side.neighbours:
        picture.texts.append(Text(left, _FIRST_Y, "not in this model", _NOTE_SIZE + 1, "muted"))


def _join_neighbours(picture: Picture, before: WordInModel, after: WordInModel, x: float) -> None:
    ranks = {word: rank for rank, (word, _) in enumerate(after.neighbours)}
    for rank, (word, _) in enumerate(before.neighbours):
        if word in ranks:
            y, later_y = _FIRST_Y + _ROW * rank, _FIRST_Y + _ROW * ranks[word]
            picture.lines.append(Line([(x + 8, y), (x + _GAP - 8, later_y)], "muted", 1.3, 0.7))
