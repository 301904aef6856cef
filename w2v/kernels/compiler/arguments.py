"""How Python hands its arguments to a kernel: as a row of 8-byte slots.

A number takes one slot. An array takes its address, then its shape, then its strides. A tuple takes
those of its members in turn, and None takes none. `compiling.py` makes the code that reads them.
"""

import struct
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

SLOT_BYTES = 8
_as_integer, _as_float = struct.Struct("q").pack, struct.Struct("d").pack

# The type of each argument: None, the name of a number's type, an ArrayType or a TupleType.
Signature = tuple[Any, ...]


class ArrayType(NamedTuple):
    element: np.dtype[Any]
    dimensions: int
    layout: str  # C, or A for any
    is_writable: bool


class TupleType(NamedTuple):
    kind: type  # `tuple`, or a NamedTuple
    members: Signature


def flatten(arguments: Iterable[Any]) -> tuple[Signature, bytes]:
    """Their types, and their slots."""
    types: list[Any] = []
    slots = b""
    for value in arguments:
        if isinstance(value, bool | np.bool_):
            types.append("boolean")
            slots += _as_integer(bool(value))
        elif isinstance(value, int | np.integer):
            types.append("int64")
            slots += _as_integer(value)
        elif isinstance(value, float | np.float32):
            types.append("float64" if isinstance(value, float) else "float32")
            slots += _as_float(value)
        elif isinstance(value, np.ndarray):
            layout = "C" if value.flags.c_contiguous else "A"
            types.append(ArrayType(value.dtype, value.ndim, layout, value.flags.writeable))
            slots += b"".join(map(_as_integer, (value.ctypes.data, *value.shape, *value.strides)))
        elif isinstance(value, tuple):
            members, their_slots = flatten(value)
            types.append(TupleType(type(value), members))
            slots += their_slots
        elif value is None:
            types.append(None)
        else:
            raise TypeError(f"a kernel cannot take a {type(value).__name__}")
    return tuple(types), slots


def named_tuples(signature: Signature) -> Iterator[Any]:
    """The classes of those among these types, at any depth."""
    for each in signature:
        if isinstance(each, TupleType):
            if each.kind is not tuple:
                yield each.kind
            yield from named_tuples(each.members)
