"""The model file, which is fit to share, and its notes, which are not. See docs/model-format.md.

Writing parts the two, and reading puts them together again if the notes are at hand.
"""

import logging
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from w2v_cli.base.array_file import damaged, read_arrays, write_arrays
from w2v_cli.base.arrays import Array, slices
from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import (
    CAN_REPLACE_MAPPED_FILES,
    check_replaceable,
    digest_of,
    duplicate,
    free_name,
    whole_path,
)
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.report import log
from w2v_cli.base.workdir import WorkFolder, folders_near

if TYPE_CHECKING:
    from w2v_cli.vectors.hashed_ngrams import NgramTable


@dataclass(frozen=True)
class Member:
    """One trained network. `input` and `output` are the raw weights that `--update` needs."""

    input: Array
    output: Array
    vectors: Array | None = None
    """This member's own finished vectors; only the members of an ensemble have them."""
    norms: Array | None = None


@dataclass(frozen=True)
class RareWords:
    """Words under min-count, by sorted hash. A guess can be tested, so they go in the notes."""

    hashes: NDArray[np.uint64]
    counts: NDArray[np.uint32]


@dataclass(frozen=True)
class Features:
    """Parts of words (`subwords.features_of`). Their mean stands in for an unknown word."""

    names: bytes
    vectors: Array


@dataclass(frozen=True)
class Replicates:
    """What measures a model's noise. Each array has the model's rows, once for each further run."""

    vectors: Array
    """From random halves of the documents: directions only, as int8."""
    norms: Array
    dispersions: Array
    """The variance of each word's count, as a multiple of the count."""
    shuffled_vectors: Array | None = None
    """For a group: from as much text, drawn from all the groups."""
    shuffled_counts: Array | None = None
    """Zero where such a run lacks the word."""


@dataclass(frozen=True)
class ModelFile:
    words: bytes
    """UTF-8, each word followed by a newline, in the order of the rows."""
    vectors: Array
    recipe: Recipe
    counts: NDArray[np.int64] | None = None
    members: dict[str, Member] = field(default_factory=dict)
    rare: RareWords | None = None
    features: Features | None = None
    scales: Array | None = None
    """What each row of int8 vectors is multiplied by."""
    norms: Array | None = None
    """The length of each stored row. Filled on reading; writing works them out afresh."""
    ngrams: "NgramTable | None" = None
    """fastText's subwords. They take the place of `features`."""
    replicates: Replicates | None = field(default=None, kw_only=True)
    verify: Callable[[], None] = field(default=lambda: None, compare=False, repr=False)
    """Raises `damaged` unless every array, as it was read, matches its stored checksum."""

    @property
    def meaning_dim(self) -> int:
        """How many of a vector's numbers come before the mark of frequency, if it has one."""
        trained = self.recipe.find("train")
        return int(self.vectors.shape[1]) - bool(trained and trained.counts.get("frequency_mark"))

    @property
    def composes_unknown_words(self) -> bool:
        return bool(self.features or self.ngrams)

    @property
    def knows_rare_words(self) -> bool:
        """Whether a word that is neither in `words` nor in `rare` was never in the corpus."""
        lacked = any(step.counts.get("updated_without_notes") for step in self.recipe.chain())
        return self.rare is not None and not lacked


def row_norms(rows: Array) -> NDArray[np.float32]:
    norms = np.empty(len(rows), np.float32)
    for span in slices(len(rows)):
        # In float64, where the square of a float32 can neither overflow nor vanish.
        block = rows[span].astype(np.float64)
        with np.errstate(over="ignore"):
            norms[span] = np.sqrt(np.vecdot(block, block))
    return norms


def whole_model(
    path: Path, inputs: Iterable[Path] = (), folder: WorkFolder | None = None
) -> AbstractContextManager[Path]:
    """`files.whole_path` for a model. Neither the new one nor a trained one at `path` is lost."""
    check_replaceable(path, inputs, model=True)
    return whole_path(path, inputs, partial(_install, folder=folder))


