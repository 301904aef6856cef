"""SIMD registers as Numba values, in portable LLVM vector code.

A `lanes` value is one register of float32. Every operation here also takes tuples of them, or of
byte addresses, and broadcasts as NumPy does, unrolled at compile time. So with six row addresses,

    sums = fma(load(x, at), load(rows, at), sums)

is seven loads and six multiply-adds, and `sums` is six registers. Nothing checks an address.
"""

import functools
import math
from typing import Any

import numpy as np
from llvmlite import ir

from w2v.kernels.compiler.intrinsics import (
    F32,
    I32,
    I64,
    INTEGERS,
    VECTOR,
    Builder,
    Value,
    call,
    pointer,
)
from w2v.kernels.compiler.intrinsics import LANES as LANES
from w2v.kernels.compiler.jit import operation

REGISTERS = 32 if LANES == 16 else 16
FLOAT_BYTES, ADDRESS_BYTES = 4, 8
VECTOR_BYTES = LANES * FLOAT_BYTES

Lanes = Any  # a register, or a tuple of them; exists only in compiled code
Addresses = Any  # a byte address, or a tuple of them


def _constant(value: float) -> Value:
    return ir.Constant(VECTOR, [float(value)] * LANES)


def _load(builder: Builder, address: Value, at: Value) -> Value:
    return builder.load(pointer(builder, address, at, VECTOR), align=FLOAT_BYTES)


def _store(builder: Builder, address: Value, at: Value, x: Value) -> None:
    builder.store(x, pointer(builder, address, at, VECTOR), align=FLOAT_BYTES)


def _shuffle(builder: Builder, x: Value, y: Value, picks: list[int]) -> Value:
    return builder.shuffle_vector(x, y, ir.Constant(INTEGERS, picks))


def _splat(builder: Builder, scalar: Value) -> Value:
    if scalar.type != F32:
        scalar = builder.fptrunc(scalar, F32)
    first = builder.insert_element(_constant(0), scalar, I32(0))
    return _shuffle(builder, first, first, [0] * LANES)


def _fma(builder: Builder, x: Value, y: Value, z: Value) -> Value:
    return call(builder, f"llvm.fmuladd.v{LANES}f32", VECTOR, [x, y, z])


def _bound(builder: Builder, relation: str, limit: Value, x: Value) -> Value:
    """`limit` where `limit relation x`, else x; so a NaN in x stays."""
    return builder.select(builder.fcmp_ordered(relation, limit, x), limit, x)


load, store = operation("lanes")(_load), operation("void")(_store)
splat = operation("lanes")(_splat)  # a scalar in every lane
fma = operation("lanes")(_fma)  # x * y + z


@operation("int64")
def offset(builder: Builder, address: Value, count: Value, stride: Value) -> Value:
    return builder.add(address, builder.mul(count, stride))


@operation("int64")
def lesser(builder: Builder, x: Value, y: Value) -> Value:
    return builder.select(builder.icmp_signed("<", x, y), x, y)


@operation("int64")
def choose(builder: Builder, condition: Value, then: Value, otherwise: Value) -> Value:
    """With no branch, which the compiler would make of it, and the processor then mispredict."""
    chosen = builder.select(condition, then, otherwise)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


@operation("int64")
def pick(builder: Builder, table: Value, index: Value) -> Value:
    """Entry `index` of the int64 list at address `table`."""
    return builder.load(pointer(builder, table, builder.mul(index, I64(8)), I64))


@operation("int64")
def pick_or(builder: Builder, table: Value, index: Value, length: Value, filler: Value) -> Value:
    """`pick`, or `filler` past the list's `length`. The entry there must still be readable."""
    entry = builder.load(pointer(builder, table, builder.mul(index, I64(8)), I64))
    return builder.select(builder.icmp_signed("<", index, length), entry, filler)


@operation("void")
def put(builder: Builder, address: Value, number: Value) -> None:
    """Store an int64."""
    builder.store(number, pointer(builder, address, I64(0), I64))


@operation("float32")
def read(builder: Builder, address: Value, at: Value) -> Value:
    return builder.load(pointer(builder, address, at, F32))


@operation("void")
def write(builder: Builder, address: Value, at: Value, scalar: Value) -> None:
    narrow = scalar if scalar.type == F32 else builder.fptrunc(scalar, F32)
    builder.store(narrow, pointer(builder, address, at, F32))


@operation("void")
def accumulate(builder: Builder, address: Value, at: Value, x: Value) -> None:
    """Add to memory, one address after another: a row listed twice gets both changes."""
    _store(builder, address, at, builder.fadd(_load(builder, address, at), x))


@operation("lanes")
def load_bytes(builder: Builder, address: Value, at: Value) -> Value:
    """A signed byte for each lane, as floats."""
    kind = ir.VectorType(ir.IntType(8), VECTOR.count)
    return builder.sitofp(builder.load(pointer(builder, address, at, kind), align=1), VECTOR)


@operation("void")
def accumulate_product(builder: Builder, address: Value, at: Value, x: Value, y: Value) -> None:
    """accumulate(address, at, x * y)"""
    _store(builder, address, at, _fma(builder, x, y, _load(builder, address, at)))


def _prefetch(builder: Builder, address: Value, at: Value, writing: bool) -> None:
    line = pointer(builder, address, at, ir.IntType(8))
    call(builder, "llvm.prefetch.p0", ir.VoidType(), [line, I32(int(writing)), I32(3), I32(1)])


@operation("void")
def prefetch(builder: Builder, address: Value, at: Value) -> None:
    """Start fetching a cache line that will be written. Any address is safe."""
    _prefetch(builder, address, at, writing=True)


