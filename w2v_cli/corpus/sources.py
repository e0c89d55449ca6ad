"""Where a model's text lies on this machine. Only the work folder's private notes hold that."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import xxhash

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import STANDARD_STREAM, digest_of, whole_file
from w2v_cli.base.recipe import Input, Recipe
from w2v_cli.base.workdir import WorkFolder
from w2v_cli.corpus.documents import Corpus
from w2v_cli.corpus.grouping import BY_FOLDER
from w2v_cli.corpus.settings import ReadSettings

_TEXT_STAGES = ("convert", "segment")
_TOKEN_STAGES = ("phrases", "train")
# How a recipe names the one entry that stands for many files.
_MANY_FILES = re.compile(r"[\d,]+ files")


@dataclass(frozen=True)
class SourceText:
    """Files to read, as the `step` of a model's recipe read them. With none, they are new to it."""

    corpus: Corpus
    step: Recipe | None
    group: str | None = None
    """With `run --by`, the only group whose documents count."""

    @property
    def is_tokens(self) -> bool:
        """Whether it was cut into words before w2v saw it."""
        return self.step is not None and self.step.stage in _TOKEN_STAGES


@dataclass
class Sources:
    texts: list[SourceText] = field(default_factory=list)
    troubles: list[str] = field(default_factory=list)
    """What has moved or changed since the model was made."""


def remember_sources(
    folder: WorkFolder, recipe: Recipe, inputs: Iterable[Path], leave_out: Iterable[Path] = ()
) -> None:
    """Note where the `inputs` of the stage with this recipe lie, if there is a work folder."""
    if not folder.root.is_dir() or not _originals(recipe):
        return
    named = [path for path in inputs if path != STANDARD_STREAM]
    record = {
        "folder": str(folder.root.resolve()),
        "inputs": [os.path.abspath(path) for path in named],  # noqa: PTH100 (links keep their names)
        "leave_out": [str(path.resolve()) for path in leave_out],
    }
    with suppress(W2VError), whole_file(_record_path(folder, recipe)) as stream:
        stream.write(json.dumps(record).encode())


def own_sources(recipe: Recipe, folders: Sequence[WorkFolder]) -> Sources:
    """The text that a model was made from, as far as it can be found from these work folders."""
    sources, group = Sources(), _group_of(recipe)
    for step in _reading_steps(recipe):
        if not any(item.name for item in step.inputs):
            sources.troubles.append("The model's notes, which name its text, were not found.")
            continue
        paths, leave_out = _remembered(step, folders)
        settings, by = _settings_of(step), step.settings.get("by") if group else None
        corpus = Corpus(paths, settings, leave_out, by)
        if strays := list(_found_nearby(_unmatched(step, corpus), folders)):
            names = {path.name for path in strays}
            paths = [path for path in paths if path.name not in names] + strays
            corpus = Corpus(paths, settings, leave_out, by)
        sources.troubles += _troubles(step, corpus)
        if corpus.files:
            sources.texts.append(SourceText(corpus, step, by and group))
    return sources


def named_sources(recipe: Recipe, files: list[Path], settings: ReadSettings) -> Sources:
    """These files. If they are the model's own, what `settings` leaves open is as it was then."""
    corpus = Corpus(files, settings)
    now = [item for item in corpus.recipe_inputs() if item.digest]
    digests, names = {item.digest for item in now}, {item.name for item in now}
    for step in _reading_steps(recipe):
        if any(item.digest in digests or item.name in names for item in _originals(step)):
            then = _settings_of(step)
            settings = replace(
                then,
                encoding=settings.encoding or then.encoding,
                column=settings.column or then.column,
                raw=settings.raw or then.raw,
            )
            group, by = _group_of(recipe), step.settings.get("by")
            # Among only some of the folders, a file could fall into another group.
            if not group or (by == BY_FOLDER and _unmatched(step, corpus)):
                by = None
            return Sources([SourceText(Corpus(files, settings, by=by), step, by and group)])
    if any("group" in step.withheld for step in recipe.chain()):
        trouble = "Without its notes, the model cannot tell its group's documents from the others."
        return Sources([SourceText(corpus, None)], [trouble])
    return Sources([SourceText(corpus, None)])


