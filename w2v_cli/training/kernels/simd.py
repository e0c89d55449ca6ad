"""Vector instructions for numba, as portable LLVM vector types.

A vector is `LANES` numbers, or several times that for one strip of a matrix row. `+ - * /` work
lane by lane, and a plain number stands for itself in every lane.
"""

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from w2v_cli.base.compiling import emit_prefetch
from w2v_cli.training.kernels.memory import LANES

_INT = ir.IntType(32)
FUSE = ["contract"]


class VectorType(types.Type):
    """An array of native vectors: LLVM takes one long vector of odd length apart into scalars."""

    def __init__(self, dtype: Any, registers: int) -> None:
        self.dtype, self.registers = dtype, registers
        super().__init__(f"{dtype}x{LANES}x{registers}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: VectorType) -> None:
        native = ir.VectorType(manager.lookup(kind.dtype).get_value_type(), LANES)
        layout = ir.ArrayType(native, kind.registers)
        super().__init__(manager, kind, layout)  # type: ignore[no-untyped-call]


FLOATS = VectorType(types.float32, 1)


def instruction(define: Callable[..., Any]) -> Callable[..., Any]:
    """`define` is given numba's typing context, and the types of the arguments."""
    return cast(Callable[..., Any], intrinsic(define))


def returns(kind: Any, arguments: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """What an intrinsic answers: its signature, and `emit(builder, *values)` to write its code."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        value = emit(builder, *values)
        if isinstance(kind, VectorType):
            return cgutils.pack_array(builder, value)
        return context.get_dummy_value() if kind == types.void else value

    return kind(*arguments), generate


def _registers(builder: Any, value: Any, count: int = 1) -> list[Any]:
    if isinstance(value.type, ir.ArrayType):
        return list(cgutils.unpack_tuple(builder, value))
    return [broadcast(builder, value)] * count


def broadcast(builder: Any, number: Any) -> Any:
    single = builder.insert_element(ir.VectorType(number.type, LANES)(None), number, _INT(0))
    return _pick(builder, single, single, [0] * LANES)


def sums_of_each(builder: Any, vectors: list[Any]) -> Any:
    """Of `LANES` vectors, in the lanes of one. Together they cost three instructions each."""
    # Each round halves the number of vectors, and the lanes that one sum is spread over.
    for span in (1 << power for power in range(LANES.bit_length() - 1)):
        lanes = [k + (LANES - span if k & span else 0) for k in range(LANES)]
        vectors = [
            builder.fadd(
                _pick(builder, *pair, lanes), _pick(builder, *pair, (k + span for k in lanes))
            )
            for pair in zip(vectors[::2], vectors[1::2], strict=True)
        ]
    return vectors[0]


def emit_keep_rolled(builder: Any) -> None:
    nothing = builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
    nothing.attributes.add("convergent")


def _pick(builder: Any, first: Any, second: Any, lanes: Iterable[int]) -> Any:
    lanes = list(lanes)
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(lanes))(lanes))


def _addresses(builder: Any, pointer: Any, index: Any, count: int) -> list[Any]:
    native = ir.VectorType(pointer.type.pointee, LANES)
    first = builder.bitcast(builder.gep(pointer, [index]), native.as_pointer())
    return [builder.gep(first, [_INT(register)]) for register in range(count)]


def _load(builder: Any, pointer: Any, index: Any, count: int = 1) -> list[Any]:
    return [builder.load(at, align=4) for at in _addresses(builder, pointer, index, count)]


def _store(builder: Any, pointer: Any, index: Any, vector: Any) -> None:
    addresses = _addresses(builder, pointer, index, vector.type.count)
    for register, at in zip(_registers(builder, vector), addresses, strict=True):
        builder.store(register, at, align=4)


def _strip_index(builder: Any, matrix: Any, row: Any, strip: Any) -> Any:
    strips, strip_length = map(row.type, matrix.shape)
    return builder.mul(builder.add(builder.mul(row, strips), strip), strip_length)


def _operands(*kinds: Any) -> tuple[Any, ...]:
    return tuple(kind if isinstance(kind, VectorType) else types.float32 for kind in kinds)


@instruction
def offset_of(_: Any, buffer: Any, index: Any) -> Any:
    """The part of a buffer from `index` on."""
    return returns(buffer, (buffer, types.int64), lambda builder, at, by: builder.gep(at, [by]))


@instruction
def load(_: Any, buffer: Any, index: Any) -> Any:
    return returns(VectorType(buffer.dtype, 1), (buffer, types.int64), _load)


@instruction
def store(_: Any, buffer: Any, index: Any, vector: Any) -> Any:
    return returns(types.void, (buffer, types.int64, vector), _store)


@instruction
def strips(_: Any, matrix: Any) -> Any:
    return returns(types.int64, (matrix,), lambda *_: ir.IntType(64)(matrix.shape[0]))


@instruction
def height(_: Any, tile: Any) -> Any:
    return returns(types.int64, (tile,), lambda *_: ir.IntType(64)(tile.shape[0]))


@instruction
def load_for_each(_: Any, tile: Any, buffer: Any, index: Any) -> Any:
    """One number for each of the tile's rows, repeated across the lanes."""
    count = tile.shape[0]

    def emit(builder: Any, _: Any, pointer: Any, index: Any) -> Any:
        kind = ir.VectorType(pointer.type.pointee, count).as_pointer()
        few = builder.load(builder.bitcast(builder.gep(pointer, [index]), kind), align=4)
        return [_pick(builder, few, few, (lane % count for lane in range(LANES)))]

    return returns(VectorType(buffer.dtype, 1), (tile, buffer, types.int64), emit)


@instruction
def lane_places(_: Any, tile: Any) -> Any:
    """In a vector of weights that lie row by row, the row of each lane, and its column."""
    kind = ir.VectorType(ir.FloatType(), LANES)
    places = zip(*(divmod(float(lane), tile.shape[0]) for lane in range(LANES)), strict=True)
    vectors = [ir.ArrayType(kind, 1)([kind(list(each))]) for each in places]
    return returns(types.UniTuple(FLOATS, 2), (tile,), lambda b, _: cgutils.pack_array(b, vectors))


@instruction
def address_of(_: Any, matrix: Any, row: Any) -> Any:
    def emit(builder: Any, pointer: Any, row: Any) -> Any:
        index = _strip_index(builder, matrix, row, row.type(0))
        return builder.ptrtoint(builder.gep(pointer, [index]), row.type)

    return returns(types.int64, (matrix, types.int64), emit)


@instruction
def load_strip(_: Any, matrix: Any, row: Any, strip: Any) -> Any:
    kind = VectorType(types.float32, matrix.shape[1] // LANES)

    def emit(builder: Any, pointer: Any, row: Any, strip: Any) -> Any:
        return _load(builder, pointer, _strip_index(builder, matrix, row, strip), kind.registers)

    return returns(kind, (matrix, types.int64, types.int64), emit)


@instruction
def store_strip(_: Any, matrix: Any, row: Any, strip: Any, vector: Any) -> Any:
    def emit(builder: Any, pointer: Any, row: Any, strip: Any, value: Any) -> None:
        _store(builder, pointer, _strip_index(builder, matrix, row, strip), value)

    return returns(types.void, (matrix, types.int64, types.int64, vector), emit)


@instruction
def prefetch_row(_: Any, matrix: Any, row: Any) -> Any:
    """Start fetching a row that is about to be written."""

    def emit(builder: Any, pointer: Any, row: Any) -> None:
        index = _strip_index(builder, matrix, row, row.type(0))
        emit_prefetch(builder, pointer, index, 4 * math.prod(matrix.shape), writes=True)

    return returns(types.void, (matrix, types.int64), emit)


@instruction
def prefetch(_: Any, buffer: Any, index: Any) -> Any:
    """Start fetching an entry that is about to be read."""
    return returns(types.void, (buffer, types.int64), emit_prefetch)


@instruction
def keep_rolled(_: Any) -> Any:
    """Stops LLVM from unrolling the loop around it, which only slows down loops this short."""
    return returns(types.void, (), emit_keep_rolled)


@instruction
def choose(_: Any, condition: Any, then: Any, otherwise: Any) -> Any:
    """One of two values, without a branch, for a condition that is a coin toss."""

    def emit(builder: Any, *values: Any) -> Any:
        chosen = builder.select(*values)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return returns(then, (types.boolean, then, then), emit)


@instruction
def absolute(_: Any, vector: Any) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        [value], bits = _registers(builder, vector), ir.VectorType(_INT, LANES)
        unsigned = builder.and_(builder.bitcast(value, bits), bits([2**31 - 1] * LANES))
        return [builder.bitcast(unsigned, value.type)]

    return returns(FLOATS, (vector,), emit)


@instruction
def spread(_: Any, number: Any) -> Any:
    return returns(FLOATS, (types.float32,), _registers)


@instruction
def partial_dot(_: Any, left: Any, right: Any) -> Any:
    """`LANES` numbers whose sum is the dot product of two strips."""

    def emit(builder: Any, *strips: Any) -> Any:
        total = None
        for pair in zip(*(_registers(builder, strip) for strip in strips), strict=True):
            product = builder.fmul(*pair, flags=FUSE)
            total = product if total is None else builder.fadd(total, product, flags=FUSE)
        return [total]

    return returns(FLOATS, (left, right), emit)


@instruction
def sum_each(_: Any, buffer: Any, index: Any) -> Any:
    """The sums of `LANES` vectors that lie in a row."""

    def emit(builder: Any, pointer: Any, index: Any) -> Any:
        return [sums_of_each(builder, _load(builder, pointer, index, LANES))]

    return returns(FLOATS, (buffer, types.int64), emit)


@instruction
def total(_: Any, vector: Any) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        [value] = _registers(builder, vector)
        while half := value.type.count // 2:
            halves = range(half), range(half, 2 * half)
            value = builder.fadd(*(_pick(builder, value, value, lanes) for lanes in halves))
        return builder.extract_element(value, _INT(0))

    return returns(types.float32, (vector,), emit)


@instruction
def where_less(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, *values: Any) -> Any:
        left, right, *choices = (_registers(builder, value)[0] for value in values)
        return [builder.select(builder.fcmp_ordered("<", left, right), *choices)]

    return returns(FLOATS, _operands(left, right, then, otherwise), emit)


@instruction
def where_equal(_: Any, ids: Any, id_: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, *values: Any) -> Any:
        ids, id_, *choices = (_registers(builder, value)[0] for value in values)
        return [builder.select(builder.icmp_signed("==", ids, id_), *choices)]

    return returns(FLOATS, (ids, ids.dtype, *_operands(then, otherwise)), emit)


@instruction
def lanes_equal(_: Any, ids: Any, id_: Any) -> Any:
    """A number whose bit k is set if lane k holds `id_`."""

    def emit(builder: Any, *values: Any) -> Any:
        equal = builder.icmp_signed("==", *(_registers(builder, value)[0] for value in values))
        return builder.zext(builder.bitcast(equal, ir.IntType(LANES)), ir.IntType(64))

    return returns(types.int64, (ids, ids.dtype), emit)


def _define_arithmetic(function: Any, name: str) -> None:
    def result(left: Any, right: Any) -> Any:
        vectors = [kind for kind in (left, right) if isinstance(kind, VectorType)]
        return vectors[0](*_operands(left, right)) if vectors else None

    def generate(_: Any, builder: Any, signature: Any, values: Any) -> Any:
        count, emit = signature.return_type.registers, getattr(builder, name)
        pairs = zip(*(_registers(builder, value, count) for value in values), strict=True)
        return cgutils.pack_array(builder, [emit(*pair, flags=FUSE) for pair in pairs])

    type_callable(function)(lambda _: result)
    for kinds in (VectorType, VectorType), (VectorType, types.float32), (types.float32, VectorType):
        lower_builtin(function, *kinds)(generate)


_define_arithmetic(operator.add, "fadd")
_define_arithmetic(operator.sub, "fsub")
_define_arithmetic(operator.mul, "fmul")
_define_arithmetic(operator.truediv, "fdiv")