@operation("void")
def preread(builder: Builder, address: Value, at: Value) -> None:
    """The same for one that is only read, and so may stay in other cores' caches."""
    _prefetch(builder, address, at, writing=False)


@operation("int64")
def increment_atomically(builder: Builder, address: Value) -> Value:
    """Add 1 to an int64, and return what it was."""
    return builder.atomic_rmw("add", pointer(builder, address, I64(0), I64), I64(1), "monotonic")


@operation("void")
def store_after_the_rest(builder: Builder, address: Value, number: Value) -> None:
    """A thread that sees this int64 also sees what was written before it."""
    builder.atomic_rmw("xchg", pointer(builder, address, I64(0), I64), number, "release")


@operation("lanes")
def zeros(builder: Builder, like: Value) -> Value:
    return _constant(0)


@operation("lanes")
def twice(builder: Builder, x: Value) -> Value:
    """The first half of the lanes, each twice in a row."""
    return _shuffle(builder, x, x, [lane // 2 for lane in range(LANES)])


add = operation("lanes")(lambda builder, x, y: builder.fadd(x, y))
subtract = operation("lanes")(lambda builder, x, y: builder.fsub(x, y))
multiply = operation("lanes")(lambda builder, x, y: builder.fmul(x, y))
divide = operation("lanes")(lambda builder, x, y: builder.fdiv(x, y))


@operation("lanes")
def maximum(builder: Builder, x: Value, y: Value) -> Value:
    return _bound(builder, ">", x, y)


@operation("lanes")
def where_less(builder: Builder, x: Value, y: Value, then: Value, otherwise: Value) -> Value:
    return builder.select(builder.fcmp_ordered("<", x, y), then, otherwise)


@operation("lanes")
def absolute(builder: Builder, x: Value) -> Value:
    bits = builder.and_(builder.bitcast(x, INTEGERS), INTEGERS([0x7FFFFFFF] * LANES))
    return builder.bitcast(bits, VECTOR)


@operation("lanes", reduces=True)
def add_up(builder: Builder, xs: Any) -> Value:
    """The sum of a tuple of registers."""
    return functools.reduce(builder.fadd, xs)


# The next three take their operands from memory one by one. Loaded first, as a tuple, they would
# not fit in sixteen registers beside a tile.


@operation("lanes")
def fma_loading(builder: Builder, address: Value, at: Value, y: Value, z: Value) -> Value:
    """load(address, at) * y + z"""
    return _fma(builder, _load(builder, address, at), y, z)


@operation("lanes")
def fma_reading(builder: Builder, address: Value, at: Value, y: Value, z: Value) -> Value:
    """splat(read(address, at)) * y + z"""
    return _fma(builder, _splat(builder, builder.load(pointer(builder, address, at, F32))), y, z)


@operation("lanes", reduces=True)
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
        _store(builder, address, at.item(), changed)
    return np.array(changes)


@operation("lanes", reduces=True)
def transposed(builder: Builder, square: Any) -> Any:
    """`square` is a tuple of one tuple of LANES registers. Swaps ever smaller blocks of it."""
    rows, span = list(square[0]), LANES // 2
    while span:
        upper = [lane + (LANES - span) * bool(lane & span) for lane in range(LANES)]
        for i in (i for i in range(LANES) if not i & span):
            x, y = rows[i], rows[i + span]
            rows[i] = _shuffle(builder, x, y, upper)
            rows[i + span] = _shuffle(builder, x, y, [lane + span for lane in upper])
        span //= 2
    return np.array(rows)


# Beyond e^40 a probability is 0 or 1 in float32; the bound also keeps out slow denormal numbers.
EXP_LIMIT = 40.0
_ROUNDER = 1.5 * 2**23  # adding it rounds to a whole number, left in the float's low bits


def _power_of_two() -> Any:
    """The coefficients of a polynomial close to 2^x on [-0.5, 0.5]."""
    fitted = np.polynomial.Chebyshev.interpolate(np.exp2, 4, (-0.5, 0.5))
    return fitted.convert(kind=np.polynomial.Polynomial).coef


@operation("lanes")
def exp(builder: Builder, x: Value) -> Value:
    """e^x = 2^whole * 2^fraction, the second by a polynomial: relative error under 1e-5."""
    x = _bound(builder, "<", _constant(EXP_LIMIT), _bound(builder, ">", _constant(-EXP_LIMIT), x))
    log2_e = _constant(math.log2(math.e))
    rounded = _fma(builder, x, log2_e, _constant(_ROUNDER))
    fraction = _fma(builder, x, log2_e, builder.fsub(_constant(_ROUNDER), rounded))
    *coefficients, highest = _power_of_two()
    mantissa = _constant(highest)
    for coefficient in reversed(coefficients):
        mantissa = _fma(builder, mantissa, fraction, _constant(coefficient))
    exponent = builder.shl(builder.bitcast(rounded, INTEGERS), INTEGERS([23] * LANES))
    return builder.bitcast(builder.add(builder.bitcast(mantissa, INTEGERS), exponent), VECTOR)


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


@operation("void", reduces=True)
def store_totals(builder: Builder, address: Any, xs: Any) -> None:
    """Store the sum of the lanes of each register in turn, and then up to LANES zeros."""
    registers = list(xs.flat)
    for first in range(0, len(registers), LANES):
        sums = _totals(builder, registers[first : first + LANES])
        _store(builder, address.item(), I64(first * FLOAT_BYTES), sums)


@operation("float32")
def total(builder: Builder, x: Value) -> Value:
    """The sum of the lanes."""
    return builder.extract_element(_totals(builder, [x]), I32(0))
