"""The `.w2v` container: a JSON header, then named arrays that can be memory-mapped.

    magic (8 bytes) | version (uint32) | header length (uint64) | header | arrays

All numbers are little-endian. Each array starts at a multiple of 64 bytes, in the order of the
header's `arrays` entry, which gives its name, type and shape.
"""

import json
import math
import struct
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v import files
from w2v.errors import W2VError
from w2v.files import StrPath

Header = dict[str, Any]
Arrays = dict[str, NDArray[Any]]

MAGIC = b"\x89W2V\r\n\x1a\n"
VERSION = 1
_PREFIX = struct.Struct("<8sIQ")
_ALIGNMENT = 64
_TYPES = ("<f4", "<f8", "<i4", "<i8")


def array_bytes(array: NDArray[Any]) -> Iterator[bytes]:
    """An array's bytes a few rows at a time, so that padded rows need no second copy."""
    rows = max(1, files.BLOCK_BYTES // max(1, array[:1].nbytes))
    return (array[start : start + rows].tobytes() for start in range(0, len(array), rows))


def write_container(
    path: StrPath, header: Header, arrays: Mapping[str, NDArray[Any]], durable: bool = False
) -> None:
    listing = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
    text = json.dumps({**header, "arrays": listing}).encode()
    with files.write_atomically(path, durable) as file:
        file.write(_PREFIX.pack(MAGIC, VERSION, len(text)) + text)
        place = _PREFIX.size + len(text)
        for array in arrays.values():
            file.write(bytes(-place % _ALIGNMENT))
            for block in array_bytes(array):
                file.write(block)
            place += -place % _ALIGNMENT + array.nbytes


def read_container(content: NDArray[np.uint8], name: str) -> tuple[Header, Arrays]:
    """The header, and the arrays as views of `content`."""

    def need(size: int) -> None:
        if len(content) < size:
            raise W2VError(
                f"{name} is truncated: it has {len(content):,} bytes of {size:,} or more"
            )

    need(_PREFIX.size)
    _, version, length = _PREFIX.unpack(content[: _PREFIX.size].tobytes())
    if version > VERSION:
        raise W2VError(
            f"{name} is from a newer w2v (format version {version}; this one reads up to "
            f"{VERSION}). Upgrade w2v to open it."
        )
    place = _PREFIX.size + length
    need(place)
    arrays = {}
    try:
        header = json.loads(content[_PREFIX.size : place].tobytes())
        for key, kind, shape in header.pop("arrays"):
            dtype = np.dtype(_TYPES[_TYPES.index(kind)])
            start = place + -place % _ALIGNMENT
            place = start + math.prod(shape) * dtype.itemsize
            need(place)
            arrays[key] = np.asarray(content[start:place]).view(dtype).reshape(shape)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise W2VError(f"{name} is damaged: its header cannot be read") from error
    return header, arrays
