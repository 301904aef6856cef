"""Opening models and vectors for a command: memory-mapped, and watched until it ends."""

import ctypes
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import click

import w2v
from w2v.cli.display import say
from w2v.runtime.errors import W2VError


def open_vectors(path: str, **loading: Any) -> "w2v.Vectors":
    return w2v.load(watched(path), mmap=True, **loading)


def open_model(path: str) -> "w2v.Model":
    return w2v.load_model(watched(path), mmap=True)


def watched(path: str) -> str:
    """The path. If its file is overwritten from now on, the command stops."""
    from w2v.word2vec.models.loading import can_be_mapped

    if can_be_mapped(path):
        click.get_current_context().with_resource(_watching(path))
    return path


@contextmanager
def _watching(path: str) -> Iterator[None]:
    """A mapped file that is overwritten in place changes under its reader.

    The symptom may be wrong answers, any exception, or SIGBUS. All are reported as one error.
    """
    message = (
        f"{path} was overwritten while in use; start the command again. To replace a model under a "
        "running command, write the new one beside it and rename it."
    )
    with open(path, "rb") as file:  # a rename over the path does not affect this handle
        first = os.fstat(file.fileno())

        def check() -> None:
            now = os.fstat(file.fileno())
            if (now.st_size, now.st_mtime_ns) != (first.st_size, first.st_mtime_ns):
                raise W2VError(message)

        stdout: Any = _Checked(sys.stdout, check)
        try:
            with _exiting_on_sigbus(message), redirect_stdout(stdout):
                yield
        except Exception:
            check()
            raise


class _Checked:
    """stdout, with a check between computing each answer and writing it."""

    def __init__(self, stream: Any, check: Callable[[], None]) -> None:
        self._stream, self._check = stream, check

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @property
    def buffer(self) -> "_Checked":
        return _Checked(self._stream.buffer, self._check)

    def write(self, answer: str | bytes) -> int:
        self._check()
        return self._stream.write(answer)


@contextmanager
def _exiting_on_sigbus(message: str) -> Iterator[None]:
    """Reading a mapped file past its new end raises SIGBUS. Windows forbids truncating it.

    The handler is set through C: one set by `signal.signal` would wait for the read to finish.
    """
    if sys.platform == "win32":
        yield
        return
    first_thread = threading.Lock()

    @ctypes.CFUNCTYPE(None, ctypes.c_int)
    def stop(_: int) -> None:
        first_thread.acquire()
        try:
            say(f"Error: {message}")
            sys.stdout.flush()
        finally:
            os._exit(1)

    set_handler = ctypes.CDLL(None).signal
    set_handler.argtypes, set_handler.restype = (ctypes.c_int, ctypes.c_void_p), ctypes.c_void_p
    previous = set_handler(signal.SIGBUS, stop)
    try:
        yield
    finally:
        set_handler(signal.SIGBUS, previous)
