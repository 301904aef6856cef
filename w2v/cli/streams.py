"""Making the standard streams safe to use, however the command was started."""

import codecs
import io
import os
import re
import sys
from typing import Any

_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape_controls(text: str) -> str:
    """Escape control characters as JSON does, so that a terminal displays them."""
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


class _IgnoringErrors:
    """Wraps stderr so that a failed write does not stop the command."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError:
            discard(self._stream.fileno())
        return len(text)


class _Escaping(io.RawIOBase):
    """Wraps a terminal so that escape sequences in words are displayed, not executed."""

    def __init__(self, terminal: Any) -> None:
        self._terminal = terminal
        self._decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._terminal.fileno()

    def write(self, data: Any) -> int:
        self._terminal.write(escape_controls(self._decoder.decode(bytes(data))))
        self._terminal.flush()
        return len(data)


def discard(descriptor: int) -> None:
    """Redirect a descriptor to the null device, so that Python's flush at exit cannot fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def settle_stdout() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        discard(1)


def prepare() -> None:
    # A closed stream's descriptor would go to the next file opened, so fill it with the null
    # device. stdin and stdout are opened the wrong way round, so that using them still fails.
    standard = {"stdin": os.O_WRONLY, "stdout": os.O_RDONLY, "stderr": os.O_WRONLY}
    for name, flags in standard.items():
        if getattr(sys, name) is None:
            mode = "r" if name == "stdin" else "w"
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode, encoding="utf-8"))
    sys.stderr = _IgnoringErrors(sys.stderr)
    if sys.stdout.isatty():
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
        sys.stdout = io.TextIOWrapper(_Escaping(sys.stdout), write_through=True)
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")  # type: ignore[union-attr]
