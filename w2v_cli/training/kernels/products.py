"""Small matrix products between scattered rows and a `Tile`, with their sums held in registers.

For n rows R, given by their addresses, a tile H of b rows, and n × b weights W in row order:

    multiply_transposed    W  = R Hᵀ
    combine                H  = Wᵀ R
    add_to_rows            R += W H

A row is thus read once for all b. While a product runs it prefetches, at an even pace, the rows
that later ones will need: prefetches in a burst stall the core, and then nothing overlaps them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from w2v_cli.base.compiling import emit_prefetch
from w2v_cli.training.kernels.memory import LANES, REGISTERS
from w2v_cli.training.kernels.simd import (
    FLOATS,
    FUSE,
    broadcast,
    emit_keep_rolled,
    instruction,
    returns,
    sums_of_each,
)

PLACE, PACE, FIRST_ADDRESS = 0, 1, 2
"""Where things are in a queue of rows to prefetch. The first two count rows in units of ROW."""
ROW = 1 << 32

_ROWS_FETCHED_BY_COMBINE = 3
_COLUMNS_PER_LINE = 16 // LANES
_LONG = ir.IntType(64)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


@instruction
def multiply_transposed(_: Any, weights: Any, rows: Any, count: Any, tile: Any, queue: Any) -> Any:
    """W = R Hᵀ. Takes `LANES` / b rows at a time, so any valid addresses must follow the last."""
    height, vectors = tile.shape

    def emit(builder: Any, weights: Any, rows: Any, count: Any, tile: Any, queue: Any) -> None:
        code, step = _Emitter(builder, tile, height, vectors, queue), LANES // height
        with code.loop(0, count, step) as first:
            starts = [code.row(rows, first, k) for k in range(step)]
            sums = code.zeros(LANES)
            for column in code.columns():
                ours = code.tile_column(column)
                for k, start in enumerate(starts):
                    theirs = code.load(start, column)
                    for b in range(height):
                        code.accumulate(sums[k * height + b], theirs, ours[b])
            into = builder.gep(weights, [builder.mul(first, _LONG(height))])
            code.store(sums_of_each(builder, list(map(builder.load, sums))), into, _LONG(0))

    return _called("multiply_transposed", (weights, rows, types.int64, tile, queue), emit)


@instruction
def combine(_: Any, tile: Any, weights: Any, rows: Any, count: Any, queue: Any) -> Any:
    height, vectors = tile.shape

    def emit(builder: Any, tile: Any, weights: Any, rows: Any, count: Any, queue: Any) -> None:
        code = _Emitter(builder, tile, height, vectors, queue)
        coming = [code.next_in_queue() for _ in range(_ROWS_FETCHED_BY_COMBINE)]
        for columns in code.strips():
            for row in coming:
                code.prefetch(row, columns)
            sums = [code.zeros(height) for _ in columns]
            with code.loop(0, count) as index:
                start = code.row(rows, index)
                theirs = [code.load(start, column) for column in columns]
                for b in range(height):
                    weight = code.weight(weights, index, b)
                    for vector, column_sums in zip(theirs, sums, strict=True):
                        code.accumulate(column_sums[b], weight, vector)
            for column, column_sums in zip(columns, sums, strict=True):
                for b, total in enumerate(column_sums):
                    code.store(builder.load(total), tile, code.in_tile(column, b))

    return _called("combine", (tile, weights, rows, types.int64, queue), emit)


@instruction
def add_to_rows(_: Any, rows: Any, count: Any, weights: Any, tile: Any, queue: Any) -> Any:
    """R += W H. Takes two rows at a time, and so writes one more entry after `rows` and `weights`.

    A row that is listed twice gets both changes.
    """
    height, vectors = tile.shape

    def emit(builder: Any, rows: Any, count: Any, weights: Any, tile: Any, queue: Any) -> None:
        code = _Emitter(builder, tile, height, vectors, queue)
        code.append_idle_row(rows, weights, count)
        with code.loop(0, count, 2) as first:
            pair = first, builder.add(first, _LONG(1))
            starts = [code.row(rows, index) for index in pair]
            factors = [[code.weight(weights, index, b) for b in range(height)] for index in pair]
            for column in code.columns():
                ours = code.tile_column(column)
                for start, row_factors in zip(starts, factors, strict=True):
                    vector = code.load(start, column)
                    for factor, own in zip(row_factors, ours, strict=True):
                        vector = code.fused(vector, factor, own)
                    code.store(vector, start, column)

    return _called("add_to_rows", (rows, types.int64, weights, tile, queue), emit)


@instruction
def squared_lengths(_: Any, tile: Any) -> Any:
    """The squared lengths of a tile's b rows. Lane k has that of row k % b."""
    height, vectors = tile.shape

    def emit(builder: Any, tile: Any) -> Any:
        code = _Emitter(builder, tile, height, vectors)
        sums = code.zeros(height)
        with code.loop(0, vectors) as column:
            for total, vector in zip(sums, code.tile_column(column), strict=True):
                code.accumulate(total, vector, vector)
        return [sums_of_each(builder, list(map(builder.load, sums)) * (LANES // height))]

    return returns(FLOATS, (tile,), emit)


@instruction
def turns_for(_: Any, tile: Any, sources: Any, targets: Any) -> Any:
    """How often the queue advances in a step: two products on sources, three on targets."""

    def emit(builder: Any, _: Any, sources: Any, targets: Any) -> Any:
        turns = _LONG(2 * _ROWS_FETCHED_BY_COMBINE)
        for count, step in (targets, LANES // tile.shape[0]), (targets, 2), (sources, 2):
            blocks = builder.udiv(builder.add(count, _LONG(step - 1)), _LONG(step))
            turns = builder.add(turns, blocks)
        return turns

    return returns(types.int64, (tile, types.int64, types.int64), emit)


def _called(name: str, kinds: tuple[Any, ...], emit: Callable[..., None]) -> Any:
    """An intrinsic whose code is a function of its own, which has all the registers to itself."""

    def call(builder: Any, *values: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        if not function.blocks:
            function.linkage = "internal"
            function.attributes.add("noinline")
            emit(inner := ir.IRBuilder(function.append_basic_block()), *function.args)
            inner.ret_void()
        builder.call(function, values)

    return returns(types.void, kinds, call)


class _Emitter:
    """The pieces that the products are made of. A column is `LANES` numbers wide."""

    def __init__(
        self, builder: Any, tile: Any, height: int, vectors: int, queue: Any = None
    ) -> None:
        self._builder, self._tile, self._queue = builder, tile, queue
        self._height, self._vectors = height, vectors

    @contextmanager
    def loop(self, start: int, stop: Any, step: int = 1) -> Iterator[Any]:
        """Runs at least once. A way around it would make LLVM shuffle the sums at every turn."""
        builder, stop = self._builder, _LONG(stop) if isinstance(stop, int) else stop
        counter = cgutils.alloca_once_value(builder, _LONG(start))
        body, after = builder.append_basic_block(), builder.append_basic_block()
        builder.branch(body)
        builder.position_at_end(body)
        emit_keep_rolled(builder)
        yield (index := builder.load(counter))
        builder.store(following := builder.add(index, _LONG(step)), counter)
        builder.cbranch(builder.icmp_signed("<", following, stop), body, after)
        builder.position_at_end(after)

    def strips(self) -> Iterator[list[Any]]:
        """The body of a loop over strips, for each of their one or two widths, with its columns."""
        # The registers hold a strip of each of the tile's rows, one of another row, and a weight.
        count = -(-self._vectors // ((REGISTERS - 1) // (self._height + 1)))
        width, wider = divmod(self._vectors, count)
        middle = wider * (width + 1)
        for start, stop, step in (0, middle, width + 1), (middle, self._vectors, width):
            if start < stop:
                with self.loop(start, stop, step) as first:
                    yield [self._builder.add(first, _LONG(k)) for k in range(step)]

    def columns(self) -> Iterator[Any]:
        """The body of a loop over all columns, which prefetches the queue's next row in step."""
        coming = self.next_in_queue()
        middle = self._vectors - self._vectors % _COLUMNS_PER_LINE
        for start, stop in (0, middle), (middle, self._vectors):
            if step := min(stop - start, _COLUMNS_PER_LINE):
                with self.loop(start, stop, step) as first:
                    line = [self._builder.add(first, _LONG(k)) for k in range(step)]
                    self.prefetch(coming, line)
                    yield from line

    def next_in_queue(self) -> Any:
        """The next row to prefetch. The pace is a fraction, so one may come twice or not at all."""
        builder = self._builder
        at_place, at_pace = (builder.gep(self._queue, [_LONG(at)]) for at in (PLACE, PACE))
        place = builder.load(at_place)
        builder.store(builder.add(place, builder.load(at_pace)), at_place)
        return self.row(self._queue, builder.udiv(place, _LONG(ROW)), FIRST_ADDRESS)

    def prefetch(self, row: Any, columns: list[Any]) -> None:
        first = self._builder.mul(columns[0], _LONG(LANES))
        emit_prefetch(self._builder, row, first, 4 * LANES * len(columns), writes=True)

    def append_idle_row(self, rows: Any, weights: Any, count: Any) -> None:
        """The first row once more, with weights of zero."""
        builder = self._builder
        builder.store(builder.load(rows), builder.gep(rows, [count]))
        for b in range(self._height):
            builder.store(ir.FloatType()(0), builder.gep(weights, [self.in_tile(count, b)]))

    def row(self, addresses: Any, index: Any, further: int = 0) -> Any:
        builder = self._builder
        address = builder.load(builder.gep(addresses, [builder.add(index, _LONG(further))]))
        return builder.inttoptr(address, ir.FloatType().as_pointer())

    def weight(self, weights: Any, index: Any, b: int) -> Any:
        at = self._builder.gep(weights, [self.in_tile(index, b)])
        return broadcast(self._builder, self._builder.load(at))

    def in_tile(self, column: Any, b: int) -> Any:
        return self._builder.add(self._builder.mul(column, _LONG(self._height)), _LONG(b))

    def tile_column(self, column: Any) -> list[Any]:
        return [self.load(self._tile, self.in_tile(column, b)) for b in range(self._height)]

    def load(self, start: Any, column: Any) -> Any:
        return self._builder.load(self._address(start, column), align=4)

    def store(self, vector: Any, start: Any, column: Any) -> None:
        self._builder.store(vector, self._address(start, column), align=4)

    def zeros(self, count: int) -> list[Any]:
        return [cgutils.alloca_once_value(self._builder, _VECTOR(None)) for _ in range(count)]

    def fused(self, total: Any, left: Any, right: Any) -> Any:
        return self._builder.fadd(total, self._builder.fmul(left, right, flags=FUSE), flags=FUSE)

    def accumulate(self, total: Any, left: Any, right: Any) -> None:
        self._builder.store(self.fused(self._builder.load(total), left, right), total)

    def _address(self, start: Any, column: Any) -> Any:
        return self._builder.gep(self._builder.bitcast(start, _VECTOR.as_pointer()), [column])
