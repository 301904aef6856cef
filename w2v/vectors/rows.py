"""Parsing the rows of a text or binary vector file, in blocks."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from w2v.parallel import map_in_order
from w2v.vectors.search import Matrix

_WORTH_COMPILING = 12_000_000  # bytes of text that take as long to parse as Numba takes to load
_LONGEST_ROW = 1 << 24


class Block(NamedTuple):
    """Some rows, and what is wrong with the one after them, if anything."""

    keys: list[bytes]
    matrix: Matrix
    problem: str | None = None


def is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return b"_" not in field


def count_numbers(line: bytes) -> int:
    """How many fields at the end of a line are numbers, not counting its first."""
    fields = line.split()[:0:-1]
    return next((count for count, field in enumerate(fields) if not is_number(field)), len(fields))


def text_rows(blocks: Iterable[bytes], dim: int, keyed: bool, rows: int = 0) -> Iterator[Block]:
    """The rows of a text file, of which about `rows` are expected."""

    def parse(numbered: tuple[int, bytes]) -> Block:
        size, text = numbered
        is_large = max(size, 10 * rows * dim) > _WORTH_COMPILING
        return (_parse_compiled if is_large else _parse_plainly)(text, dim, keyed)

    return map_in_order(parse, _whole_lines(blocks))


def _whole_lines(blocks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Blocks that end with a newline, each with the bytes read so far."""
    unfinished, size = b"", 0
    for block in blocks:
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        size, cut = size + len(block), block.rfind(b"\n") + 1
        if cut:
            yield size, b"".join([unfinished, memoryview(block)[:cut]])
        unfinished = block[cut:] if cut else (unfinished + block)[:_LONGEST_ROW]
    yield size, unfinished + b"\n"


def _parse_line(line: bytes, keyed: bool, row: Matrix) -> bytes:
    """Fill `row` from the line's last fields, and return the rest as its key."""
    fields = line.strip().rsplit(None, len(row))
    try:
        if len(fields) != len(row) + keyed:
            raise ValueError
        row[:] = list(map(float, fields[keyed:]))
    except ValueError:
        start = line[:40].decode(errors="replace").strip()
        if b"," in fields[-1]:
            raise ValueError(f"({start!r}...) has commas; numbers need decimal points") from None
        found = count_numbers(line if keyed else b"key " + line)
        raise ValueError(f"({start!r}...) ends with {found} numbers, not {len(row)}") from None
    return fields[0] if keyed else b""


def _parse_plainly(text: bytes, dim: int, keyed: bool) -> Block:
    lines = [line for line in text.split(b"\n") if line.strip()]
    keys: list[bytes] = []
    matrix = np.empty((min(len(lines), len(text) // dim + 1), dim), np.float32)
    try:
        with np.errstate(over="ignore"):
            for line in lines:
                keys.append(_parse_line(line, keyed, matrix[len(keys)]))
    except ValueError as error:
        return Block(keys, matrix[: len(keys)], str(error))
    return Block(keys, matrix)


def _parse_compiled(text: bytes, dim: int, keyed: bool) -> Block:
    from w2v.kernels.decimals import parse_rows

    content = np.frombuffer(text, np.uint8)
    lines = np.count_nonzero(content == ord("\n"))
    if lines * dim > len(text):  # too short to be rows
        return _parse_plainly(text, dim, keyed)
    matrix, spans = np.empty((lines, dim), np.float32), np.empty((lines, 3), np.int64)
    parse_rows(content, keyed, matrix, spans)
    try:
        keys = [
            text[start:key_end]
            if key_end >= 0
            else _parse_line(text[start:end], keyed, matrix[row])
            for row, (start, key_end, end) in enumerate(spans.tolist())
        ]
    except (ValueError, IndexError):  # a blank line or a bad one
        return _parse_plainly(text, dim, keyed)
    return Block(keys, matrix)


def binary_rows(blocks: Iterable[bytes], dim: int) -> Iterator[Block]:
    """Each row is a key, a space and `dim` float32. Some writers add a newline."""
    rest, size = b"", 4 * dim
    for block in blocks:
        data, start, keys, values = rest + block, 0, [], []
        while 0 < (numbers := data.find(b" ", start) + 1) <= len(data) - size:
            keys.append(data[start : numbers - 1].lstrip(b"\r\n"))
            start = numbers + size
            values.append(data[numbers:start])
        rest = data[start:]
        yield Block(keys, np.frombuffer(b"".join(values), "<f4").reshape(-1, dim))
        if len(rest) > _LONGEST_ROW:
            break
    if rest.strip():
        yield Block([], np.empty((0, dim), np.float32), "is cut short: the file is truncated")
