"""Small array helpers that both training and queries need."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


def word_hashes(words: Iterable[bytes]) -> NDArray[np.uint64]:
    import xxhash

    return np.fromiter(map(xxhash.xxh3_64_intdigest, words), np.uint64)


def map_array(path: Path, dtype: DTypeLike) -> Array:
    """A file of raw numbers, mapped for reading. Unlike `np.memmap`, it may be empty."""
    return np.asarray(np.memmap(path, dtype, "r")) if path.stat().st_size else np.empty(0, dtype)


def row_blocks(matrix: Array, numbers: int = 1 << 18) -> list[slice]:
    """Slices of about so many numbers, for work on a matrix that must not be copied whole."""
    rows = max(1, numbers // matrix.shape[1])
    return [slice(start, min(start + rows, len(matrix))) for start in range(0, len(matrix), rows)]
