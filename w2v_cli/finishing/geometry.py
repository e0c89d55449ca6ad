"""Centring, whitening and PCA, a block at a time and in mapped files, to take little memory."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from w2v_cli.base.arrays import Array, slices
from w2v_cli.vectors.matrix import unit

RowSource = Callable[[slice], Array]
"""Gives a block of a matrix that is never held whole."""


@dataclass(frozen=True)
class Frequencies:
    """What the counts say of each word. None of it depends on which other words were kept."""

    counts: Array
    tokens: int

    def rising(self, half_at: float) -> Array:
        """From 0 for a word never seen to 1 for a very frequent one, and a half at this count."""
        return np.asarray(self.counts / (self.counts + half_at), np.float32)

    def by_size(self, small: float, large: float) -> float:
        """`small` up to a million tokens, `large` from 30 million, and on a log scale between."""
        return float(np.interp(np.log(self.tokens), np.log([1e6, 3e7]), (small, large)))

    @cached_property
    def reliability(self) -> Array:
        """A word's weight in any mean. The rare tail, which --min-count cuts, has little say."""
        return self.rising(30)

    @cached_property
    def keyness(self) -> Array:
        """Near 1 for the words that the corpus is about, such as a novel's heroes.

        The corpus knows these better than their spelling or any teacher does.
        """
        squares = (self.counts / max(3e-4 * self.tokens, 100)) ** 2
        return np.asarray(squares / (1 + squares), np.float32)


def whitened(rows: RowSource, weights: Array, strength: float, path: Path) -> Array:
    """Unit rows, after centring and scaling each principal axis by its variance ** -strength.

    The few strongest directions mostly tell frequency and genre, and would swamp every cosine.
    """
    mean, variances, axes = _principal_axes(rows, weights)
    gains = np.maximum(variances / max(variances.mean(), 1e-30), 0.01) ** -strength
    transform = ((axes * gains) @ axes.T).astype(np.float32)
    return mapped((unit((rows(block) - mean) @ transform) for block in slices(len(weights))), path)


def strongest_subspace(rows: RowSource, weights: Array, dim: int) -> tuple[Array, Array]:
    """The mean, and a basis for the `dim` strongest principal directions, as columns.

    Of all such bases it is the nearest to the rows' own first coordinates. The principal axes
    themselves swap and flip at the least change, and would give an updated model a new space.
    """
    mean, _, axes = _principal_axes(rows, weights)
    left, _, right = np.linalg.svd(axes[:dim, :dim])
    return mean, axes[:, :dim] @ (left @ right).T


def _principal_axes(rows: RowSource, weights: Array) -> tuple[Array, Array, Array]:
    """The weighted mean, the variances in falling order, and their axes as columns."""
    total = weights.sum(dtype=np.float64)
    blocks = list(slices(len(weights)))
    mean = (np.sum([weights[each] @ rows(each) for each in blocks], axis=0) / total).astype("f4")
    centred = ((rows(block) - mean) * np.sqrt(weights[block, None]) for block in blocks)
    scatter = sum((values.T @ values).astype(np.float64) for values in centred)
    variances, axes = np.linalg.eigh(scatter / total)
    return mean, variances[::-1], axes[:, ::-1].astype(np.float32)


def mapped(blocks: Iterable[Array], path: Path) -> Array:
    """The blocks as one matrix, which lives in the file at `path` and may be changed."""
    with path.open("wb") as stream:
        for block in blocks:
            stream.write(np.ascontiguousarray(block, np.float32).data)
    return np.asarray(np.memmap(path, np.float32, "r+")).reshape(-1, block.shape[1])