def _group_of(recipe: Recipe) -> str | None:
    return next(filter(None, (step.settings.get("group") for step in recipe.chain())), None)


def _reading_steps(recipe: Recipe) -> list[Recipe]:
    """The steps that read the user's own files, earliest first, and each such reading once."""
    steps = reversed([step for step in recipe.chain() if _originals(step)])
    return list({_key_of(step): step for step in steps}.values())


def _originals(step: Recipe) -> list[Input]:
    """Its inputs that no earlier step holds in a form closer to what was written."""
    derived = _TEXT_STAGES + _TOKEN_STAGES
    if step.stage not in derived:
        return []
    return [item for item in step.inputs if not (item.recipe and item.recipe.stage in derived)]


def _settings_of(step: Recipe) -> ReadSettings:
    settings = step.settings
    return ReadSettings(
        encoding=settings.get("encoding"),
        column=tuple(settings.get("column") or ()),
        raw=step.stage in _TOKEN_STAGES or bool(settings.get("raw")),
    )


def _key_of(step: Recipe) -> str:
    return xxhash.xxh3_64_hexdigest(str([item.digest for item in step.inputs]).encode())


def _record_path(folder: WorkFolder, step: Recipe) -> Path:
    return folder.notes(f"sources-{_key_of(step)}")


def _remembered(step: Recipe, folders: Sequence[WorkFolder]) -> tuple[list[Path], list[Path]]:
    """The step's inputs that are still there, and what to leave out of those that are folders."""
    derived = {item.name for item in step.inputs if item not in _originals(step)}
    for folder in folders:
        with suppress(OSError, ValueError, LookupError, TypeError):
            record = json.loads(_record_path(folder, step).read_bytes())
            inputs, leave_out = (
                list(_still_there(record[key], record["folder"], folder))
                for key in ("inputs", "leave_out")
            )
            return [path for path in inputs if path.name not in derived], [*leave_out, folder.root]
    return [], []


def _still_there(names: list[str], old_folder: str, folder: WorkFolder) -> Iterator[Path]:
    """Each file where it was, or where it is if it has moved along with the work folder."""
    for name in names:
        places = [Path(name)]
        with suppress(ValueError):  # Windows has no relative path to another drive.
            moved = os.path.normpath(folder.root.resolve() / os.path.relpath(name, old_folder))
            places.insert(0, Path(moved))
        if path := next((place for place in places if place.is_file() or place.is_dir()), None):
            yield path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _unmatched(step: Recipe, corpus: Corpus) -> list[Input]:
    digests = {item.digest for item in corpus.recipe_inputs()}
    return [item for item in _originals(step) if item.digest not in digests]


def _found_nearby(wanted: list[Input], folders: Sequence[WorkFolder]) -> Iterator[Path]:
    """Files of the same name and content: here, in a work folder, or beside one."""
    places = [Path(), *(place for one in folders for place in (one.root, one.root.parent))]
    for item in wanted:
        paths = (place / item.name for place in places if item.digest)
        if path := next((path for path in paths if digest_of(path) == item.digest), None):
            yield path


def _troubles(step: Recipe, corpus: Corpus) -> list[str]:
    now = {item.name: item.digest for item in corpus.recipe_inputs()}
    then = {item.digest for item in step.inputs}
    others = [name for name, digest in now.items() if digest not in then]
    troubles = []
    for item in _unmatched(step, corpus):
        if item.digest is None:
            troubles.append("Text that came through a pipe cannot be read again.")
        elif item.name not in now and not (others and _MANY_FILES.fullmatch(item.name)):
            troubles.append(f"{item.name}, which the model was made from, was not found.")
    if others:
        troubles.append(
            f"The text in {corpus.name} has changed since the model was made, "
            "so it may hold sentences that the model never saw."
        )
    return troubles
