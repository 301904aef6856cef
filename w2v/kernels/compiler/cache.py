"""Machine code kept between runs: a file with a checksum for each kernel and signature.

Numba's own cache needs Numba, notices edits only to a function's own file, fails on a file that is
cut short, and keeps an index that two processes can race for.

A wheel carries such files too. A folder's name is a hash of all that its code depends on, so code
for another CPU, LLVM or source is never found. It calls nothing of Python's, so it serves any.
"""

import hashlib
import os
import tempfile
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import llvmlite

from w2v.files import cache_folder
from w2v.kernels.compiler import levels
from w2v.kernels.compiler.arguments import Signature, named_tuples
from w2v.kernels.compiler.machine_code import CPU_FEATURES, CPU_NAME, TRIPLE, MachineCode

_PACKAGE = Path(__file__).parents[2]
SHIPPED = _PACKAGE / "compiled"  # only a built wheel has it
_MARK_OF_COMPILED_CODE = b"from w2v.kernels.compiler"
_CRC_BYTES = 4


def _sources() -> bytes:
    """A hash of every file that holds compiled code."""
    digest = hashlib.sha256()
    for path in sorted(_PACKAGE.rglob("*.py")):
        source = path.read_bytes()
        if "kernels" in path.parts[-3:] or _MARK_OF_COMPILED_CODE in source:
            digest.update(source)
    return digest.digest()


def _folder_name(cpu: str, features: str, sources: bytes) -> Path:
    digest = hashlib.sha256(repr((TRIPLE, cpu, features, llvmlite.__version__, sources)).encode())
    return Path("kernels", digest.hexdigest()[:16])


def find_folders() -> tuple[Path, list[Path]]:
    """The user's own for this CPU; and those that a wheel may have for it, or its x86-64 level."""
    sources = _sources()
    names = [_folder_name(CPU_NAME, CPU_FEATURES, sources)]
    if level := levels.level_of(CPU_FEATURES):
        names.append(_folder_name(level, levels.FEATURES[level], sources))
    return cache_folder() / names[0], [SHIPPED / name for name in names]


_folders = cache(find_folders)


@cache
def folder() -> Path | None:
    """The user's own, if it can be written."""
    own, _ = _folders()
    try:
        own.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=own).close()
    except OSError:
        return None
    return own


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CRC_BYTES, "little")


def _file_name(kernel: str, signature: Signature) -> str | None:
    """None for code from outside the package, such as a loss whose edits we cannot see."""
    classes = list(named_tuples(signature))
    if not all(name.startswith("w2v.") for name in (kernel, *(c.__module__ for c in classes))):
        return None
    described = repr((signature, [each._fields for each in classes]))
    return f"{kernel}-{hashlib.sha256(described.encode()).hexdigest()[:16]}"


def read(kernel: str, signature: Signature) -> MachineCode | None:
    name, (own, shipped) = _file_name(kernel, signature), _folders()
    for path in [place / name for place in (own, *shipped)] if name else []:
        with suppress(OSError):
            stored = path.read_bytes()
            checksum, content = stored[:_CRC_BYTES], stored[_CRC_BYTES:]
            if content and checksum == _checksum(content):
                entry, results, object_file = content.split(b"\n", 2)
                return MachineCode(object_file, entry.decode(), int(results))
    return None


def write(kernel: str, signature: Signature, code: MachineCode) -> None:
    place, name = folder(), _file_name(kernel, signature)
    if place and name and code.is_portable:
        content = f"{code.entry}\n{code.results}\n".encode() + code.object_file
        partial = place / f".{os.urandom(8).hex()}"
        with suppress(OSError):  # a full disk only means compiling again
            try:
                partial.write_bytes(_checksum(content) + content)
                partial.replace(place / name)
            finally:
                partial.unlink(missing_ok=True)
