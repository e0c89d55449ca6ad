"""HTML, for saved plots and for the explorer. The templates escape whatever they are given."""

import unicodedata
from typing import Any, BinaryIO

from jinja2 import Environment, PackageLoader, StrictUndefined

from w2v_cli.base.files import SIGNATURE
from w2v_cli.base.report import printable
from w2v_cli.views.map_picture import label_of
from w2v_cli.views.picture import Picture
from w2v_cli.views.theme import CJK_FAMILIES, COLOURS

_templates = Environment(
    loader=PackageLoader("w2v_cli.views"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals |= {"colours": COLOURS, "families": CJK_FAMILIES}
_templates.filters |= {"label": label_of, "printable": printable}


def render(template: str, **context: Any) -> str:
    return _templates.get_template(template).render(context)


class PageWriter:
    @staticmethod
    def measure(text: str) -> float:
        """The reader's font is not known, so this is as wide as the widest of the usual ones."""
        return sum(map(_widest, text))

    def write(self, picture: Picture, stream: BinaryIO, kind: str) -> None:
        stream.write(render("plot.html", picture=picture, maker=SIGNATURE).encode())


def _widest(character: str) -> float:
    if character in " !'(),-./:;I[]fijlrt|":
        return 0.42
    if character.isascii() and character not in "#%+<=>@MW^mw~":
        return 0.8 if character.isupper() or character == "&" else 0.64
    return 1.3 if unicodedata.category(character) == "So" else 1.0
