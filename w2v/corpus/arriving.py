"""The texts of a stream's lines or rows as they arrive, and the very bytes that they came as."""

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from w2v import files
from w2v.files import StrPath, reading
from w2v.runtime.errors import W2VError
from w2v.tables import frames
from w2v.tables.cells import Layout, joined_texts
from w2v.tables.columns import text_rows

_split_lines = re.compile(rb"[^\n]*\n|[^\n]+").findall


class Arrived(NamedTuple):
    lines: Sequence[int]  # where each text starts
    texts: Sequence[str]
    rows: Sequence[bytes] = ()  # with their line ends, if they were asked for
    header: bytes = b""  # whatever came before a table's first row


class _Tap:
    """Passes blocks of bytes on, and keeps their lines until they are taken."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._lines, self._first = blocks, list[bytes](), 1
        self._unsplit, self._has_line_feeds = list[bytes](), False

    def __iter__(self) -> Iterator[bytes]:
        for block in self._blocks:
            self._unsplit.append(block)
            self._has_line_feeds = self._has_line_feeds or b"\n" in block
            yield block

    def take(self, starts: Sequence[int]) -> list[bytes]:
        """The lines from the last cut up to each of these line numbers in turn."""
        if self._unsplit:  # the last line may be unfinished
            text, self._unsplit = b"".join([*self._lines[-1:], *self._unsplit]), []
            self._lines[-1:] = _split_lines(text) if self._has_line_feeds else text.splitlines(True)
        cuts = [0, *(start - self._first for start in starts)]
        pieces = [b"".join(self._lines[start:end]) for start, end in pairwise(cuts)]
        del self._lines[: cuts[-1]]
        self._first += cuts[-1]
        return pieces


def read_arriving(
    path: StrPath, columns: Sequence[str], layout: Layout, verbatim: bool
) -> Iterator[Arrived]:
    """Lines, or with `columns`, a table's rows. Those of UTF-16 and the like come as UTF-8."""
    name, blocks = files.display_name(path), files.read_bytes(path, eager=True)
    if columns and re.match(reading.PARQUET, head := next(blocks, b"")):
        if verbatim:
            raise W2VError(f"--keep prints rows as they are, and {name}, a Parquet, has no lines")
        batches = frames.parquet_columns(path, columns, layout.header)
        return (Arrived(lines, joined_texts(cells)) for lines, cells, _ in batches)
    blocks = chain(filter(None, [head]), blocks) if columns else blocks
    if verbatim and not " \n".encode(layout.encoding).endswith(b" \n"):
        decoded = codecs.iterdecode(blocks, layout.encoding, layout.encoding_errors)
        blocks, layout = map(str.encode, decoded), layout._replace(encoding="utf-8")
    tap = _Tap(blocks) if verbatim else None
    return (_rows if columns else _lines)(iter(tap or blocks), tap, name, columns, layout)


def _lines(
    blocks: Iterator[bytes], tap: _Tap | None, name: str, _: Sequence[str], layout: Layout
) -> Iterator[Arrived]:
    text = reading.decode(blocks, name, layout.encoding, layout.encoding_errors, reading.REMEDY)
    first = 1
    for texts in files.split_lines(text):
        lines, first = range(first, first + len(texts)), first + len(texts)
        yield Arrived(lines, texts, tap.take([*lines[1:], first]) if tap else ())


def _rows(
    blocks: Iterator[bytes], tap: _Tap | None, name: str, columns: Sequence[str], layout: Layout
) -> Iterator[Arrived]:
    is_first = True
    for lines, cells, end in text_rows(blocks, name, columns, layout):
        before, *rows = tap.take([*lines, end]) if tap else [b""]
        yield Arrived(lines, joined_texts(cells), rows, before if is_first else b"")
        is_first = False
