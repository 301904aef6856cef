"""Checking outputs before the work, and writing them so that a failure loses nothing."""

import errno
import os
import shutil
import stat
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from w2v.files import container
from w2v.files.compression import compressing
from w2v.files.paths import StrPath, is_stdout, is_stream
from w2v.runtime.errors import SettingsError, W2VError


def check_outputs(
    outputs: Iterable[StrPath | None],
    inputs: Iterable[StrPath | None] = (),
    own_run: StrPath | None = None,
) -> None:
    """Refuse outputs that cannot be written, or that would replace an input or an unfinished run.

    `own_run` is a checkpoint that may be replaced.
    """
    named = [output for output in outputs if output is not None]
    if "" in named:
        raise SettingsError("an output's name is empty; name a file")
    if sum(map(is_stdout, named)) > 1:
        raise W2VError("only one output can go to stdout")
    sources = [found for path in inputs if path is not None and (found := _status(path))]
    targets = set[str]()
    for output in (output for output in named if not is_stream(output)):
        target = os.path.realpath(output)
        is_own = own_run is not None and target == os.path.realpath(own_run)
        problem = "two outputs have this name" if target in targets else _problem(output, sources)
        if not problem and not is_own and container.holds_unfinished_run(target):
            problem = "it holds an unfinished run. Finish that with --resume, or delete it."
        if problem:
            raise W2VError(f"cannot write {output}: {problem}")
        targets.add(target)


def _status(path: StrPath) -> os.stat_result | None:
    with suppress(OSError, ValueError):  # whoever reads it will say what is wrong
        return os.stat(0 if path == "-" else path)
    return None


def _problem(output: StrPath, sources: list[os.stat_result]) -> str | None:
    folder = Path(os.path.realpath(output)).parent
    shown = Path(output).parent
    try:
        existing = os.stat(output)
    except (FileNotFoundError, NotADirectoryError):
        existing = None
    except OSError as error:
        return error.strerror
    if os.fspath(output).endswith(("/", os.sep)) or (existing and stat.S_ISDIR(existing.st_mode)):
        return "it is a folder; name a file"
    if not folder.is_dir():
        return f"the folder {shown} does not exist"
    if not os.access(folder, os.W_OK):
        return f"the folder {shown} is read-only"
    if existing and not os.access(output, os.W_OK):
        return "it is read-only"
    if existing and any(os.path.samestat(existing, source) for source in sources):
        return "it is also an input; choose another output"
    return None


def hidden_beside(path: StrPath, kind: str) -> Path:
    """A hidden name in the same folder. It is a hash, so that it is never too long."""
    target = Path(os.path.realpath(path))
    return target.with_name(f".w2v-{kind}-{zlib.crc32(os.fsencode(target.name)):08x}")


def remove_partials(path: StrPath) -> None:
    """Delete what killed runs left while writing `path`."""
    prefix = hidden_beside(path, "partial")
    for partial in prefix.parent.glob(prefix.name + "-*"):
        partial.unlink(missing_ok=True)


def is_closed_pipe(error: OSError) -> bool:
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or on_windows


@contextmanager
def _named_failure(path: StrPath) -> Iterator[None]:
    """Turn an OSError into a W2VError, unless stdout's reader has stopped, as `head` does."""
    try:
        yield
    except OSError as error:
        if is_stdout(path) and is_closed_pipe(error):
            raise BrokenPipeError from error
        name = "standard output" if path == "-" else path
        raise W2VError(f"cannot write {name}: {error.strerror or error}") from error


@contextmanager
def _open(path: StrPath, renames: dict[Path, Path], durable: bool) -> Iterator[BinaryIO]:
    if path == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    place = target = Path(path)
    if not is_stream(path):
        target = Path(os.path.realpath(path))
        place = Path(f"{hidden_beside(target, 'partial')}-{os.urandom(8).hex()}")
        renames[place] = target
    with open(place, "ab") as raw:
        with compressing(raw, Path(path).suffix.lower()) as file:
            yield file
        if durable and place in renames:
            raw.flush()
            os.fsync(raw.fileno())
    if place in renames and target.exists():
        shutil.copymode(target, place)


@contextmanager
def write_together(
    paths: Sequence[StrPath], durable: bool = False, own_run: StrPath | None = None
) -> Iterator[list[BinaryIO]]:
    """Write beside each path, and rename only once all are whole, so a failure changes none.

    The extension picks the compression. `durable` waits until the data is on the disk.
    """
    check_outputs(paths, own_run=own_run)
    renames: dict[Path, Path] = {}
    try:
        with _named_failure(paths[0]):
            with ExitStack() as stack:
                yield [stack.enter_context(_open(path, renames, durable)) for path in paths]
            for partial, target in renames.items():
                partial.replace(target)
    finally:
        for partial in renames:
            partial.unlink(missing_ok=True)


@contextmanager
def write_atomically(path: StrPath) -> Iterator[BinaryIO]:
    with write_together([path]) as (file,):
        yield file


def write_text(path: StrPath, pieces: Iterable[str]) -> None:
    with write_atomically(path) as file:
        for piece in pieces:
            file.write(piece.encode())


def write_each(*outputs: tuple[StrPath | None, Callable[[StrPath], object]]) -> None:
    """Write the main output and then the side outputs, skipping any whose path is None.

    If the main output fails, no side output is written. A closed stdout or a failed side output
    is raised only after the others have been written.
    """
    failures: list[Exception] = []
    for place, (path, write) in enumerate(outputs):
        try:
            if path is not None:
                write(path)
        except BrokenPipeError as error:
            failures.append(error)
        except W2VError as error:
            if place == 0:
                raise
            failures.insert(0, error)
    if failures:
        raise failures[0]
