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
    kind = picture_kind(path)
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
    writer = writer_for(kind, asked, others, font)
    picture = draw_map(word_map, writer.measure)
    if kind == "html":
        picture.narrow = draw_map(word_map, writer.measure, *NARROW, fit=True)
    save_picture(picture, writer, path, [model.path])
    return word_map


def plot_loss(
    model: Model, output: AnyPath, *, font: AnyPath | None = None
) -> dict[str, list[float]]:
    """Draw each member's loss by epoch as .png, .svg, .pdf or .html, and return the losses."""
    path = Path(output)
    kind = picture_kind(path)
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
    save_picture(draw_losses(losses), writer_for(kind, losses, (), font), path, [model.path])
    return losses


def picture_kind(path: Path) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in _KINDS:
        raise W2VError(
            f"Cannot tell what to draw in {path}. End -o with .png, .svg, .pdf or .html."
        )
    return kind


def writer_for(
    kind: str, asked: Iterable[str], others: Iterable[str], font: AnyPath | None
) -> "Painter | PageWriter":
    """What measures and draws labels. It stops if no font has a character of those `asked`."""
    if kind == "html":
        from w2v_cli.views.pages import PageWriter

        if font is not None:
            log.warning("HTML uses the browser's fonts, so --font is ignored.")
        return PageWriter()
    import_extra("matplotlib", "plot", f"A .{kind} plot, unlike .html,")
    from w2v_cli.views.images import Painter

    return Painter(asked, others, None if font is None else os.fspath(font))


def save_picture(
    picture: Picture, writer: "Painter | PageWriter", path: Path, inputs: Iterable[Path]
) -> None:
    with whole_file(path, inputs) as stream:
        writer.write(picture, stream, picture_kind(path))
    log.info("Wrote %s.", path)
