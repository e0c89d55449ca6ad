"""Stored vectors of any precision, read a block at a time as float32."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from w2v_cli.base.array_file import damaged
from w2v_cli.base.arrays import BLOCK_ROWS, Array, slices
from w2v_cli.vectors.model_file import row_norms

Floats = NDArray[np.float32]
RowIndex = slice | Sequence[int] | NDArray[np.intp]


def unit(vectors: Array) -> Floats:
    """A vector, or each row, at length 1. Zero stays zero."""
    norms = row_norms(np.atleast_2d(vectors)).reshape(*vectors.shape[:-1], 1)
    return _divided(vectors, norms)


@dataclass(frozen=True)
class Matrix:
    stored: Array
    norms: Array
    scales: Array | None
    path: Path

    def __len__(self) -> int:
        return len(self.stored)

    def first(self, rows: int) -> "Matrix":
        return replace(self, stored=self.stored[:rows], norms=self.norms[:rows])

    def rows(self, rows: RowIndex) -> Floats:
        values = _widened(self.stored[rows])
        return values if self.scales is None else values * self.scales[rows][:, None]

    def unit_rows(self, rows: RowIndex) -> Floats:
        return _divided(_widened(self.stored[rows]), self.norms[rows][:, None])

    def cosines(self, directions: Floats) -> Floats:
        """The cosines of a few unit vectors with every row, in one pass and with no copy."""
        products = np.empty((len(directions), len(self)), np.float32)
        step = len(self) if self.stored.dtype == np.float32 else BLOCK_ROWS
        with np.errstate(all="ignore"):
            for span in slices(len(self), step):
                products[:, span] = directions @ _widened(self.stored[span]).T
            cosines = _divided(products, self.norms)
        self.check_cosines(cosines)
        return cosines

    def check_cosines(self, cosines: Floats) -> None:
        if not -1.01 < cosines.min() <= cosines.max() < 1.01:
            raise damaged(self.path, "its vectors have changed")

    def check_rows(self, rows: RowIndex) -> None:
        """A row's stored length doubles as its checksum, which costs a query nothing."""
        with np.errstate(all="ignore"):
            norms, stored = row_norms(self.stored[rows]), self.norms[rows]
            if not (abs(norms - stored) <= 1e-5 * stored).all():
                raise damaged(self.path, "its vectors have changed")


def _widened(values: Array) -> Floats:
    if values.dtype != np.float16:
        return values.astype(np.float32, copy=False)
    # Several times faster than numpy's cast: move the bits into place, then mend the exponent.
    bits = values.view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= ~0x70000000
    floats = bits.view(np.float32)
    floats *= np.float32(2.0**112)
    return floats


def _divided(values: Array, norms: Array) -> Floats:
    quotient: Floats = np.divide(values, np.where(norms > 0, norms, 1), dtype=np.float32)
    return quotient
