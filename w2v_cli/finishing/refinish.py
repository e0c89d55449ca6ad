"""`w2v finish`: a stored model in, and the same weights with new vectors out."""

import os
import time
from dataclasses import replace
from pathlib import Path

from w2v_cli.errors import W2VError
from w2v_cli.finishing.finish import finish
from w2v_cli.finishing.settings import FinishSettings
from w2v_cli.recipe import Recipe
from w2v_cli.report import log
from w2v_cli.vectors.model_file import ModelFile, read_model, whole_model, write_model
from w2v_cli.workdir import WorkFolder


def refinish(
    source: Path,
    output: Path,
    settings: FinishSettings,
    threads: int,
    folder: WorkFolder | None = None,
) -> Recipe:
    """`output` may be `source`, which is then kept beside it as any earlier model is."""
    start = time.perf_counter()
    model = _with_weights(source, folder)
    with whole_model(output, folder=folder) as draft:
        model = finish(model, settings.after(model.recipe), draft.parent, threads)
        write_model(draft, model, folder)
    words, dim = model.vectors.shape
    seconds = time.perf_counter() - start
    log.info("finish: saved %s words by %d to %s in %.1f s.", f"{words:,}", dim, output, seconds)
    return model.recipe


def _with_weights(path: Path, folder: WorkFolder | None) -> ModelFile:
    # Windows cannot replace a file that is mapped.
    model = read_model(path, folder=folder, mapped=os.name != "nt")
    if not model.members or model.counts is None:
        raise W2VError(
            f"{path} holds only vectors, without the weights that finishing needs. "
            "Name the model that `w2v train` wrote."
        )
    if model.replicates:
        log.warning("The replicates cannot be finished anew, so the new model has none.")
    # A group's vectors leave the space that it shared with the others.
    stored = model.recipe.settings
    settings = {name: stored[name] for name in stored if name not in ("replicates", "aligned")}
    return replace(model, replicates=None, recipe=replace(model.recipe, settings=settings))
