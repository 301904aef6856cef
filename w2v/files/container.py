"""The `.w2v` container: a JSON header, then named arrays that can be memory-mapped.

    magic (8 bytes) | version (uint32) | header length (uint64)
    | CRC-32 of the header | CRC-32 of the 24 bytes before | header | arrays

All numbers are little-endian. Each array starts at a multiple of 64 bytes, in the order of the
header's `arrays` entry, which gives its name, type, shape and CRC-32. Version 1 has no CRC.
"""

import json
import math
import struct
from collections import UserDict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, BinaryIO

from w2v.runtime.errors import W2VError

if TYPE_CHECKING:  # checking an output's name must not wait for NumPy
    from w2v.runtime.arrays import Array

Header = dict[str, Any]

MAGIC = b"\x89W2V\r\n\x1a\n"
VERSION = 4
_START, _CRC = struct.Struct("<8sIQ"), struct.Struct("<I")
_PREFIX_BYTES = _START.size + 2 * _CRC.size
_ALIGNMENT = 64
_BLOCK_BYTES = 1 << 20
_TYPES = {"<f4": 4, "<f8": 8, "<i4": 4, "<i8": 8, "|u1": 1, "|i1": 1}


def crc32(blocks: Iterable[Any]) -> int:
    from zlib_ng import zlib_ng  # several times as fast as zlib's

    value = 0
    for block in blocks:
        value = zlib_ng.crc32(block, value)
    return value


def array_bytes(array: "Array") -> Iterator[bytes]:
    """An array's bytes a few rows at a time, so that padded rows need no second copy."""
    rows = max(1, _BLOCK_BYTES // max(1, array[:1].nbytes))
    return (array[start : start + rows].tobytes() for start in range(0, len(array), rows))


def write_container(file: BinaryIO, header: Header, arrays: Mapping[str, "Array"]) -> None:
    listing = [[name, a.dtype.str, a.shape, crc32(array_bytes(a))] for name, a in arrays.items()]
    text = json.dumps({**header, "arrays": listing}).encode()
    prefix = _START.pack(MAGIC, VERSION, len(text)) + _CRC.pack(crc32([text]))
    file.write(prefix + _CRC.pack(crc32([prefix])) + text)
    offset = _PREFIX_BYTES + len(text)
    for array in arrays.values():
        file.write(bytes(-offset % _ALIGNMENT))
        for block in array_bytes(array):
            file.write(block)
        offset += -offset % _ALIGNMENT + array.nbytes


def is_container(head: bytes) -> bool:
    """Whether these bytes start a container, even a truncated one or with one damaged byte."""
    wrong = sum(found != wanted for found, wanted in zip(head, MAGIC, strict=False))
    tolerated = 1 if len(head) >= len(MAGIC) else 0
    return bool(head) and wrong <= tolerated


def damaged(name: str, cause: object) -> W2VError:
    return W2VError(f"{name} is damaged: {cause}")


def newer(name: str, cause: str, is_sure: bool = True) -> W2VError:
    doubt = "" if is_sure else " If no newer release wrote it, it has suffered damage."
    return W2VError(f"{name} is from a newer w2v ({cause}). Upgrade w2v to open it.{doubt}")


@dataclass(eq=False)
class Stored:
    """An array in a file. Reading it through `checked` costs one pass over it, the first time."""

    unchecked: "Array"
    crc: int | None = None
    description: str = ""

    def checked(self) -> "Array":
        if self.crc is not None:
            if crc32([self.unchecked.reshape(-1)]) != self.crc:
                raise W2VError(f"{self.description} fails its checksum")
            self.crc = None
        return self.unchecked


class CheckedArrays(UserDict[str, Any]):
    """Arrays by name, each checked when it is first asked for, so a query pays only for its own."""

    def __getitem__(self, name: str) -> "Array":
        return self.data[name].checked()


def stored(arrays: Mapping[str, "Array"], name: str) -> Stored:
    """The named array, without verifying its checksum yet."""
    return arrays.data[name] if isinstance(arrays, CheckedArrays) else Stored(arrays[name])


@dataclass(frozen=True)
class Container:
    name: str
    version: int
    header: Header
    arrays: dict[str, Stored]


def read_container(content: "Array", name: str) -> Container:
    """The header, checked, and the arrays as views of the bytes `content`."""
    version, header, offset = _read_header(content.data, name)
    arrays = {}
    try:
        for key, kind, shape, *crc in header.pop("arrays"):
            if kind not in _TYPES and version > 1:
                raise newer(name, f"it has an array of type {kind}")
            start = offset + -offset % _ALIGNMENT
            offset = start + math.prod(shape) * _TYPES[kind]
            _require_size(content.data, offset, name)
            view = content[start:offset].view(kind).reshape(shape)
            failure = str(damaged(name, f"its array {key}"))
            arrays[key] = Stored(view, crc[0] if version > 1 else None, failure)
    except (ValueError, TypeError, LookupError) as error:
        raise damaged(name, "its list of arrays cannot be read") from error
    if offset != len(content):
        raise damaged(name, f"it has {len(content):,} bytes, and its header lists {offset:,}")
    return Container(name, version, header, arrays)


def _require_size(content: memoryview, size: int, name: str) -> None:
    if len(content) < size:
        raise W2VError(
            f"{name} is truncated or damaged: it has {len(content):,} bytes of {size:,} or more"
        )


def _read_header(
    content: memoryview, name: str, any_version: bool = False
) -> tuple[int, Header, int]:
    """The format's version, the header, and where it ends."""
    _require_size(content, _PREFIX_BYTES, name)
    magic, version, length = _START.unpack_from(content)
    header_crc, prefix_crc = struct.unpack_from("<II", content, _START.size)
    is_sound = crc32([content[: _PREFIX_BYTES - _CRC.size]]) == prefix_crc
    if magic == MAGIC and version > VERSION and not any_version:
        raise newer(name, f"format version {version}; this one reads up to {VERSION}", is_sound)
    if magic != MAGIC or not (is_sound or version == 1):
        raise damaged(name, "its first bytes are wrong")
    start = _START.size if version == 1 else _PREFIX_BYTES
    _require_size(content, start + length, name)
    text = content[start : start + length]
    if version > 1 and crc32([text]) != header_crc:
        raise damaged(name, "its header fails its checksum")
    try:
        return version, dict(json.loads(bytes(text))), start + length
    except (ValueError, TypeError, RecursionError) as error:
        raise damaged(name, "its header cannot be read") from error


def holds_unfinished_run(path: str) -> bool:
    import mmap

    with suppress(OSError, ValueError, W2VError, LookupError, TypeError), open(path, "rb") as file:
        if file.read(len(MAGIC)) == MAGIC:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            return not _read_header(content, path, any_version=True)[1]["checkpoint"]["finished"]
    return False
