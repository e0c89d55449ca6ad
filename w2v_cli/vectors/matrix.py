"""Stored vectors of any precision, read a block at a time as float32."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from w2v_cli.arrays import Array
from w2v_cli.vectors.model_file import damaged, row_norms

Floats = NDArray[np.float32]
Rows = slice | Sequence[int] | NDArray[np.intp]

# Small enough to stay in the cache between being converted and being multiplied.
BLOCK_ROWS = 2048


def unit(vectors: Array) -> Floats:
    """A vector, or each row, at length 1. Zero stays zero."""
    norms = row_norms(np.atleast_2d(vectors)).reshape(*vectors.shape[:-1], 1)
    return _divided(vectors, norms)


def spans(size: int, step: int = BLOCK_ROWS) -> Iterator[slice]:
    return (slice(start, min(start + step, size)) for start in range(0, size, step))


@dataclass(frozen=True)
class Matrix:
    stored: Array
    norms: Array
    scales: Array | None
    path: Path

    def __len__(self) -> int:
        return len(self.stored)

    def rows(self, rows: Rows) -> Floats:
        values = self.stored[rows].astype(np.float32, copy=False)
        return values if self.scales is None else values * self.scales[rows][:, None]

    def unit_rows(self, rows: Rows) -> Floats:
        return _divided(self.stored[rows], self.norms[rows][:, None])

    def cosines(self, directions: Floats) -> Floats:
        """Of a few unit vectors with every row: one pass over the file, and no copy of it."""
        products = np.empty((len(directions), len(self)), np.float32)
        step = len(self) if self.stored.dtype == np.float32 else BLOCK_ROWS
        with np.errstate(all="ignore"):
            for span in spans(len(self), step):
                block = self.stored[span].astype(np.float32, copy=False)
                products[:, span] = directions @ block.T
            cosines = _divided(products, self.norms)
        self.check_cosines(cosines)
        return cosines

    def check_cosines(self, cosines: Floats) -> None:
        if not cosines.max(initial=0) < 1.01:
            raise damaged(self.path, "its vectors have changed")

    def check_rows(self, rows: Rows) -> None:
        """A row's stored length doubles as its checksum, which costs a query nothing."""
        with np.errstate(all="ignore"):
            norms, stored = row_norms(self.stored[rows]), self.norms[rows]
            if not (abs(norms - stored) <= 1e-5 * stored).all():
                raise damaged(self.path, "its vectors have changed")


def _divided(values: Array, norms: Array) -> Floats:
    quotient: Floats = np.divide(values, np.where(norms > 0, norms, 1), dtype=np.float32)
    return quotient
