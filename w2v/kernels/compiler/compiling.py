"""From Python functions to machine code, through Numba.

Kernels allocate nothing: the caller owns all memory, scratch included. That lets us turn off
Numba's reference counting, whose atomic counters threads would otherwise fight over. There is no
`fastmath`: the SIMD is explicit, and NaN must stay visible.
"""

import inspect
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload_method

from w2v.kernels.compiler import internals
from w2v.kernels.compiler.arguments import SLOT_BYTES, ArrayType, Signature, TupleType
from w2v.kernels.compiler.internals import type_of as type_of
from w2v.kernels.compiler.intrinsics import I64, Builder, Value, pointer
from w2v.kernels.compiler.machine_code import MAX_RESULTS, MachineCode
from w2v.kernels.compiler.registers import as_intrinsic as as_intrinsic
from w2v.kernels.compiler.registers import register_offsets as register_offsets

_OPTIONS: dict[str, Any] = {"error_model": "numpy", **internals.LEAN}
_methods: dict[str, set[Callable[..., Any]]] = {}  # by name


def fragment(function: Callable[..., Any], is_inlined: bool) -> Any:
    """A function that only becomes part of kernels."""
    return numba.njit(forceinline=is_inlined, **internals.FRAGMENT, **_OPTIONS)(function)


def add_method(function: Callable[..., Any]) -> None:
    name = function.__name__
    if name not in _methods:

        def choose(kind: Any, *_: Any, **__: Any) -> Any:
            found = getattr(kind.instance_class, name, None)
            return found if found in _methods[name] else None

        choose.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
        options = {"forceinline": True, **internals.FRAGMENT, **_OPTIONS}
        overload_method(types.BaseNamedTuple, name, jit_options=options, strict=False)(choose)
    _methods.setdefault(name, set()).add(function)


def compile_kernel(function: Callable[..., Any], signature: Signature) -> MachineCode:
    body, kind = fragment(function, is_inlined=True), _numba_type(TupleType(tuple, signature))

    @intrinsic
    def arguments_at(_: Any, address: Any) -> Any:
        def generate(context: Any, builder: Builder, _: Any, given: Any) -> Value:
            slots = (pointer(builder, given[0], I64(at), I64) for at in count(0, SLOT_BYTES))
            return _read(context, builder, kind, slots)

        return kind(address), generate

    def entry(address: int) -> Any:
        return body(*arguments_at(address))

    entry.__qualname__ = function.__qualname__  # which names it in a profile
    compiled = internals.compile_whole(entry, types.int64, _OPTIONS)
    returned = compiled.signature.return_type
    results = returned.types if isinstance(returned, types.BaseTuple) else [returned]
    results = [] if returned == types.none else results
    if len(results) > MAX_RESULTS or any(types.unliteral(r) != types.int64 for r in results):
        raise TypeError(f"the kernel {function.__qualname__} cannot return {returned}")
    object_file, name, is_portable = internals.object_file_of(compiled)
    return MachineCode(object_file, name, len(results), is_portable)


def _numba_type(described: Any) -> Any:
    if isinstance(described, ArrayType):
        element, dimensions, layout, is_writable = described
        return types.Array(numba.from_dtype(element), dimensions, layout, readonly=not is_writable)
    if isinstance(described, TupleType):
        return types.BaseTuple.from_types([*map(_numba_type, described.members)], described.kind)
    return getattr(types, described or "none")


def _read(context: Any, builder: Builder, kind: Any, slots: Iterator[Value]) -> Value:
    """Emit the code that reads a value of this type from the next slots."""
    if isinstance(kind, types.BaseTuple):
        return context.make_tuple(builder, kind, [_read(context, builder, k, slots) for k in kind])
    if isinstance(kind, types.Array):
        address, *sizes = (builder.load(next(slots)) for _ in range(1 + 2 * kind.ndim))
        shape, strides = sizes[: kind.ndim], sizes[kind.ndim :]
        return internals.array_at(context, builder, kind, address, shape, strides)
    if kind == types.none:
        return context.get_dummy_value()
    slot = builder.load(next(slots))
    if isinstance(kind, types.Float):
        return context.cast(builder, builder.bitcast(slot, ir.DoubleType()), types.float64, kind)
    return context.cast(builder, slot, types.int64, kind)
