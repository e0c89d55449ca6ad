"""Each thread's own copies of the most used rows, and how their changes come together.

Cores that shared those rows would spend their time handing them back and forth. So each of T
threads trains its copies for a few milliseconds, then adds 1/T of their change to the common
matrix. In that time every thread has gone much of the way to the same place, so the sum of the
changes would overshoot, while their mean is stable for any T.
"""

from typing import Any, NamedTuple

from w2v_cli.base.compiling import inlined
from w2v_cli.training.kernels.memory import PaddedMatrix
from w2v_cli.training.kernels.simd import address_of, choose, load_strip, store_strip, strips


class ThreadView(NamedTuple):
    """A matrix as one thread sees it: the first `hot` rows are its own copies."""

    shared: PaddedMatrix
    own: PaddedMatrix
    hot: int
    copied: PaddedMatrix
    """What `own` held after the last exchange."""


@inlined
def address_in(rows: ThreadView, row: int) -> Any:
    return address_of(choose(row < rows.hot, rows.own, rows.shared), row)


@inlined
def exchange(rows: ThreadView, share: float) -> None:
    """Hand in a share of this thread's changes, and take over those of the others."""
    for row in range(rows.hot):
        for strip in range(strips(rows.own)):
            merged = load_strip(rows.shared, row, strip)
            if share:
                change = load_strip(rows.own, row, strip) - load_strip(rows.copied, row, strip)
                merged = merged + share * change
                store_strip(rows.shared, row, strip, merged)
            store_strip(rows.own, row, strip, merged)
            store_strip(rows.copied, row, strip, merged)
