"""The models that `run --by` leaves in the work folder: their names, and which belong together."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import AnyPath, natural_order
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.report import log
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.vectors.model import Model, load
from w2v_cli.vectors.model_file import read_model

# What some file system or shell takes for more than a letter, and a start that hides or is a flag.
_UNSAFE = re.compile(r"[^\w.+-]|^[.-](?=\D|$)|^\.")
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)
_MOST_NAME_BYTES = 100


def file_names(values: Iterable[str]) -> list[str]:
    """A safe name for each group's model, distinct even where a disk ignores case and form.

    2023/05 becomes 2023_05.w2v, and 2023:05 after it 2023_05-2.w2v.
    """
    names: dict[str, str] = {}
    for value in values:
        stem = _UNSAFE.sub("_", value).encode()[:_MOST_NAME_BYTES].decode(errors="ignore")
        stem = "_" + stem if _WINDOWS_DEVICE.match(stem) else stem
        for name in chain([stem], (f"{stem}-{number}" for number in count(2))):
            if (key := unicodedata.normalize("NFKC", name).casefold()) not in names:
                names[key] = f"{name}.w2v"
                break
    return list(names.values())


def grouping_of(recipe: Recipe) -> int | None:
    """A number that the groups of one run share, or None for a model that is no group."""
    return recipe.settings.get("grouping") if recipe.stage == "train" else None


def stored_groups(folder: WorkFolder) -> dict[Path, Recipe]:
    """The groups' models and recipes, in natural order. Other files there are passed over."""
    found = {}
    for path in sorted(folder.groups.glob("*.w2v"), key=lambda path: natural_order(path.stem)):
        with suppress(W2VError):
            if grouping_of(recipe := read_model(path, False, folder).recipe) is not None:
                found[path] = recipe
    return found


def load_groups(dir: AnyPath | None = None, member: str | None = None) -> list[Model]:
    """The models of `run --by` in the work folder `dir`, in the natural order of their names."""
    folder = WorkFolder.usual() if dir is None else WorkFolder(Path(dir))
    if not (stored := stored_groups(folder)):
        raise W2VError(
            f"There are no groups in {folder.groups}. Name models, or use `w2v run --by`."
        )
    if not are_complete(stored.values()):
        log.warning(
            "%s does not hold just one run's groups. `w2v run --by` mends it.", folder.groups
        )
    return [load(path, member, folder.root) for path in stored]


def are_complete(recipes: Iterable[Recipe]) -> bool:
    """Whether these are all the groups of one run."""
    places = {(grouping_of(one), one.counts["groups"], one.counts["group"]) for one in recipes}
    runs = {place[:2] for place in places}
    return len(runs) == 1 and len(places) == runs.pop()[1]