def write_model(draft: Path, model: ModelFile, folder: WorkFolder | None = None) -> None:
    """Write to `draft`, a name from `whole_model`, and the notes to the work folder."""
    arrays = _arrays_of(model)
    if not all(np.isfinite(array).all() for name, array in arrays.items() if "norms" in name):
        raise W2VError("The vectors hold NaN or numbers too large to use, so nothing was saved.")
    public = model.recipe.public(model.words)
    fingerprint = write_arrays(draft, arrays, public)
    if model.rare or public != model.recipe:
        _write_notes((folder or WorkFolder.usual()).notes(fingerprint), model)


def read_model(
    path: Path, check_matrices: bool = True, folder: WorkFolder | None = None, mapped: bool = True
) -> ModelFile:
    """Map the file, read-only. Without `check_matrices`, no matrix is touched.

    Its notes are sought in `folder`, near the file, and in the usual work folder.
    """
    if not path.is_file():
        raise W2VError(f"There is no model at {path}. Run `w2v train`, or name one with -m.")
    arrays, recipe, fingerprint, verify = read_arrays(path, mapped)
    if check_matrices:
        verify()
    for near in folders_near(path, folder):
        try:
            notes = read_arrays(near.notes(fingerprint), mapped)
        except OSError:
            continue
        except W2VError:
            log.warning("The notes at %s are damaged, and ignored.", near.notes(fingerprint))
            continue
        arrays, recipe = arrays | notes.arrays, notes.recipe
        break
    try:
        model = _model_of(arrays, recipe)
        return _checked(replace(model, replicates=_replicates_of(arrays), verify=verify))
    except (ValueError, LookupError) as error:
        raise damaged(path, "its arrays do not fit together") from error


def read_trained(path: Path, folder: WorkFolder | None, needed_for: str) -> ModelFile:
    """A model with its weights, whose file the caller is free to replace."""
    model = read_model(path, folder=folder, mapped=CAN_REPLACE_MAPPED_FILES)
    if not model.members or model.counts is None:
        raise W2VError(
            f"{path} holds only vectors, without the weights that {needed_for} needs. "
            "Name the model that `w2v train` wrote."
        )
    return model


def _write_notes(path: Path, model: ModelFile) -> None:
    rare = model.rare
    arrays: dict[str, Array] = (
        {"rare.hashes": rare.hashes, "rare.counts": rare.counts} if rare else {}
    )
    try:
        with whole_path(path) as draft:
            write_arrays(draft, arrays, model.recipe)
    except W2VError as error:
        log.warning("%s\nThe model goes without its notes: rare words and word lists.", error)


def set_aside(path: Path, successor: Path, folder: WorkFolder | None) -> Path:
    """Renames a model as if `successor` had taken its place, and returns its new name."""
    return path.replace(_place_for_earlier(successor, path, folder) or free_name(path, "earlier"))


def _install(draft: Path, target: Path, folder: WorkFolder | None) -> None:
    aside = _place_for_earlier(draft, target, folder)
    try:
        if aside:
            aside.unlink(missing_ok=True)
            duplicate(target, aside)
        draft.replace(target)
    except OSError as error:
        duplicate(draft, spare := free_name(target, "new"))
        raise W2VError(
            f"Cannot write {target}: {error.strerror or error}. "
            f"The new model is whole at {spare}: rename it, or use it with -m."
        ) from error
    if aside:
        log.log(
            logging.INFO if aside.suffix == ".previous" else logging.WARNING,
            "The earlier model is kept as %s. Rename it to get it back, or use it with -m.",
            aside,
        )


def _place_for_earlier(draft: Path, target: Path, folder: WorkFolder | None) -> Path | None:
    """A name of its own for a model of other text, and one shared name for earlier tries."""
    if not target.exists() or not target.stat().st_size:
        return None
    with suppress(W2VError):
        old, new = (read_model(path, False, folder).recipe for path in (target, draft))
        if old.stage != "train":
            return None
        same_text = None not in old.origins() and old.origins() <= new.origins()
        if same_text or digest_of(target) in (source.digest for source in new.inputs):
            return target.with_name(f"{target.name}.previous")
    return free_name(target, "earlier")


