"""What a path stands for: a stream, a compressed file, or the files of a folder."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from pathlib import Path

from w2v.runtime.errors import W2VError, warn

StrPath = str | os.PathLike[str]

_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_STDOUT_NAMES = ("-", "/dev/stdout", "/dev/fd/1")
# What Spark, Hadoop and Dask leave beside their parts. Other names that start with _ may be text.
_BOOKKEEPING = re.compile(r"_(SUCCESS|temporary|(common_|spark_)?metadata|(committed|started)_\w+)")


def cache_folder() -> Path:
    """Where compiled kernels and downloaded data sets are kept."""
    import platformdirs

    return Path(os.environ.get("W2V_CACHE_DIR") or platformdirs.user_cache_dir("w2v"))


def display_name(path: StrPath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def is_compressed(path: StrPath) -> bool:
    """Whether the name asks for compression. On reading, only the content decides."""
    return Path(path).suffix.lower() in _COMPRESSED_SUFFIXES


def plain_suffix(path: StrPath) -> str:
    """The extension under any compression: `.vec` for `a.vec.gz`."""
    return Path(Path(path).stem if is_compressed(path) else path).suffix.lower()


def is_stdout(path: StrPath) -> bool:
    return path in _STDOUT_NAMES


def is_stream(path: StrPath) -> bool:
    """Whether this is stdout, a FIFO or a device: written in place, not renamed into place."""
    if path == "-" or os.fspath(path).startswith(("/dev/std", "/dev/fd/")):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def is_bookkeeping(path: StrPath) -> bool:
    return bool(_BOOKKEEPING.fullmatch(Path(path).name))


def expand_folders(paths: Iterable[StrPath]) -> list[StrPath]:
    """The paths, with each folder replaced by its files at any depth, sorted."""
    files: list[StrPath] = []
    for path in paths:
        if path != "-" and os.path.isdir(path):
            if not (found := sorted(_files_under(Path(path)))):
                raise W2VError(f"the folder {path} holds no files")
            files += found
        elif path == "-" or os.path.exists(path):
            files.append(path)
        else:
            raise W2VError(f"cannot read {os.fspath(path) or repr('')}: no such file or folder")
    return files


def _files_under(top: Path) -> Iterator[Path]:
    """Each file once, except hidden files, job markers, and .w2v models such as checkpoints."""
    waiting, seen = deque([top]), set[str]()
    while waiting:
        folder = waiting.popleft()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        try:
            entries = sorted(entry for entry in folder.iterdir() if entry.name[0] != ".")
        except OSError as error:
            raise W2VError(f"cannot read {folder}: {error.strerror}") from error
        for entry in filterfalse(is_bookkeeping, entries):
            if os.path.isdir(entry):  # links go last, so a folder is known by its own name
                (waiting.append if entry.is_symlink() else waiting.appendleft)(entry)
            elif not os.path.isfile(entry):
                warn(f"skipped {entry}, which is a broken link or not a regular file")
            elif entry.suffix.lower() != ".w2v":
                yield entry
