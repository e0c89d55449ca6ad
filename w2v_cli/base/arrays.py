"""Small array helpers that both training and queries need."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]

# Small enough to stay in the cache between being converted and being multiplied.
BLOCK_ROWS = 2048


def word_hashes(words: Iterable[bytes]) -> NDArray[np.uint64]:
    import xxhash

    return np.fromiter(map(xxhash.xxh3_64_intdigest, words), np.uint64)


def map_array(path: Path, dtype: DTypeLike) -> Array:
    """A file of raw numbers, mapped for reading. Unlike `np.memmap`, it may be empty."""
    return np.asarray(np.memmap(path, dtype, "r")) if path.stat().st_size else np.empty(0, dtype)


def read_into(array: Array, path: Path, start: int) -> Array:
    """Fills `array` from item `start` of a file on, and returns as much as the file filled.

    Unlike mapped pages, what is read does not pile up in the process's memory.
    """
    with path.open("rb") as stream:
        stream.seek(start * array.itemsize)
        return array[: stream.readinto(array.view(np.uint8).data) // array.itemsize]


def slices(size: int, step: int = BLOCK_ROWS) -> Iterator[slice]:
    return (slice(start, min(start + step, size)) for start in range(0, size, step))


def row_blocks(matrix: Array, numbers: int = 1 << 18) -> list[slice]:
    """Slices of about so many numbers, for work on a matrix that must not be copied whole."""
    return list(slices(len(matrix), max(1, numbers // matrix.shape[1])))
