"""numpy arrays as kernels see them: bare pointers, with no reference counts or index checks.

A `PaddedMatrix` and a `Tile` have their shape in their compiled type, so rows live in registers.
numba compiles the kernels once for each shape and keeps them on disk.
"""

import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numba import config, from_dtype, types
from numba.core.codegen import get_host_cpu_features
from numba.extending import NativeValue, models, register_model, unbox

from w2v_cli.base.arrays import Array

_FEATURES = vars(config)["CPU_FEATURES"]  # NUMBA_CPU_FEATURES, which can rule instructions out.
if _FEATURES is None:
    _FEATURES = get_host_cpu_features()
LANES = 16 if "+avx512f" in _FEATURES else 8
"""Floats that one instruction handles."""
REGISTERS = 32 if LANES == 16 else 16
# GloVe's update holds two strips, a factor and a loaded vector.
_STRIP_VECTORS_AT_MOST = (REGISTERS - 2) // 2
_CACHE_LINE, _HUGE_PAGE = 64, 2 << 20

# numba's cache notices changes to a function's own file, but not to the files that it calls.
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


class PointerType(types.CPointer):
    def __init__(self, dtype: Any, shape: tuple[int, ...]) -> None:
        self.shape = shape
        super().__init__(dtype)  # type: ignore[no-untyped-call]
        self.name = f"{dtype}_{shape}_{_SOURCES:x}"

    @property
    def key(self) -> str:
        return self.name


class Buffer:
    """In a kernel, `buffer[index]` reads and writes the array."""

    def __init__(self, array: Array, *shape: int) -> None:
        assert array.flags.c_contiguous
        self.array, self.address = array, array.ctypes.data
        self._numba_type_ = PointerType(from_dtype(array.dtype), shape)

    def __getitem__(self, index: int) -> Any:
        return self.array[index]

    def __setitem__(self, index: int, value: Any) -> None:
        self.array[index] = value


class PaddedMatrix(Buffer):
    """Rows from `padded_rows`, which kernels reach a strip at a time through `simd`."""

    def __init__(self, array: Array) -> None:
        strips, strip_length = _strips_for(array.shape[1])
        assert array.shape[1] == strips * strip_length and array.dtype == np.float32
        super().__init__(array, strips, strip_length)


class Tile(Buffer):
    """A few rows for `products`, laid out as (vectors in a row, rows, `LANES`)."""

    def __init__(self, height: int, dim: int) -> None:
        self.height, vectors = height, -(-dim // LANES)
        super().__init__(aligned_zeros(vectors * height * LANES, np.float32), height, vectors)


def padded_width(dim: int) -> int:
    strips, strip_length = _strips_for(dim)
    return strips * strip_length


def padded_rows(count: int, dim: int) -> Array:
    """Zeros, in rows of whole strips. Training leaves the padding at zero."""
    return aligned_zeros(count * padded_width(dim), np.float32).reshape(count, padded_width(dim))


def aligned_zeros(count: int, dtype: type) -> Array:
    """On cache lines of its own, so that no load straddles two and threads share none."""
    size = count * np.dtype(dtype).itemsize
    block = np.zeros(size + 2 * _CACHE_LINE, np.uint8)
    return block[-block.ctypes.data % _CACHE_LINE :][:size].view(dtype)


def on_huge_pages(table: Array) -> Array:
    """A copy that is cheap to read at random. numpy asks Linux for huge pages from 4 MB up."""
    block = np.empty(table.nbytes + 2 * _HUGE_PAGE, np.uint8)
    copy = block[-block.ctypes.data % _HUGE_PAGE :][: table.nbytes].view(table.dtype)
    copy[:] = table.reshape(-1)
    return copy.reshape(table.shape)


def _strips_for(dim: int) -> tuple[int, int]:
    vectors = -(-dim // LANES)
    strips = -(-vectors // _STRIP_VECTORS_AT_MOST)
    return strips, -(-vectors // strips) * LANES


register_model(PointerType)(models.PointerModel)


@unbox(PointerType)  # type: ignore[untyped-decorator]
def _unbox_pointer(kind: PointerType, value: Any, unboxing: Any) -> Any:
    address = unboxing.pyapi.object_getattr_string(value, "address")
    pointer = unboxing.pyapi.long_as_voidptr(address)
    unboxing.pyapi.decref(address)
    return NativeValue(unboxing.builder.bitcast(pointer, unboxing.context.get_value_type(kind)))