def _arrays_of(model: ModelFile) -> dict[str, Array]:
    arrays = {
        "words": np.frombuffer(model.words, np.uint8),
        "vectors": model.vectors,
        "norms": row_norms(model.vectors),
        "scales": model.scales,
        "counts": model.counts,
    }
    for name, member in model.members.items():
        arrays |= {f"{name}.input": member.input, f"{name}.output": member.output}
        if member.vectors is not None:
            arrays[f"{name}.vectors"] = member.vectors
            arrays[f"{name}.norms"] = row_norms(member.vectors)
    if model.features:
        arrays["features.names"] = np.frombuffer(model.features.names, np.uint8)
        arrays["features.vectors"] = model.features.vectors
    if model.replicates:
        arrays |= {f"replicates.{name}": array for name, array in vars(model.replicates).items()}
    if ngrams := model.ngrams:
        arrays |= {
            "ngrams.hashing": np.array([ngrams.shortest, ngrams.longest, ngrams.buckets], np.int64),
            "ngrams.stored": ngrams.stored,
            "ngrams.vectors": ngrams.vectors,
            "ngrams.transform": ngrams.transform,
        }
    return {name: array for name, array in arrays.items() if array is not None}


def _model_of(arrays: dict[str, Array], recipe: Recipe) -> ModelFile:
    members = {
        name: Member(
            arrays[f"{name}.input"],
            arrays[f"{name}.output"],
            arrays.get(f"{name}.vectors"),
            arrays[f"{name}.norms"] if f"{name}.vectors" in arrays else None,
        )
        for name in ("skipgram", "cbow", "glove", "fasttext")
        if f"{name}.input" in arrays
    }
    rare = features = ngrams = None
    if "rare.hashes" in arrays:
        rare = RareWords(arrays["rare.hashes"], arrays["rare.counts"])
    if "features.names" in arrays:
        features = Features(arrays["features.names"].tobytes(), arrays["features.vectors"])
    if "ngrams.hashing" in arrays:
        from w2v_cli.vectors.hashed_ngrams import NgramTable

        shortest, longest, buckets = arrays["ngrams.hashing"].tolist()
        rows = arrays["ngrams.stored"], arrays["ngrams.vectors"], arrays.get("ngrams.transform")
        ngrams = NgramTable(shortest, longest, buckets, *rows)
    words, counts, scales = arrays["words"].tobytes(), arrays.get("counts"), arrays.get("scales")
    vectors, norms = arrays["vectors"], arrays["norms"]
    return ModelFile(words, vectors, recipe, counts, members, rare, features, scales, norms, ngrams)


def _replicates_of(arrays: dict[str, Array]) -> Replicates | None:
    if "replicates.vectors" not in arrays:
        return None
    always = (arrays[f"replicates.{name}"] for name in ("vectors", "norms", "dispersions"))
    of_groups = (arrays.get(f"replicates.shuffled_{name}") for name in ("vectors", "counts"))
    return Replicates(*always, *of_groups)


def _checked(model: ModelFile) -> ModelFile:
    """Raises ValueError unless the arrays fit together."""
    size, dim = _count_lines(model.words), model.vectors.shape[-1]
    shapes: list[tuple[Array | None, tuple[int, ...]]] = [(model.vectors, (size, dim))]
    shapes += [(array, (size,)) for array in (model.norms, model.counts, model.scales)]
    for member in model.members.values():
        if member.vectors is not None:
            shapes += [(member.vectors, (size, member.vectors.shape[-1])), (member.norms, (size,))]
    if again := model.replicates:
        runs, shuffles = len(again.vectors), again.shuffled_counts
        shapes += [(again.vectors, (runs, size, dim)), (again.norms, (runs, size))]
        shapes.append((again.dispersions, (size,)))
        if shuffles is not None:
            shapes += [(shuffles[0], (size,)), (again.shuffled_vectors, (*shuffles.shape, dim))]
    if model.rare:
        shapes.append((model.rare.counts, model.rare.hashes.shape))
    if model.features:
        shapes.append((model.features.vectors, (_count_lines(model.features.names), dim)))
    if ngrams := model.ngrams:
        width = dim if ngrams.transform is None else len(ngrams.transform)
        shapes += [(ngrams.vectors, (len(ngrams.stored), width)), (ngrams.transform, (width, dim))]
    if not size * dim or any(array is not None and array.shape != shape for array, shape in shapes):
        raise ValueError
    return model


def _count_lines(text: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))
