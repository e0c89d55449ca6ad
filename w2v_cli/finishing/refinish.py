"""`w2v finish`: a stored model in, and the same weights with new vectors out."""

import time
from dataclasses import replace
from pathlib import Path

from w2v_cli.base.errors import W2VError
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.report import log
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.finishing.finish import finish
from w2v_cli.finishing.settings import FinishSettings
from w2v_cli.vectors.model_file import ModelFile, read_trained, whole_model, write_model

_LOST = {"replicates": "replicates", "aligned": "alignment with the other groups"}


def refinish(
    source: Path,
    output: Path,
    settings: FinishSettings,
    threads: int,
    folder: WorkFolder | None = None,
    inherit: bool = True,
) -> Recipe:
    """Finishes the weights in `source` anew.

    If it is the `output`, it is kept as any earlier model.

    With `inherit`, the model's own settings fill in for those that are not given.
    """
    start = time.perf_counter()
    model = read_trained(source, folder, "finishing")
    model = _without_what_cannot_follow(model, source, output)
    settings = settings.after(model.recipe) if inherit else settings
    with whole_model(output, folder=folder) as draft:
        model = finish(model, settings, draft.parent, threads)
        write_model(draft, model, folder)
    words, dim = model.vectors.shape
    seconds = time.perf_counter() - start
    log.info("finish: saved %s words by %d to %s in %.1f s.", f"{words:,}", dim, output, seconds)
    return model.recipe


def _without_what_cannot_follow(model: ModelFile, source: Path, output: Path) -> ModelFile:
    """The model without its replicates and its claim to be aligned.

    Replicates keep no weights, and a group's new vectors leave the space that groups share.
    """
    settings = dict(model.recipe.settings)
    if lost := [_LOST[name] for name in _LOST if settings.pop(name, None)]:
        loss = f"New vectors for {source} will lack its {' and its '.join(lost)}."
        if output.exists() and output.samefile(source):
            raise W2VError(f"{loss} Name another file with -o, or train again with these options.")
        log.warning(loss)
    return replace(model, replicates=None, recipe=replace(model.recipe, settings=settings))
