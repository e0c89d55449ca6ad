"""Places for labels, such that none covers another label or a dot.

The sheet is a grid of cells, each with a price for covering it. A label goes where that price
plus the distance to its dot is least. A summed-area table prices every position at once.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v_cli.views.picture import Dot, Place

_CELL = 2
_TAKEN = 1 << 24
# Prices are in tenths of a pixel of distance.
_PRICE_PER_PIXEL = 10
_ON_A_LINE = 12
_BY_ANOTHER_DOT = 5
_GAP = 1.5
_NEAR_DOT = 7
_FIRST_REACH = 24


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def nearest_to(self, x: float, y: float) -> Place:
        return min(max(x, self.left), self.right), min(max(y, self.top), self.bottom)


class Sheet:
    def __init__(self, width: int, height: int, dots: list[Dot]) -> None:
        self._prices = np.zeros((height // _CELL, width // _CELL), np.int64)
        for dot in dots:
            self._cells(_around(dot, _GAP))[:] = _TAKEN
        for dot in dots:
            self._cells(_around(dot, _NEAR_DOT))[:] += _BY_ANOTHER_DOT

    def avoid(self, places: list[Place]) -> None:
        """Later labels keep off this line unless that takes them far from their dots."""
        for start, end in pairwise(places):
            steps = np.linspace(start, end, int(math.dist(start, end)) + 2) // _CELL
            limit = np.array(self._prices.shape[::-1]) - 1
            columns, rows = steps.astype(np.intp).clip(0, limit).T
            self._prices[rows, columns] += _ON_A_LINE

    def claim(self, dot: Dot, width: float, height: float) -> Box | None:
        """The best free box for the dot's label, or None if the sheet is full."""
        own = self._cells(_around(dot, _NEAR_DOT))
        own -= _BY_ANOTHER_DOT
        reach = _FIRST_REACH
        while not (box := self._best_within(reach, dot, width, height)):
            if reach > _CELL * max(self._prices.shape):
                return None
            reach *= 2
        own += _BY_ANOTHER_DOT
        self._cells(box)[:] = _TAKEN
        return box

    def _best_within(self, reach: int, dot: Dot, width: float, height: float) -> Box | None:
        across, down = math.ceil(width / _CELL), math.ceil(height / _CELL)
        left = max(0, int(dot.x - reach - width) // _CELL) * _CELL
        top = max(0, int(dot.y - reach - height) // _CELL) * _CELL
        window = self._cells(Box(left, top, dot.x + reach + width, dot.y + reach + height))
        sums = np.zeros((window.shape[0] + 1, window.shape[1] + 1), np.int64)
        np.cumsum(window.cumsum(axis=0), axis=1, out=sums[1:, 1:])
        strips = sums[down:] - sums[:-down]
        prices = strips[:, across:] - strips[:, :-across]
        rows, columns = np.nonzero(prices < _TAKEN)
        if not len(rows):
            return None
        width, height = across * _CELL, down * _CELL
        lefts, tops = left + columns * _CELL, top + rows * _CELL
        x, y = lefts + width / 2 - dot.x, tops + height / 2 - dot.y
        gaps = np.hypot((abs(x) - width / 2).clip(0), (abs(y) - height / 2).clip(0))
        # Of equally near places, the one level with the dot and on its right reads best.
        awkwardness = 0.2 * abs(y) + 1.5 * (x < 0)
        best = np.argmin(prices[rows, columns] / _PRICE_PER_PIXEL + gaps + awkwardness)
        left, top = int(lefts[best]), int(tops[best])
        return Box(left, top, left + width, top + height)

    def _cells(self, box: Box) -> NDArray[np.int64]:
        left, top = (max(0, math.floor(edge / _CELL)) for edge in box[:2])
        right, bottom = (math.ceil(edge / _CELL) for edge in box[2:])
        return self._prices[top:bottom, left:right]


def _around(dot: Dot, margin: float) -> Box:
    room = dot.radius + margin
    return Box(dot.x - room, dot.y - room, dot.x + room, dot.y + room)
