"""From raw weights to the vectors that queries use and `export` writes.

Results are built a block at a time in mapped files, so they take no memory beside the matrices.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from w2v_cli.arrays import Array, row_blocks
from w2v_cli.finishing.subword_blend import Spellings
from w2v_cli.recipe import Recipe
from w2v_cli.tokens.vocabulary import Vocabulary
from w2v_cli.training.plan import Plan
from w2v_cli.vectors.matrix import unit
from w2v_cli.vectors.model_file import Member, ModelFile, RareWords

Rows = Callable[[slice], Array]

CONTEXT_SHARE = {"skipgram": 1, "cbow": 2}
FLATTENING = 0.25
# With few words to a dimension, the strongest directions are the meaning, and must stay strong.
_WORDS_PER_DIMENSION_TO_FLATTEN = 100, 1500


def finish(
    members: dict[str, Member],
    vocabulary: Vocabulary,
    plan: Plan,
    recipe: Recipe,
    scratch: Path,
    threads: int,
) -> ModelFile:
    spellings = Spellings(vocabulary.words, vocabulary.counts) if plan.chars else None
    with threadpool_limits(threads):
        finished = {}
        for name, member in members.items():
            share = _context_share(name, plan, len(vocabulary.words))
            finished[name] = vectors = _balanced(member, share, scratch / name)
            if spellings:
                spellings.blend_into(vectors)
        if len(members) > 1:
            members = {name: replace(members[name], vectors=finished[name]) for name in members}
            vectors = _combined(list(finished.values()), scratch / "ensemble")
    return ModelFile(
        b"\n".join([*vocabulary.words, b""]),
        vectors,
        recipe,
        vocabulary.counts,
        members,
        RareWords(vocabulary.rare_hashes, vocabulary.rare_counts),
        spellings.features(vectors) if spellings else None,
    )


def _context_share(member: str, plan: Plan, words: int) -> float:
    if plan.loss == "hierarchical":
        return 0  # Its outputs belong to the tree, not to words.
    # On a small corpus, the whole share gains less on analogies than it costs on similarity.
    return CONTEXT_SHARE[member] * float(np.interp(words, (50_000, 150_000), (0.5, 1)))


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


def _combined(members: list[Array], path: Path) -> Array:
    """The members' unit vectors side by side, cut back to one member's width by PCA."""

    def rows(block: slice) -> Array:
        return np.hstack([unit(vectors[block]) for vectors in members])

    blocks, dim = row_blocks(members[0]), members[0].shape[1]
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
