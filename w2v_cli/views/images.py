"""Pictures as PNG, SVG and PDF, drawn by matplotlib. The files carry their glyphs with them."""

import re
from collections.abc import Iterable
from typing import BinaryIO

from matplotlib import style
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from w2v_cli.base.alphabets import HANGUL
from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import SIGNATURE
from w2v_cli.base.report import log
from w2v_cli.views.fonts import choose_families, font_advice
from w2v_cli.views.picture import Picture
from w2v_cli.views.theme import COLOURS

_PIXELS_PER_INCH = 96
_POINTS_PER_PIXEL = 72 / _PIXELS_PER_INCH
_PNG_SCALE = 2
_LONGEST_PNG_SIDE = 8000
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}
_ALWAYS_NEEDED = "".join(map(chr, range(0x20, 0x7F))) + "…"
_EVERYDAY_CJK = re.compile(f"[\u4e00-\u9fa5{HANGUL}]")


class Painter:
    """One stray symbol among the neighbours does not stop a plot; it is drawn as its code."""

    def __init__(self, asked: Iterable[str], others: Iterable[str], font: str | None) -> None:
        needed = set("".join(asked))
        characters = needed.union(_ALWAYS_NEEDED, *others)
        self._families, missing = choose_families(characters, font)
        if missing & needed or any(map(_EVERYDAY_CJK.match, missing)):
            raise W2VError(font_advice(missing))
        if missing:
            log.warning("%s\nThey are drawn as their codes.", font_advice(missing))
        self._codes = {ord(character): f"[U+{ord(character):04X}]" for character in missing}

    def measure(self, text: str) -> float:
        size = 100
        width, _, _ = text_to_path.get_text_width_height_descent(
            text.translate(self._codes), self._font(size), ismath=False
        )
        return width / size

    def write(self, picture: Picture, stream: BinaryIO, kind: str) -> None:
        maker = "Software" if kind == "png" else "Creator"
        # The user's matplotlibrc could send the labels through TeX, or crop the sheet.
        with style.context("default"):
            self._figure(picture).savefig(stream, format=kind, metadata={maker: SIGNATURE})

    def _figure(self, picture: Picture) -> Figure:
        scale = min(_PNG_SCALE, _LONGEST_PNG_SIDE / max(picture.width, picture.height))
        inches = picture.width / _PIXELS_PER_INCH, picture.height / _PIXELS_PER_INCH
        figure = Figure(inches, dpi=scale * _PIXELS_PER_INCH)
        axes = figure.add_axes((0, 0, 1, 1), xlim=(0, picture.width), ylim=(picture.height, 0))
        axes.set_axis_off()
        lines = LineCollection(
            [line.places for line in picture.lines],
            colors=[to_rgba(COLOURS[line.colour].light, line.opacity) for line in picture.lines],
            linewidths=[line.width * _POINTS_PER_PIXEL for line in picture.lines],
            capstyle="round",
            joinstyle="round",
        )
        axes.add_collection(lines, autolim=False)
        if dots := picture.dots:
            axes.scatter(
                [dot.x for dot in dots],
                [dot.y for dot in dots],
                s=[(2 * dot.radius * _POINTS_PER_PIXEL) ** 2 for dot in dots],
                c=[COLOURS[dot.colour].light for dot in dots],
                linewidths=0,
                zorder=2.5,
            )
        for text in picture.texts:
            axes.text(
                text.x,
                text.baseline,
                text.text.translate(self._codes),
                fontproperties=self._font(text.size * _POINTS_PER_PIXEL),
                color=COLOURS[text.colour].light,
                horizontalalignment=_ALIGNMENTS[text.align],
                parse_math=False,
            )
        return figure

    def _font(self, size: float) -> FontProperties:
        return FontProperties(family=self._families, style="normal", weight="normal", size=size)
