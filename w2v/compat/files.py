"""Files as gensim opens them: the extension names the compression, and errors are Python's own."""

import bz2
import errno
import gzip
import lzma
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import w2v

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".zst": zstd.open}


def open_file(path: Any, mode: str, **text: Any) -> Any:
    """`open`, through the compression that the extension names."""
    return _OPENERS.get(Path(path).suffix.lower(), open)(path, mode, **text)


def existing(path: Any) -> Any:
    """The path, or a FileNotFoundError, which scripts catch and w2v itself does not raise."""
    if not os.path.exists(path):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path))
    return path


def is_w2v(path: Any) -> bool:
    """Whether this layer saved the file, and not gensim."""
    with open_file(path, "rb") as file:
        return bool(file.read(4) == b"\x89W2V")


def write(content: w2v.Model | w2v.Vectors, target: Any, format: str) -> None:
    """Save a model or vectors to a path, or to a file that is open for bytes."""
    is_open = hasattr(target, "write")
    folder = None if is_open else existing(Path(target).parent)
    if not is_open and (format != "w2v" or Path(target).suffix.lower() not in _OPENERS):
        return content.save(target, format)
    # w2v writes its own format only to a path, and never compressed.
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        content.save(plain := Path(scratch, "plain"), format)
        with open(plain, "rb") as source:
            if is_open:
                return shutil.copyfileobj(source, target)
            with open_file(packed := Path(scratch, Path(target).name), "wb") as file:
                shutil.copyfileobj(source, file)
        packed.replace(target)
