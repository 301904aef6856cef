"""A Numba type for a SIMD register, and how `intrinsics.operation` broadcasts over tuples."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model

from w2v.kernels.compiler import internals
from w2v.kernels.compiler.intrinsics import I64, LANES, VECTOR, Builder, Value


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(f"lanes{LANES}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, VECTOR)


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
    return internals.pack_tuple(builder, [_pack(builder, value) for value in values])


def as_intrinsic(emit: Callable[..., Value], result_name: str, reduces: bool) -> Any:
    result = _LanesType() if result_name == "lanes" else getattr(types, result_name)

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


class _OffsetsType(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("offsets", types.int64)


@register_model(_OffsetsType)
class _OffsetsModel(models.StructModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        fields = [("at", types.EphemeralPointer(types.int64)), ("stop", types.int64)]
        super().__init__(manager, numba_type, fields)


@intrinsic
def register_offsets(_: Any, size: Any) -> Any:
    """As `range(0, size, 4 * LANES)`, whose loop would keep a second counter.

    That is two instructions, in loops that have only a dozen.
    """

    def generate(context: Any, builder: Builder, signature: Any, arguments: Any) -> Value:
        at = internals.variable(builder, I64(0))
        stop = context.cast(builder, arguments[0], size, types.int64)
        return context.make_tuple(builder, signature.return_type, [at, stop])

    return _OffsetsType()(size), generate


@lower_builtin("iternext", _OffsetsType)
@internals.as_iternext
def _next_offset(context: Any, builder: Builder, _: Any, arguments: Any, result: Any) -> None:
    counter, stop = (builder.extract_value(arguments[0], field) for field in range(2))
    at = builder.load(counter)
    result.set_valid(builder.icmp_signed("<", at, stop))
    result.yield_(at)
    builder.store(builder.add(at, I64(4 * LANES), flags=["nsw"]), counter)
