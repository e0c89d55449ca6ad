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

_FINE_CELL, _COARSE_CELL = 2, 8
_EDGE = 4
_TAKEN = 1 << 24
# Prices are in tenths of a pixel of distance.
_PRICE_PER_PIXEL = 10
_ON_A_LINE = 12
_BY_ANOTHER_DOT = 5
_GAP = 1.5
_NEAR_DOT = 7
_FIRST_REACH = 24
# Further out, a few pixels make no difference, and fine cells would make a heap of dots slow.
_FINE_REACH = 96


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def facing(self, x: float, y: float) -> Place:
        """Where a line from (x, y) should end. A corner could as well be the next label's."""
        middle, inset = (self.top + self.bottom) / 2, (self.bottom - self.top) / 2
        along = min(max(x, self.left + inset), self.right - inset)
        ends = [(self.left, middle), (self.right, middle), (along, self.top), (along, self.bottom)]
        return min(ends, key=lambda end: math.dist(end, (x, y)))


class Sheet:
    def __init__(self, width: int, height: int, dots: list[Dot]) -> None:
        self._longest = max(width, height)
        self._fine = _Grid(width, height, _FINE_CELL)
        self._coarse = _Grid(width, height, _COARSE_CELL)
        self._take(Box(0, 0, _EDGE, height))
        self._take(Box(width - _EDGE, 0, width, height))
        for dot in dots:
            self._take(_around(dot, _GAP))
        for dot in dots:
            self._fine.cells(_around(dot, _NEAR_DOT))[:] += _BY_ANOTHER_DOT

    def avoid(self, places: list[Place]) -> None:
        """Later labels keep off this line unless that takes them far from their dots."""
        prices = self._fine.prices
        for start, end in pairwise(places):
            steps = np.linspace(start, end, int(math.dist(start, end)) + 2) // _FINE_CELL
            columns, rows = steps.astype(np.intp).clip(0, np.array(prices.shape[::-1]) - 1).T
            prices[rows, columns] += _ON_A_LINE

    def claim(self, dot: Dot, width: float, height: float) -> Box | None:
        """The best free box for the dot's label, or None if the sheet is full."""
        own = self._fine.cells(_around(dot, _NEAR_DOT))
        own -= _BY_ANOTHER_DOT
        reach, grid = _FIRST_REACH, self._fine
        while not (box := grid.best_within(reach, dot, width, height)):
            if reach > self._longest:
                return None
            reach *= 2
            grid = self._fine if reach <= _FINE_REACH else self._coarse
        own += _BY_ANOTHER_DOT
        self._take(box)
        return box

    def _take(self, box: Box) -> None:
        self._fine.cells(box)[:] = self._coarse.cells(box)[:] = _TAKEN


class _Grid:
    def __init__(self, width: int, height: int, cell: int) -> None:
        self._cell = cell
        self.prices = np.zeros((height // cell, width // cell), np.int64)

    def best_within(self, reach: int, dot: Dot, width: float, height: float) -> Box | None:
        across, down = math.ceil(width / self._cell), math.ceil(height / self._cell)
        left = max(0, int(dot.x - reach - width) // self._cell) * self._cell
        top = max(0, int(dot.y - reach - height) // self._cell) * self._cell
        window = self.cells(Box(left, top, dot.x + reach + width, dot.y + reach + height))
        sums = np.zeros((window.shape[0] + 1, window.shape[1] + 1), np.int64)
        np.cumsum(window.cumsum(axis=0), axis=1, out=sums[1:, 1:])
        strips = sums[down:] - sums[:-down]
        prices = strips[:, across:] - strips[:, :-across]
        rows, columns = np.nonzero(prices < _TAKEN)
        if not len(rows):
            return None
        width, height = across * self._cell, down * self._cell
        lefts, tops = left + columns * self._cell, top + rows * self._cell
        x, y = lefts + width / 2 - dot.x, tops + height / 2 - dot.y
        gaps = np.hypot((abs(x) - width / 2).clip(0), (abs(y) - height / 2).clip(0))
        # Of equally near places, the one level with the dot and on its right reads best.
        awkwardness = 0.2 * abs(y) + 1.5 * (x < 0)
        best = np.argmin(prices[rows, columns] / _PRICE_PER_PIXEL + gaps + awkwardness)
        left, top = int(lefts[best]), int(tops[best])
        return Box(left, top, left + width, top + height)

    def cells(self, box: Box) -> NDArray[np.int64]:
        left, top = (max(0, math.floor(edge / self._cell)) for edge in box[:2])
        right, bottom = (math.ceil(edge / self._cell) for edge in box[2:])
        return self.prices[top:bottom, left:right]


def _around(dot: Dot, margin: float) -> Box:
    room = dot.radius + margin
    return Box(dot.x - room, dot.y - room, dot.x + room, dot.y + room)
