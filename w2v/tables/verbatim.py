"""The texts of a stream's lines or rows, each with the very bytes that it came as."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

from w2v import files
from w2v.files import StrPath, reading
from w2v.runtime.errors import W2VError
from w2v.tables.cells import joined_texts
from w2v.tables.columns import Layout, text_rows


class Verbatim(NamedTuple):
    texts: list[str]
    rows: list[bytes]  # with their line ends
    header: bytes = b""  # whatever came before a table's first row


@dataclass(frozen=True)
class _AsUtf8:
    header: bool
    encoding_errors: str
    encoding: str = "utf-8"


class _Tap:
    """Passes blocks of bytes on, and keeps their lines until they are taken."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._lines, self._first = blocks, list[bytes](), 1

    def __iter__(self) -> Iterator[bytes]:
        for block in self._blocks:
            is_open = self._lines and not self._lines[-1].endswith(b"\n")  # even after half a CRLF
            self._lines += ((self._lines.pop() if is_open else b"") + block).splitlines(True)
            yield block

    def take(self, starts: Sequence[int]) -> list[bytes]:
        """The lines from the last cut up to each of these line numbers in turn."""
        cuts = [0, *(start - self._first for start in starts)]
        pieces = [b"".join(self._lines[start:end]) for start, end in pairwise(cuts)]
        del self._lines[: cuts[-1]]
        self._first += cuts[-1]
        return pieces

    def rest(self) -> bytes:
        return b"".join(self._lines)


def read_verbatim(path: StrPath, columns: Sequence[str], layout: Layout) -> Iterator[Verbatim]:
    """Lines, or with `columns`, a table's rows. UTF-16 and the like come as UTF-8."""
    name, blocks = files.display_name(path), files.read_bytes(path, eager=not columns)
    if not "\n".encode(layout.encoding).endswith(b"\n") or b"\0" in "\n".encode(layout.encoding):
        decoded = codecs.iterdecode(blocks, layout.encoding, layout.encoding_errors)
        blocks, layout = map(str.encode, decoded), _AsUtf8(layout.header, layout.encoding_errors)
    if re.match(reading.PARQUET, head := next(blocks, b"")):
        raise W2VError(
            f"--keep prints rows as they are, and those of {name}, a Parquet, are no text"
        )
    tap = _Tap(chain(filter(None, [head]), blocks))
    if columns:
        return _rows(tap, name, columns, layout)
    text = reading.decode(iter(tap), name, layout.encoding, layout.encoding_errors, reading.REMEDY)
    return _lines(tap, text)


def _lines(tap: _Tap, text: Iterator[str]) -> Iterator[Verbatim]:
    following = 2
    for lines in files.split_lines(text):
        yield Verbatim(lines, tap.take(range(following, following + len(lines))))
        following += len(lines)


def _rows(tap: _Tap, name: str, columns: Sequence[str], layout: Layout) -> Iterator[Verbatim]:
    """A row may have several lines, so it is whole only once the next has begun."""
    waiting: list[str] = []
    for lines, cells in text_rows(iter(tap), name, columns, layout):
        if lines:
            pieces, texts = tap.take(lines), waiting + joined_texts(cells)
            header = b"" if waiting else pieces.pop(0)
            waiting = [texts.pop()]
            yield Verbatim(texts, pieces, header)
    yield Verbatim(waiting, [tap.rest()]) if waiting else Verbatim([], [], tap.rest())
