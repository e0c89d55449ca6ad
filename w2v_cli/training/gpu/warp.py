"""A warp: the threads that share one stretch of text. Each block of the grid is a single warp."""

import importlib
from collections.abc import Callable
from typing import Any, cast

# By name, because numba-cuda puts its own module in this place where type checkers cannot see it.
cuda: Any = importlib.import_module("numba.cuda")

LANES = 32
_ALL_LANES = 0xFFFFFFFF


def on_device[Function: Callable[..., Any]](function: Function) -> Function:
    return cast(Function, cuda.jit(device=True, fastmath=True)(function))


@on_device
def warp_sum(value: Any) -> Any:
    """The sum of all lanes' values. Every lane must call it, and every lane gets the total."""
    for distance in (16, 8, 4, 2, 1):
        if distance < LANES:
            value += cuda.shfl_xor_sync(_ALL_LANES, value, distance)
    return value
