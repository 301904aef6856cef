"""SIMD registers as Numba values, in portable LLVM vector code.

A `lanes` value is one register of float32. Every operation here also takes tuples of them, or of
byte addresses, and broadcasts as NumPy does, unrolled at compile time. So with six row addresses,

    sums = fma(load(x, at), load(rows, at), sums)

is seven loads and six multiply-adds, and `sums` is six registers. Nothing checks an address.
"""

import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, models, register_model

_features = config.CPU_FEATURES  # type: ignore[attr-defined]
_AVX512 = "+avx512f" in (codegen.get_host_cpu_features() if _features is None else _features)
LANES = 16 if _AVX512 else 8
REGISTERS = 32 if _AVX512 else 16
FLOAT_BYTES = 4
VECTOR_BYTES = LANES * FLOAT_BYTES

Lanes = Any  # a register, or a tuple of them; exists only in compiled code
Addresses = Any  # a byte address, or a tuple of them
Builder = Value = Any  # llvmlite's

_F32, _I32, _I64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
_VECTOR, _INTEGERS = ir.VectorType(_F32, LANES), ir.VectorType(_I32, LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(f"lanes{LANES}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = _LanesType()


def _shape(kind: Any) -> tuple[int, ...]:
    return (len(kind), *_shape(kind[0])) if isinstance(kind, types.BaseTuple) else ()


def _tuple_type(element: Any, shape: tuple[int, ...]) -> Any:
    return types.UniTuple(_tuple_type(element, shape[1:]), shape[0]) if shape else element


def _unpack(builder: Builder, value: Value, shape: tuple[int, ...]) -> Any:
    """A nested LLVM tuple as a NumPy array of its values."""
    values = np.empty(shape, object)
    for index in np.ndindex(shape):
        values[index] = builder.extract_value(value, index) if index else value
    return values


def _pack(builder: Builder, values: Any) -> Value:
    if not isinstance(values, np.ndarray):
        return values
    return cgutils.pack_array(builder, [_pack(builder, value) for value in values])


def _operation(result: Any, reduces: bool = False) -> Callable[[Callable[..., Value]], Any]:
    """Make `emit(builder, *values)` callable from kernels.

    It is applied to each element of its broadcast arguments. If it `reduces`, it is applied once
    to them whole, and sums away their first axis.
    """

    def decorate(emit: Callable[..., Value]) -> Any:
        def typer(_: Any, *kinds: Any) -> Any:
            shapes = [_shape(kind) for kind in kinds]
            shape = () if result == types.void else np.broadcast_shapes(*shapes)[reduces:]

            def generate(context: Any, builder: Builder, _: Any, arguments: Any) -> Value:
                values = [_unpack(builder, *pair) for pair in zip(arguments, shapes, strict=True)]
                each = np.frompyfunc(lambda *one: emit(builder, *one), len(values), 1)
                made = emit(builder, *values) if reduces else each(*values)
                return context.get_dummy_value() if result == types.void else _pack(builder, made)

            return _tuple_type(result, shape)(*kinds), generate

        typer.__name__ = typer.__qualname__ = emit.__name__
        typer.__signature__ = inspect.signature(emit)  # type: ignore[attr-defined]
        return intrinsic(typer)

    return decorate


def _constant(value: float) -> Value:
    return ir.Constant(_VECTOR, [float(value)] * LANES)


def _pointer(builder: Builder, address: Value, offset: Value, kind: Any) -> Value:
    base = builder.inttoptr(address, ir.IntType(8).as_pointer())
    return builder.bitcast(builder.gep(base, [offset]), kind.as_pointer())


def _load(builder: Builder, address: Value, at: Value) -> Value:
    return builder.load(_pointer(builder, address, at, _VECTOR), align=FLOAT_BYTES)


def _shuffle(builder: Builder, x: Value, y: Value, picks: list[int]) -> Value:
    return builder.shuffle_vector(x, y, ir.Constant(_INTEGERS, picks))


def _splat(builder: Builder, scalar: Value) -> Value:
    if scalar.type != _F32:
        scalar = builder.fptrunc(scalar, _F32)
    first = builder.insert_element(_constant(0), scalar, _I32(0))
    return _shuffle(builder, first, first, [0] * LANES)


def _fma(builder: Builder, x: Value, y: Value, z: Value) -> Value:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f32")
    return builder.call(function, [x, y, z])


def _bound(builder: Builder, relation: str, limit: Value, x: Value) -> Value:
    """`limit` where `limit relation x`, else x; so a NaN in x stays."""
    return builder.select(builder.fcmp_ordered(relation, limit, x), limit, x)


@_operation(types.int64)
def offset(builder: Builder, address: Value, count: Value, stride: Value) -> Value:
    return builder.add(address, builder.mul(count, stride))


@_operation(types.int64)
def lesser(builder: Builder, x: Value, y: Value) -> Value:
    return builder.select(builder.icmp_signed("<", x, y), x, y)


@_operation(types.int64)
def pick(builder: Builder, table: Value, index: Value) -> Value:
    """Entry `index` of the int64 list at address `table`."""
    return builder.load(_pointer(builder, table, builder.mul(index, _I64(8)), _I64))


@_operation(types.float32)
def read(builder: Builder, address: Value, at: Value) -> Value:
    return builder.load(_pointer(builder, address, at, _F32))


@_operation(types.void)
def write(builder: Builder, address: Value, at: Value, scalar: Value) -> None:
    narrow = scalar if scalar.type == _F32 else builder.fptrunc(scalar, _F32)
    builder.store(narrow, _pointer(builder, address, at, _F32))


@_operation(_lanes)
def load(builder: Builder, address: Value, at: Value) -> Value:
    return _load(builder, address, at)


@_operation(types.void)
def store(builder: Builder, address: Value, at: Value, x: Value) -> None:
    builder.store(x, _pointer(builder, address, at, _VECTOR), align=FLOAT_BYTES)


@_operation(types.void)
def accumulate(builder: Builder, address: Value, at: Value, x: Value) -> None:
    """Add to memory, one address after another: a row listed twice gets both changes."""
    pointer = _pointer(builder, address, at, _VECTOR)
    total = builder.fadd(builder.load(pointer, align=FLOAT_BYTES), x)
    builder.store(total, pointer, align=FLOAT_BYTES)


@_operation(types.void)
def prefetch(builder: Builder, address: Value, at: Value) -> None:
    """Start fetching a cache line that will be written. Any address is safe."""
    pointer = _pointer(builder, address, at, ir.IntType(8))
    kind = ir.FunctionType(ir.VoidType(), [pointer.type, _I32, _I32, _I32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [pointer, _I32(1), _I32(3), _I32(1)])


@_operation(types.void)
def increment_atomically(builder: Builder, address: Value) -> None:
    builder.atomic_rmw("add", _pointer(builder, address, _I64(0), _I64), _I64(1), "monotonic")


@_operation(_lanes)
def zeros(builder: Builder, like: Value) -> Value:
    return _constant(0)


@_operation(_lanes)
def splat(builder: Builder, scalar: Value) -> Value:
    return _splat(builder, scalar)


@_operation(_lanes)
def add(builder: Builder, x: Value, y: Value) -> Value:
    return builder.fadd(x, y)


@_operation(_lanes)
def subtract(builder: Builder, x: Value, y: Value) -> Value:
    return builder.fsub(x, y)


@_operation(_lanes)
def multiply(builder: Builder, x: Value, y: Value) -> Value:
    return builder.fmul(x, y)


@_operation(_lanes)
def divide(builder: Builder, x: Value, y: Value) -> Value:
    return builder.fdiv(x, y)


@_operation(_lanes)
def maximum(builder: Builder, x: Value, y: Value) -> Value:
    return _bound(builder, ">", x, y)


@_operation(_lanes)
def fma(builder: Builder, x: Value, y: Value, z: Value) -> Value:
    """x * y + z"""
    return _fma(builder, x, y, z)


# The next three take their operands from memory one by one. Loaded first, as a tuple, they would
# not fit in sixteen registers beside a tile.


@_operation(_lanes)
def fma_loading(builder: Builder, address: Value, at: Value, y: Value, z: Value) -> Value:
    """load(address, at) * y + z"""
    return _fma(builder, _load(builder, address, at), y, z)


@_operation(_lanes)
def fma_reading(builder: Builder, address: Value, at: Value, y: Value, z: Value) -> Value:
    """splat(read(address, at)) * y + z"""
    return _fma(builder, _splat(builder, builder.load(_pointer(builder, address, at, _F32))), y, z)


@_operation(_lanes, reduces=True)
def exchange(builder: Builder, rows: Any, at: Any, g: Any, xs: Any) -> Any:
    """For each row w in turn, add sum_i g[w, i] * xs[i] to it. Returns each sum_w g[w, i] * w."""
    changes = [None] * len(xs)
    for (address,), weights in zip(rows, g, strict=True):
        w = changed = _load(builder, address, at.item())
        for i, weight in enumerate(weights):
            so_far = changes[i]
            changes[i] = _fma(builder, weight, w, so_far) if so_far else builder.fmul(weight, w)
        for weight, x in zip(weights, xs, strict=True):
            changed = _fma(builder, weight, x, changed)
        builder.store(changed, _pointer(builder, address, at.item(), _VECTOR), align=FLOAT_BYTES)
    return np.array(changes)


# Beyond e^40 a probability is 0 or 1 in float32; the bound also keeps out slow denormal numbers.
EXP_LIMIT = 40.0
_ROUNDER = 1.5 * 2**23  # adding it rounds to a whole number, left in the float's low bits
_POWER_OF_TWO = np.polynomial.Chebyshev.interpolate(np.exp2, 4, (-0.5, 0.5))


@_operation(_lanes)
def exp(builder: Builder, x: Value) -> Value:
    """e^x = 2^whole * 2^fraction, the second by a polynomial: relative error under 1e-5."""
    x = _bound(builder, "<", _constant(EXP_LIMIT), _bound(builder, ">", _constant(-EXP_LIMIT), x))
    log2_e = _constant(math.log2(math.e))
    rounded = _fma(builder, x, log2_e, _constant(_ROUNDER))
    fraction = _fma(builder, x, log2_e, builder.fsub(_constant(_ROUNDER), rounded))
    *coefficients, highest = _POWER_OF_TWO.convert(kind=np.polynomial.Polynomial).coef
    mantissa = _constant(highest)
    for coefficient in reversed(coefficients):
        mantissa = _fma(builder, mantissa, fraction, _constant(coefficient))
    exponent = builder.shl(builder.bitcast(rounded, _INTEGERS), _INTEGERS([23] * LANES))
    return builder.bitcast(builder.add(builder.bitcast(mantissa, _INTEGERS), exponent), _VECTOR)


def _totals(builder: Builder, registers: list[Value]) -> Value:
    """Fold pairs of registers until one is left: first within groups of four lanes, then across."""
    for span in (1, 1, 4, 4)[: int(math.log2(LANES))]:
        if span == 1:  # the pattern of x86's `shufps`
            left = [g + lane for g in range(0, LANES, 4) for lane in (0, 2, LANES, LANES + 2)]
        else:
            left = [g + lane for g in range(0, 2 * LANES, 8) for lane in range(4)]
        right = [lane + span for lane in left]
        registers = [
            builder.fadd(_shuffle(builder, x, y, left), _shuffle(builder, x, y, right))
            for x, y in zip(registers[::2], [*registers[1::2], _constant(0)], strict=False)
        ]
    return registers[0]


@_operation(_lanes, reduces=True)
def totals(builder: Builder, xs: Any) -> Any:
    """Lane i of result j is the sum of the lanes of xs[i][j]; the lanes left over are zero."""
    return np.array([_totals(builder, list(column)) for column in xs.T])


@_operation(types.float32)
def total(builder: Builder, x: Value) -> Value:
    """The sum of the lanes."""
    return builder.extract_element(_totals(builder, [x]), _I32(0))
