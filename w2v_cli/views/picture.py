"""A picture as plain shapes, which either matplotlib or the HTML template draws.

Lengths are CSS pixels, from the top left corner. Colours are names from `theme.COLOURS`.
"""

import math
from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Place = tuple[float, float]
Align = Literal["start", "middle", "end"]
Measure = Callable[[str], float]
"""A text's width, as a multiple of its font size."""

# From the middle of a line of text down to its baseline, as a multiple of the font size.
_BASELINE = 0.36


class Dot(NamedTuple):
    x: float
    y: float
    radius: float
    colour: str


class Line(NamedTuple):
    places: list[Place]
    colour: str
    width: float
    opacity: float = 1.0


class Text(NamedTuple):
    """`y` is the middle of the line. `word` is set where the text stands for one."""

    x: float
    y: float
    text: str
    size: float
    colour: str
    align: Align = "start"
    word: str | None = None

    @property
    def baseline(self) -> float:
        return self.y + _BASELINE * self.size


@dataclass
class Picture:
    title: str
    width: int
    height: int
    lines: list[Line] = field(default_factory=list)
    dots: list[Dot] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    unlabelled: list[tuple[Dot, Text]] = field(default_factory=list)
    """Dots whose labels had no room. A page shows each when its dot is pointed at."""
    narrow: "Picture | None" = None
    """The same, laid out for a phone."""


def round_step(span: float) -> float:
    """1, 2 or 5 times a power of ten, that cuts `span` into at most six parts."""
    power = 10.0 ** math.floor(math.log10(span / 6))
    return next(power * factor for factor in (1, 2, 5, 10, 20) if 6 * power * factor >= span)


def shortened(text: str, measure: Measure, room: float) -> str:
    """The text with an ellipsis for what does not fit in `room`, a multiple of the font size."""
    if measure(text) <= room:
        return text
    ends = range(1, len(text))
    return text[: bisect(ends, room, key=lambda end: measure(text[:end] + "…"))] + "…"
