"""`plot`: a map of words, or the training curve, written to a file."""

import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from w2v_cli.errors import W2VError, import_extra
from w2v_cli.files import AnyPath, whole_file
from w2v_cli.report import log, printable
from w2v_cli.vectors.expressions import SIGNS, expressions_among
from w2v_cli.vectors.model import Model
from w2v_cli.views.loss_picture import draw_losses
from w2v_cli.views.map_picture import NARROW, draw_map, label_of
from w2v_cli.views.picture import Picture
from w2v_cli.views.word_map import WordMap, map_analogy, map_words

if TYPE_CHECKING:
    from w2v_cli.views.images import Painter
    from w2v_cli.views.pages import PageWriter

_KINDS = ("png", "svg", "pdf", "html")


def plot(
    model: Model,
    words: str | Iterable[str],
    output: AnyPath,
    *,
    neighbours: int = 0,
    arrows: bool = False,
    analogy: bool = False,
    font: AnyPath | None = None,
) -> WordMap:
    """Draw a PCA map of words or expressions as .png, .svg, .pdf or .html, and return its points.

    `neighbours` adds that many of each word's nearest, in its colour. `arrows` joins the words in
    pairs. `analogy` takes three words, and draws a - b + c with its answer. `font` is a font file
    or an installed family. Words that the model lacks are reported and left out.
    """
    path = Path(output)
    kind = _kind_of(path)
    words = [words] if isinstance(words, str) else words
    # Each item is a point, unless a lone sign shows that an expression was typed without quotes.
    words = expressions_among(words, lambda item: item not in SIGNS or item in model)
    if not analogy:
        word_map = map_words(model, words, neighbours, arrows)
    elif len(words) == 3:
        word_map = map_analogy(model, words, model.analogy(*words, topn=1), neighbours)
    else:
        raise W2VError(f"--analogy takes three words, A - B + C, not {len(words)}.")
    for reason in word_map.left_out.values():
        log.warning("Left out: %s", printable(reason))
    if len(word_map.points) < 2:
        raise W2VError(
            "A map needs at least two words that are in the model. "
            "Name more, or add --neighbours 10."
        )
    asked = [label_of(point.word) for point in word_map.points if point.asked]
    others = [label_of(point.word) for point in word_map.points if not point.asked]
    writer = _writer(kind, asked, others, font)
    picture = draw_map(word_map, writer.measure)
    if kind == "html":
        picture.narrow = draw_map(word_map, writer.measure, *NARROW, fit=True)
    _save(picture, writer, path, model)
    return word_map


def plot_loss(
    model: Model, output: AnyPath, *, font: AnyPath | None = None
) -> dict[str, list[float]]:
    """Draw each member's loss by epoch as .png, .svg, .pdf or .html, and return the losses."""
    path = Path(output)
    kind = _kind_of(path)
    training = model.recipe.find("train")
    recorded = training.counts.get("losses", {}) if training else {}
    losses = {
        member: curve
        for member, curve in recorded.items()
        if curve and all(map(math.isfinite, curve))
    }
    if not losses:
        raise W2VError(
            f"{model.path} has no record of its loss. Only a model made by `w2v train` has one."
        )
    _save(draw_losses(losses), _writer(kind, losses, (), font), path, model)
    return losses


def _kind_of(path: Path) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in _KINDS:
        raise W2VError(
            f"Cannot tell what to draw in {path}. End -o with .png, .svg, .pdf or .html."
        )
    return kind


def _writer(
    kind: str, asked: Iterable[str], others: Iterable[str], font: AnyPath | None
) -> "Painter | PageWriter":
    if kind == "html":
        from w2v_cli.views.pages import PageWriter

        if font is not None:
            log.warning("HTML uses the browser's fonts, so --font is ignored.")
        return PageWriter()
    import_extra("matplotlib", "plot", f"A .{kind} plot, unlike .html,")
    from w2v_cli.views.images import Painter

    return Painter(asked, others, None if font is None else os.fspath(font))


def _save(picture: Picture, writer: "Painter | PageWriter", path: Path, model: Model) -> None:
    with whole_file(path, [model.path]) as stream:
        writer.write(picture, stream, _kind_of(path))
    log.info("Wrote %s.", path)
