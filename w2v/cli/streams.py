"""Making the standard streams safe to use, however the command was started."""

import codecs
import io
import os
import re
import sys
from typing import Any

_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape_controls(text: str) -> str:
    """The text with whatever would command a terminal spelt out, as JSON spells it."""
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


class _Forgiving:
    """stderr, whose being full or closed must not end the work."""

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
    """A terminal's bytes. A word that holds an escape sequence is shown, and not obeyed."""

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
    """Send what is still to be written there nowhere, or Python would fail to flush it at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def settle_stdout() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        discard(1)


def prepare() -> None:
    # A closed descriptor's number would go to the next file opened. Hold each, so that it fails.
    for number, flags in enumerate((os.O_WRONLY, os.O_RDONLY, os.O_WRONLY)):
        if (sys.stdin, sys.stdout, sys.stderr)[number] is None:
            held = open(os.open(os.devnull, flags), "rww"[number], encoding="utf-8")  # noqa: SIM115
            setattr(sys, ("stdin", "stdout", "stderr")[number], held)
    sys.stderr = _Forgiving(sys.stderr)
    if sys.stdout.isatty():
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
        sys.stdout = io.TextIOWrapper(_Escaping(sys.stdout), write_through=True)
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")  # type: ignore[union-attr]
