"""Reading and writing files: compression, `-`, decoding, and replacing a file atomically."""

import codecs
import glob
import io
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Literal

from w2v.errors import W2VError

StrPath = str | os.PathLike[str]

BLOCK_BYTES = 1 << 20
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
_PARTIAL = ".w2v-partial-{process}-{name}"
_SAVE_AS_UTF8 = "Save it as UTF-8."


def cache_folder() -> Path:
    """Where compiled kernels and downloaded data sets are kept."""
    import platformdirs

    return Path(os.environ.get("W2V_CACHE_DIR") or platformdirs.user_cache_dir("w2v"))


def _open(file: StrPath | BinaryIO, mode: Literal["rb", "wb"]) -> BinaryIO:
    import xopen  # here, so that --help does not wait for every compression library

    is_named = mode == "wb" and isinstance(file, Path) and is_compressed(file)
    format = Path(str(file)).suffix[1:].lower() if is_named else None
    return xopen.xopen(file, mode, threads=0, format=format)


def display_name(path: StrPath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def is_compressed(path: StrPath) -> bool:
    return Path(path).suffix.lower() in COMPRESSED_SUFFIXES


def plain_suffix(path: StrPath) -> str:
    """The extension under any compression: `.vec` for `a.vec.gz`."""
    return Path(Path(path).stem if is_compressed(path) else path).suffix.lower()


def expand_folders(paths: Iterable[StrPath]) -> list[StrPath]:
    """The paths, with each folder replaced by its files at any depth, sorted, less hidden ones."""
    files: list[StrPath] = []
    for path in paths:
        if path != "-" and os.path.isdir(path):
            found = sorted(
                file
                for file in Path(path).rglob("*")
                if file.is_file() and not any(p[0] == "." for p in file.relative_to(path).parts)
            )
            if not found:
                raise W2VError(f"the folder {path} holds no files")
            files += found
        elif path == "-" or os.path.exists(path):
            files.append(path)
        else:
            raise W2VError(f"cannot read {path}: no such file or folder")
    return files


def read_bytes(path: StrPath, eager: bool = False) -> Iterator[bytes]:
    """The file's content in blocks, decompressed. `eager` does not wait for a block to fill."""
    try:
        with _open(path, "rb") as file:
            read = file.read1 if eager else file.read  # type: ignore[attr-defined]
            while block := read(BLOCK_BYTES):
                yield block
    except Exception as error:  # each decompressor has exceptions of its own
        cause = getattr(error, "strerror", None) or f"the archive is truncated or damaged ({error})"
        raise W2VError(f"cannot read {display_name(path)}: {cause}") from error


def read_text(
    path: StrPath,
    encoding: str = "utf-8",
    errors: str = "strict",
    remedy: str = _SAVE_AS_UTF8,
    eager: bool = False,
) -> Iterator[str]:
    """The file's text in blocks, with every line end as `\\n` and no byte-order marks."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), True)
    line = 1

    def refuse(problem: str, text_before: str) -> W2VError:
        place = line + text_before.replace("\r\n", "\n").replace("\r", "\n").count("\n")
        return W2VError(f"{display_name(path)}, line {place}: {problem}. {remedy}")

    def decode(block: bytes) -> str:
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(encoding, "replace")
            byte = error.object[error.start]
            raise refuse(f"byte 0x{byte:02x} is not valid {encoding}", before) from None
        except UnicodeError as error:
            raise refuse(str(error), "") from None
        if errors == "strict" and "\0" in text:
            raise refuse("a NUL byte, as in UTF-16 or binary files", text.partition("\0")[0])
        return text.replace("\ufeff", "")

    for block in read_bytes(path, eager):
        text = decode(block)
        line += text.count("\n")
        yield text
    yield decode(b"")


def split_lines(blocks: Iterable[str]) -> Iterator[list[str]]:
    """The whole lines of each block of text, without their ends."""
    unfinished = ""
    for block in blocks:
        *lines, unfinished = (unfinished + block).split("\n")
        if lines:
            yield lines
    if unfinished:
        yield [unfinished]


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Each line of a UTF-8 file that is not blank, stripped, with its number."""
    lines = (line.strip() for block in split_lines(read_text(path)) for line in block)
    return ((number, line) for number, line in enumerate(lines, 1) if line)


def is_stream(path: StrPath) -> bool:
    """Whether this is stdout, a FIFO or a device: written in place, not renamed into place."""
    if path == "-" or os.fspath(path).startswith(("/dev/std", "/dev/fd/")):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None] = ()) -> None:
    """Refuse, before any work, outputs that cannot be written or that would replace an input."""
    sources = [0 if path == "-" else path for path in expand_folders(filter(None, inputs))]
    targets, to_stdout = set[Path](), 0
    for output in outputs:
        if output == "-" and (to_stdout := to_stdout + 1) > 1:
            raise W2VError("only one output can go to stdout")
        if output is None or is_stream(output):
            continue
        target = Path(output).resolve()
        if target.is_dir() or os.fspath(output).endswith(os.sep):
            problem = "it is a folder; name a file"
        elif not target.parent.is_dir():
            problem = f"the folder {Path(output).parent} does not exist"
        elif not os.access(target.parent, os.W_OK):
            problem = f"the folder {Path(output).parent} is read-only"
        elif target.exists() and not os.access(target, os.W_OK):
            problem = "it is read-only"
        elif target.exists() and any(os.path.samestat(target.stat(), os.stat(s)) for s in sources):
            problem = "it is also an input; choose another output"
        elif target in targets:
            problem = "two outputs have this name"
        else:
            targets.add(target)
            continue
        raise W2VError(f"cannot write {output}: {problem}")


@contextmanager
def write_atomically(path: StrPath, durable: bool = False) -> Iterator[BinaryIO]:
    """Write beside `path`, then rename, so that a failure leaves the previous file whole.

    The extension picks the compression. `durable` waits until the data is on the disk.
    """
    target = Path(path).resolve()
    partial = target.with_name(_PARTIAL.format(process=os.getpid(), name=target.name[-60:]))
    try:
        if path == "-":
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif is_stream(path):
            with open(path, "ab") as stream, _open(stream, "wb") as file:
                yield file
        else:
            try:
                with _open(partial, "wb") as file:
                    yield file
                    if durable:
                        file.flush()
                        os.fsync(file.fileno())
                if target.exists():
                    shutil.copymode(target, partial)
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if path == "-" else path
        raise W2VError(f"cannot write {name}: {error.strerror or error}") from error


def remove_partials(path: StrPath) -> None:
    """Delete what killed runs left while writing `path`."""
    target = Path(path).resolve()
    for partial in target.parent.glob(
        _PARTIAL.format(process="*", name=glob.escape(target.name[-60:]))
    ):
        if partial.name.split("-", 3)[3] == target.name[-60:]:
            partial.unlink(missing_ok=True)


def write_text(path: StrPath, pieces: Iterable[str]) -> None:
    with write_atomically(path) as file:
        for piece in pieces:
            file.write(piece.encode())
