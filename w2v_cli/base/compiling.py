"""numba's compiler, with a cache on disk that is safe to share and may be missing or damaged.

numba numbers a function's entries in one index, without a lock. Two first runs at once can thus
leave one signature with the other's code, and kernels that take bare pointers would then write
out of bounds. Here each signature has files of its own, and a checksum that ties them to it.
"""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numba
import xxhash
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import IndexDataCacheFile
from numba.core.types import unliteral
from numba.extending import intrinsic


def compiled[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """`numba.njit` with these options, kept on disk."""
    options["no_cfunc_wrapper"] = True

    def decorate(function: Function) -> Function:
        dispatcher: Any = numba.njit(**options)(function)
        with suppress(RuntimeError):  # No folder can be written, so each run compiles.
            dispatcher.enable_caching()
            cache = dispatcher._cache
            cache._cache_file = _CheckedEntries(Path(cache.cache_path), function)
        return cast(Function, dispatcher)

    return decorate


def inlined[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """Marks a function that only compiled code calls."""
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    dispatcher: Any = numba.njit(error_model="numpy", forceinline=True, **options)(function)
    # numba would compile it anew for each constant that it is given.
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda kinds, named: resolve([*map(unliteral, kinds)], named)
    return cast(Function, dispatcher)


def emit_prefetch(
    builder: Any, pointer: Any, index: Any, size: int = 1, writes: bool = False
) -> None:
    """Instructions that start to fetch `size` bytes from an item on. No address is an error."""
    number, byte_pointer = ir.IntType(32), ir.IntType(8).as_pointer()
    kind = ir.FunctionType(ir.VoidType(), [byte_pointer, number, number, number])
    fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    start = builder.bitcast(builder.gep(pointer, [index]), byte_pointer)
    hints = [number(int(writes)), number(3), number(1)]  # Into every level of cache, as data.
    for offset in range(0, size, 64):
        builder.call(fetch, [builder.gep(start, [number(offset)]), *hints])


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        start = context.make_array(array)(context, builder, values[0]).data
        emit_prefetch(builder, start, values[1])

    return numba.void(array, numba.int64), generate


prefetch_item = cast(Callable[[Any, int], None], intrinsic(_prefetch))
"""In compiled code: starts to fetch `array[index]`."""


class _CheckedEntries:
    """Takes the place of numba's `IndexDataCacheFile`, and uses one of those for each entry."""

    def __init__(self, folder: Path, function: Callable[..., Any]) -> None:
        self._folder, self._source = folder, Path(inspect.getfile(function))
        self._name = f"{self._source.stem}.{function.__name__}"

    def load(self, key: tuple[Any, ...]) -> Any:
        stem = self._stem(key)
        with suppress(OSError):
            if (self._folder / f"{stem}.checksum").read_bytes() == self._checksum(stem):
                return self._files(stem).load(stem)
        return None

    def save(self, key: tuple[Any, ...], code: Any) -> None:
        stem = self._stem(key)
        with suppress(OSError):
            self._files(stem).flush()
            self._files(stem).save(stem, code)
            (self._folder / f"{stem}.checksum").write_bytes(self._checksum(stem))

    def _stem(self, key: tuple[Any, ...]) -> str:
        """The name of an entry's files.

        numba's key holds the signature, the processor and a hash of the bytecode.
        """
        identity = repr((key, sys.version, numba.__version__))
        return f"{self._name}-{xxhash.xxh3_64_hexdigest(identity.encode())}"

    def _files(self, stem: str) -> Any:
        return IndexDataCacheFile(str(self._folder), stem, "")

    def _checksum(self, stem: str) -> bytes:
        digest = xxhash.xxh3_128(stem.encode())
        for path in (self._source, *sorted(self._folder.glob(f"{stem}.*nb[ic]"))):
            digest.update(path.read_bytes())
        return digest.digest()
