"""The types and helpers with which a `jit.operation` is written in LLVM's terms."""

from typing import Any

from llvmlite import ir

from w2v.kernels.compiler.machine_code import CPU_FEATURES

LANES = 16 if "+avx512f" in CPU_FEATURES else 8

Builder = Any  # llvmlite's
Value = Any

F32, I32, I64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
VECTOR, INTEGERS = ir.VectorType(F32, LANES), ir.VectorType(I32, LANES)


def pointer(builder: Builder, address: Value, offset: Value, kind: Any) -> Value:
    base = builder.inttoptr(address, ir.IntType(8).as_pointer())
    return builder.bitcast(builder.gep(base, [offset]), kind.as_pointer())


def call(builder: Builder, name: str, result: Any, arguments: list[Value]) -> Value:
    """Call one of LLVM's own functions."""
    module, kind = builder.module, ir.FunctionType(result, [each.type for each in arguments])
    return builder.call(module.globals.get(name) or ir.Function(module, kind, name), arguments)
