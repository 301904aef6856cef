"""Text eight or sixty-four bytes at a time, on a little-endian CPU. Nothing checks an address."""

from llvmlite import ir

from w2v.kernels.compiler.intrinsics import I32, I64, Builder, Value, pointer
from w2v.kernels.compiler.jit import operation

_SIXTY_FOUR = ir.VectorType(ir.IntType(8), 64)


@operation("uint64")
def load_eight(builder: Builder, address: Value, at: Value) -> Value:
    return builder.load(pointer(builder, address, at, I64), align=1)


@operation("void")
def store_four(builder: Builder, address: Value, at: Value, four: Value) -> None:
    builder.store(four, pointer(builder, address, at, I32), align=1)


@operation("uint64")
def blanks_among(builder: Builder, address: Value, at: Value) -> Value:
    """Bit i says whether byte i of the next 64 is a space or a control character."""
    text = builder.load(pointer(builder, address, at, _SIXTY_FOUR), align=1)
    return builder.bitcast(builder.icmp_unsigned("<=", text, _SIXTY_FOUR([0x20] * 64)), I64)


@operation("int64")
def count_bits(builder: Builder, bits: Value) -> Value:
    return builder.ctpop(bits)


@operation("int64")
def lowest_bit(builder: Builder, bits: Value) -> Value:
    return builder.cttz(bits, ir.IntType(1)(1))
