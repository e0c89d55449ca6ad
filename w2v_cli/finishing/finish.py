"""From raw weights to the vectors that queries use and `export` writes.

Results are built a block at a time in mapped files, so they take no memory beside the matrices.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from w2v_cli.arrays import Array, row_blocks
from w2v_cli.errors import W2VError
from w2v_cli.finishing.ngram_transform import aligned
from w2v_cli.finishing.settings import FinishSettings
from w2v_cli.finishing.subword_blend import Spellings
from w2v_cli.vectors.matrix import unit
from w2v_cli.vectors.model_file import Member, ModelFile

Rows = Callable[[slice], Array]

CONTEXT_SHARE = {"skipgram": 1, "cbow": 2, "fasttext": 1}
FLATTENING = 0.25
# With few words to a dimension, the strongest directions are the meaning, and must stay strong.
_WORDS_PER_DIMENSION_TO_FLATTEN = 100, 1500


def finish(model: ModelFile, settings: FinishSettings, scratch: Path, threads: int) -> ModelFile:
    """The model with new vectors, made from its members' weights, its words and their counts.

    The vectors that it had are not read. The new ones are mapped from files in `scratch`.
    """
    recipe = replace(model.recipe, settings=model.recipe.settings | settings.for_recipe())
    model = replace(model, recipe=recipe, features=None, scales=None, norms=None)
    model = replace(model, ngrams=model.ngrams and replace(model.ngrams, transform=None))
    if settings.plain:
        inputs = {name: member.input for name, member in model.members.items()}
        first = next(iter(inputs.values()))
        if settings.dim not in (None, first.shape[1]):
            raise W2VError(
                f"--plain vectors have the {first.shape[1]} numbers that were trained. "
                f"Leave out --dim, or train again with --dim {settings.dim}."
            )
        return _with_vectors(model, first, inputs)

    assert model.counts is not None
    words = model.words.split(b"\n")[:-1]
    spellings = Spellings(words, model.counts) if settings.uses_chars else None
    with threadpool_limits(threads):
        finished = {}
        for name, member in model.members.items():
            share = _context_share(name, recipe.settings.get("loss"), len(words))
            finished[name] = vectors = _balanced(member, share, scratch / name)
            if spellings:
                spellings.blend_into(vectors)
        dim = settings.dim or vectors.shape[1]
        if len(finished) > 1 or dim != vectors.shape[1]:
            vectors = _combined(list(finished.values()), dim, scratch / "ensemble")
        if model.ngrams:
            ngrams = aligned(model.ngrams, model.members["fasttext"].input, vectors)
            return replace(_with_vectors(model, vectors, finished), ngrams=ngrams)
    features = spellings.features(vectors) if spellings else None
    return replace(_with_vectors(model, vectors, finished), features=features)


def kind_of(member: str) -> str:
    """The method that trained a member. `cbow` and `cbow-2` are both of the kind `cbow`."""
    return member.partition("-")[0]


def _with_vectors(model: ModelFile, vectors: Array, of_members: dict[str, Array]) -> ModelFile:
    """Only the members of an ensemble keep vectors of their own."""
    members = {
        name: replace(member, vectors=of_members[name] if len(of_members) > 1 else None, norms=None)
        for name, member in model.members.items()
    }
    return replace(model, vectors=vectors, members=members)


def _context_share(member: str, loss: str | None, words: int) -> float:
    if loss == "hierarchical":
        return 0  # Its outputs belong to the tree, not to words.
    # On a small corpus, the whole share gains less on analogies than it costs on similarity.
    return CONTEXT_SHARE[kind_of(member)] * float(np.interp(words, (50_000, 150_000), (0.5, 1)))


def _balanced(member: Member, context_share: float, path: Path) -> Array:
    """Word plus context vectors, centred, with the strongest directions turned down.

    Those few directions mostly tell frequency and genre, and would swamp every cosine.
    """

    def rows(block: slice) -> Array:
        return np.asarray(member.input[block] + context_share * member.output[block])

    words, dim = member.input.shape
    blocks = row_blocks(member.input)
    mean = np.sum([rows(block).sum(axis=0) for block in blocks], axis=0) / np.float32(words)
    strength = np.interp(words / dim, _WORDS_PER_DIMENSION_TO_FLATTEN, (0, FLATTENING))
    if not strength:
        return _mapped((rows(block) - mean for block in blocks), dim, path)
    variances, axes = _principal_axes(lambda block: rows(block) - mean, blocks)
    gains = np.maximum(variances / variances.mean(), 0.01) ** -strength
    transform = ((axes * gains) @ axes.T).astype(np.float32)
    return _mapped(((rows(block) - mean) @ transform for block in blocks), dim, path)


def _combined(members: list[Array], dim: int, path: Path) -> Array:
    """The members' unit vectors side by side, cut back to `dim` numbers by PCA."""

    def rows(block: slice) -> Array:
        return np.hstack([unit(vectors[block]) for vectors in members])

    if dim > (most := sum(vectors.shape[1] for vectors in members)):
        raise W2VError(
            f"These weights give at most --dim {most}. Ask for less, or train with --dim {dim}."
        )
    blocks = row_blocks(members[0])
    strongest = _principal_axes(rows, blocks)[1][:, ::-1][:, :dim].astype(np.float32)
    return _mapped((rows(block) @ strongest for block in blocks), dim, path)


def _principal_axes(rows: Rows, blocks: list[slice]) -> tuple[Array, Array]:
    """Variances in rising order, up to a common factor, and their axes as columns."""
    scatter = sum((values.T @ values).astype(np.float64) for values in map(rows, blocks))
    return np.linalg.eigh(scatter)


def _mapped(blocks: Iterable[Array], dim: int, path: Path) -> Array:
    with path.open("wb") as stream:
        stream.writelines(block.tobytes() for block in blocks)
    return np.asarray(np.memmap(path, np.float32, "r+")).reshape(-1, dim)
