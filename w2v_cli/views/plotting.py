"""`plot`: a map of words, an axis or the training curve, written to a file."""

import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from w2v_cli.analysis.placing import Placement
from w2v_cli.base.errors import W2VError, import_extra
from w2v_cli.base.files import AnyPath, whole_file
from w2v_cli.base.report import log, printable
from w2v_cli.vectors.expressions import SIGNS, expressions_among
from w2v_cli.vectors.model import Model
from w2v_cli.views.axis_picture import draw_axis
from w2v_cli.views.loss_picture import draw_losses
from w2v_cli.views.map_picture import NARROW, draw_map, label_of
from w2v_cli.views.picture import Picture
from w2v_cli.views.word_map import WordMap, coloured_by, dictionary_words, map_analogy, map_words

if TYPE_CHECKING:
    from w2v_cli.analysis.dictionaries import AnyDictionary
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
    dict: "AnyDictionary | None" = None,
    min_count: int | None = None,
    font: AnyPath | None = None,
) -> WordMap:
    """Draw a PCA map of words or expressions as .png, .svg, .pdf or .html, and return its points.

    `neighbours` adds that many of each word's nearest, in its colour. `arrows` joins the words in
    pairs. `analogy` takes three words, and draws a - b + c with its answer. `font` is a font file
    or an installed family. Words that the model lacks are reported and left out.

    `dict` colours the words by its categories; with no `words`, all of its own are drawn.
    `min_count` keeps rarer words out of those that the map adds.
    """
    path = Path(output)
    kind = picture_kind(path)
    words = [words] if isinstance(words, str) else words
    # Each item is a point, unless a lone sign shows that an expression was typed without quotes.
    words = expressions_among(words, lambda item: item not in SIGNS or item in model)
    if dict is not None:
        from w2v_cli.analysis.dictionaries import read_dictionary

        categories = read_dictionary(dict)
        words = words or dictionary_words(model, categories, min_count)
    if not analogy:
        word_map = map_words(model, words, neighbours, arrows, min_count)
    elif len(words) == 3:
        answers = model.analogy(*words, topn=1, min_count=min_count)
        word_map = map_analogy(model, words, answers, neighbours, min_count)
    else:
        raise W2VError(f"--analogy takes three words, A - B + C, not {len(words)}.")
    if dict is not None:
        word_map = coloured_by(model, word_map, categories)
    for reason in word_map.left_out.values():
        log.warning("Left out: %s", printable(reason))
    if len(word_map.points) < 2:
        raise W2VError(
            "A map needs at least two words that are in the model. "
            "Name more, or add --neighbours 10."
        )
    asked = [label_of(point.word) for point in word_map.points if point.asked]
    asked += map(label_of, word_map.categories)
    others = [label_of(point.word) for point in word_map.points if not point.asked]
    writer = writer_for(kind, asked, others, font)
    picture = draw_map(word_map, writer.measure)
    if kind == "html":
        picture.narrow = draw_map(word_map, writer.measure, *NARROW, fit=True)
    save_picture(picture, writer, path, [model.path])
    return word_map


def plot_axis(placement: Placement, output: AnyPath, *, font: AnyPath | None = None) -> None:
    """Draw what `axis` gave as .png, .svg, .pdf or .html."""
    path = Path(output)
    kind = picture_kind(path)
    poles = map(label_of, placement.positive + placement.negative)
    writer = writer_for(kind, poles, [label_of(row.word) for row in placement.words], font)
    picture = draw_axis(placement, writer.measure)
    if kind == "html":
        picture.narrow = draw_axis(placement, writer.measure, NARROW[0])
    save_picture(picture, writer, path, ())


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


def is_picture_name(path: Path) -> bool:
    return path.suffix.lower()[1:] in _KINDS


def picture_kind(path: Path) -> str:
    if not is_picture_name(path):
        raise W2VError(
            f"Cannot tell what to draw in {path}. End -o with .png, .svg, .pdf or .html."
        )
    return path.suffix.lower()[1:]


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
