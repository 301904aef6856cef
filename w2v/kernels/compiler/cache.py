"""Machine code kept between runs: a file with a checksum for each function and signature.

Numba's own cache notices edits only to a function's own file, fails on a file that is cut short,
and keeps an index that two processes can race for.

A wheel carries such files too. A folder's name is a hash of all that its code depends on, so code
for another CPU, compiler, Python or source is never found.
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

import llvmlite
import numba

from w2v.files import cache_folder
from w2v.kernels.compiler import internals, levels

_PACKAGE = Path(__file__).parents[2]
SHIPPED = _PACKAGE / "compiled"  # only a built wheel has it
_MARKS_OF_COMPILED_CODE = (b"from w2v.kernels.compiler", b"import numba")
_CRC_BYTES = 4


def _sources() -> bytes:
    """A hash of every file that holds compiled code."""
    digest = hashlib.sha256()
    for path in sorted(_PACKAGE.rglob("*.py")):
        source = path.read_bytes()
        if "kernels" in path.parts[-3:] or any(mark in source for mark in _MARKS_OF_COMPILED_CODE):
            digest.update(source)
    return digest.digest()


def _folder_name(cpu: tuple[str, ...], sources: bytes) -> Path:
    compiler = numba.__version__, llvmlite.__version__
    # Free-threaded and debug builds of Python share its cache tag.
    python = sys.platform, sys.implementation.cache_tag, getattr(sys, "abiflags", "")
    digest = hashlib.sha256(repr((cpu, compiler, python, sources)).encode())
    return Path("kernels", digest.hexdigest()[:16])


@cache
def shipped_folders() -> list[Path]:
    """Those that the wheel has for this very CPU, or for its x86-64 level."""
    if not SHIPPED.is_dir():
        return []
    cpus, sources = [internals.describe_cpu()], _sources()
    if level := levels.level_of(internals.CPU_FEATURES):
        cpus.append((cpus[0][0], level, levels.FEATURES[level]))
    return [path for cpu in cpus if (path := SHIPPED / _folder_name(cpu, sources)).is_dir()]


def find_folder() -> Path | None:
    """The user's own, for this CPU; None if it cannot be written."""
    folder = cache_folder() / _folder_name(internals.describe_cpu(), _sources())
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
    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"

    def _file_name(self, signature: Any) -> str | None:
        """None for a type from outside the package, such as a loss whose edits we cannot see."""
        described = internals.describe_types(signature)
        if not all(module.startswith("w2v.") for module in internals.modules_of(signature)):
            return None
        return f"{self._name}-{hashlib.sha256(described.encode()).hexdigest()[:16]}"

    def _paths(self, signature: Any) -> list[Path]:
        name = self._file_name(signature)
        return [place / name for place in (folder(), *shipped_folders()) if place and name]

    def load_overload(self, signature: Any, context: Any) -> Any:
        for path in self._paths(signature):
            with suppress(OSError):
                content = path.read_bytes()
                checksum, code = content[:_CRC_BYTES], content[_CRC_BYTES:]
                if code and checksum == _checksum(code):
                    return internals.rebuild(context, pickle.loads(code))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        place, name = folder(), self._file_name(signature)
        if place and name and (content := internals.serialize(compiled)):
            path = place / name
            partial = path.with_name(f".{os.urandom(8).hex()}")
            with suppress(OSError):  # a full disk only means compiling again
                try:
                    partial.write_bytes(_checksum(content) + content)
                    partial.replace(path)
                finally:
                    partial.unlink(missing_ok=True)
