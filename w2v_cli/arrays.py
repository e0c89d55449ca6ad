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
