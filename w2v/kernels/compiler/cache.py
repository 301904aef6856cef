"""Machine code kept between runs: a file with a checksum for each function and signature.

Numba's own cache notices edits only to a function's own file, fails on a file that is cut short,
and keeps an index that two processes can race for.
"""

import hashlib
import os
import pickle
import sys
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba

from w2v.files import cache_folder
from w2v.kernels.compiler import internals

_PACKAGE = Path(__file__).parents[2]
_MARKS_OF_COMPILED_CODE = (b"from w2v.kernels.compiler", b"import numba")
_CRC_BYTES = 4


def find_folder() -> Path | None:
    """Named by the CPU, the compiler and every source with compiled code; None if unwritable."""
    target = (
        internals.describe_cpu(),
        numba.__version__,
        sys.platform,
        sys.implementation.cache_tag,
        getattr(sys, "abiflags", ""),  # free-threaded and debug builds share that tag
    )
    digest = hashlib.sha256(repr(target).encode())
    for path in sorted(_PACKAGE.rglob("*.py")):
        source = path.read_bytes()
        if "kernels" in path.parts[-3:] or any(mark in source for mark in _MARKS_OF_COMPILED_CODE):
            digest.update(source)
    folder = cache_folder() / "kernels" / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


folder = cache(find_folder)


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CRC_BYTES, "little")


class DiskCache(internals.NoCache):
    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        self._name, self._folder = f"{function.__module__}.{function.__qualname__}", folder

    def _path(self, signature: Any) -> Path | None:
        """None for a type from outside the package, such as a loss whose edits we cannot see."""
        described = internals.describe_types(signature)
        if not all(module.startswith("w2v.") for module in internals.modules_of(signature)):
            return None
        return self._folder / f"{self._name}-{hashlib.sha256(described.encode()).hexdigest()[:16]}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            content = path.read_bytes() if (path := self._path(signature)) else b""
            if content[:_CRC_BYTES] == _checksum(content[_CRC_BYTES:]) and content[_CRC_BYTES:]:
                return internals.rebuild(context, pickle.loads(content[_CRC_BYTES:]))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if (path := self._path(signature)) and (content := internals.serialize(compiled)):
            partial = path.with_name(f".{os.urandom(8).hex()}")
            with suppress(OSError):  # a full disk only means compiling again
                try:
                    partial.write_bytes(_checksum(content) + content)
                    partial.replace(path)
                finally:
                    partial.unlink(missing_ok=True)
