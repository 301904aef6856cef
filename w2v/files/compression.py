"""gzip, bzip2, xz and zstd.

A file may hold many streams. Python's own bzip2 and xz readers take a damaged later stream for
trailing junk, and stop in silence, so the streams are joined here.
"""

import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from typing import Any, BinaryIO

_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\0",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
}
SIGNATURE_BYTES = 10


def compression_of(head: bytes) -> str | None:
    return next((name for name, mark in _SIGNATURES.items() if re.match(mark, head)), None)


def _zstd() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


class _Gunzip:
    """zlib's decompressor, with the interface that the other three share."""

    def __init__(self) -> None:
        from zlib_ng import zlib_ng

        self._zlib = zlib_ng.decompressobj(wbits=31)
        self.eof, self.needs_input, self.unused_data = False, True, b""

    def decompress(self, data: bytes, max_length: int) -> bytes:
        plain = self._zlib.decompress(self._zlib.unconsumed_tail + data, max_length)
        self.eof, self.unused_data = self._zlib.eof, self._zlib.unused_data
        self.needs_input = len(plain) < max_length
        return plain


def _decompressor(name: str) -> Any:
    import bz2
    import lzma

    if name == "zstd":
        window = _zstd().DecompressionParameter.window_log_max  # for files of `zstd --long`
        return _zstd().ZstdDecompressor(options={window: window.bounds()[1]})
    return {"gzip": _Gunzip, "bzip2": bz2.BZ2Decompressor, "xz": lzma.LZMADecompressor}[name]()


def decompressed(name: str, blocks: Iterator[bytes], max_length: int) -> Iterator[bytes]:
    """Every stream's content, `max_length` bytes at a time. Zeros may pad the streams."""
    stream = None
    for block in blocks:
        while True:
            if stream is None:
                block = block.lstrip(b"\0")
            if not block:
                break
            stream = stream or _decompressor(name)
            yield stream.decompress(block, max_length)
            while not stream.eof and not stream.needs_input:
                yield stream.decompress(b"", max_length)
            if not stream.eof:
                break
            block = stream.unused_data
            stream = None
    if stream:
        raise EOFError("it ends in the middle of a stream")


def unpacked(blocks: Iterator[bytes], max_length: int) -> Iterator[bytes]:
    """The blocks, decompressed if they need it."""
    head = b""
    for block in blocks:  # a typed line must not wait for more
        if len(head := head + block) >= SIGNATURE_BYTES or b"\n" in head:
            break
    name, whole = compression_of(head), chain([head], blocks)
    return decompressed(name, whole, max_length) if name else whole


def compressing(file: BinaryIO, suffix: str) -> AbstractContextManager[Any]:
    """A writer for the compression that the suffix names, if any. Each carries a checksum."""
    import bz2
    import lzma

    if suffix == ".gz":
        from zlib_ng import gzip_ng

        return gzip_ng.GzipNGFile("", "wb", 2, file, mtime=0)
    if suffix == ".zst":
        options = {_zstd().CompressionParameter.checksum_flag: 1}
        return _zstd().ZstdFile(file, "wb", options=options)
    if suffix == ".bz2":
        return bz2.BZ2File(file, "wb")
    return lzma.LZMAFile(file, "wb") if suffix == ".xz" else nullcontext(file)
