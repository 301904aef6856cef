"""word2vec's and GloVe's text rows: a key and its numbers on each line.

Those that pandas or R wrote as a table have a line of column names, and keys in quotes.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, takewhile
from typing import NamedTuple

import numpy as np

from w2v.runtime.arrays import Matrix
from w2v.runtime.threads import map_in_order
from w2v.vectors.io.keys import LONGEST_ROW, Block
from w2v.vectors.search import slices

_NUMBER = re.compile(rb"(?i)[-+]?([.,]?\d[-+.,\de]*|nan?|inf)")
_NAME_OF_THE_KEYS = re.compile(rb'(?i)"?(|word|token|term|key|item|id|index|name|label)s?"?')
_DOUBLED_QUOTES = re.compile(rb'"(?:[^"]|"")*"')
_WORTH_COMPILING = 3_000_000  # bytes of text that take as long to parse as the kernel takes to load
_NUMBERS_PER_BLOCK = 1 << 17


class ColumnNames(NamedTuple):
    """What a table's header says about the rows below it."""

    separator: bytes
    names_the_keys: bool  # R leaves the name of its first column out

    def key(self, cells: bytes) -> bytes:
        """The word in the cells before a row's numbers, which may start with the row's number."""
        first, _, rest = cells.partition(self.separator)
        key = rest if self.names_the_keys and rest and first.strip(b'"').isdigit() else cells
        if _DOUBLED_QUOTES.fullmatch(key):
            return key[1:-1].replace(b'""', b'"')
        if len(key) > 2 and key.startswith(b'"') and key.endswith(b'"'):
            return key[1:-1].replace(b'\\"', b'"')  # as R escapes them
        return key


def find_column_names(line: bytes, below: bytes, dim: int) -> ColumnNames | None:
    """What a file's first line says, if it names the `dim` columns of the rows `below` it."""
    if dim < 2 or not below.strip():
        return None
    separator = b"\t" if b"\t" in line else b" "
    cells = line.rstrip().split(separator)
    labels, names = cells[:-dim], cells[-dim:]
    if len(set(names)) != dim or len(labels) > 2:
        return None
    if names == [b"%d" % column for column in range(dim)]:
        # As pandas numbers its columns. But `cat 0 1` may well be a word and its vector.
        is_labelled = any(map(_NAME_OF_THE_KEYS.fullmatch, labels))
        is_header = is_labelled or (b"." in below and (dim > 2 or not labels))
    elif labels == [b""] and separator == b"\t":  # an index with no name, whatever the columns
        is_header = True
    else:
        is_header = not any(map(_NUMBER.fullmatch, line.split()))
    return ColumnNames(separator, bool(labels)) if is_header else None


def is_number(field: bytes) -> bool:
    """Whether the field is a float. Python also accepts `1_000`, which here is a word."""
    try:
        float(field)
    except ValueError:
        return False
    return b"_" not in field


def count_numbers(line: bytes) -> int:
    """How many fields at the end of a line are numbers, not counting a key."""
    fields = line.split()
    if not line[:1].isspace():  # otherwise the key is whitespace, and is already gone
        del fields[:1]
    return len(list(takewhile(is_number, reversed(fields))))


def read_rows(blocks: Iterable[bytes], dim: int, keyed: bool, rows: int = 0) -> Iterator[Block]:
    """The rows of a text file, of which about `rows` are expected.

    A file that does not state its rows may start with a line of column names.
    """
    texts = _whole_lines(blocks)
    first_size, first = next(texts)
    top_line, _, below = first.lstrip(b"\r\n").partition(b"\n")
    names = None if rows else find_column_names(top_line, below, dim)

    def parse(size_and_text: tuple[int, bytes]) -> Block:
        size, text = size_and_text
        is_large = max(size, 10 * rows * dim) > _WORTH_COMPILING  # a number is about 10 bytes
        parser = _parse_compiled if is_large else _parse_plainly
        block = parser(text, dim, keyed)
        return block._replace(keys=list(map(names.key, block.keys))) if names else block

    return map_in_order(parse, chain([(first_size, below if names else first)], texts))


def _whole_lines(blocks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Blocks that end with a newline, each with the bytes read so far."""
    unfinished = line_end = b""
    size = 0
    for block in blocks:
        if not line_end:  # the first one seen holds for the whole file
            line_end = next((end for end in (b"\n", b"\r") if end in block), b"")
        if line_end == b"\r":
            block = block.replace(b"\r", b"\n")
        size += len(block)
        cut = block.rfind(b"\n") + 1
        if cut:
            yield size, b"".join([unfinished, memoryview(block)[:cut]])
        unfinished = block[cut:] if cut else (unfinished + block)[:LONGEST_ROW]
    yield size, unfinished + b"\n"


def _parse_line(line: bytes, keyed: bool, row: Matrix) -> bytes:
    """Fill `row` from the line's last fields, and return the rest as its key."""
    fields = line.strip(b" \t").rsplit(None, len(row))
    if keyed and len(fields) == len(row) and line[:1].isspace():  # the key is all whitespace
        fields.insert(0, line[: len(line) - len(line.lstrip()) - 1])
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
    from w2v.vectors.io.decimals import parse_rows

    content = np.frombuffer(text, np.uint8)
    lines = np.count_nonzero(content == ord("\n"))
    if lines * dim > len(text):  # too short to be rows
        return _parse_plainly(text, dim, keyed)
    matrix, spans = np.empty((lines, dim), np.float32), np.empty((lines, 3), np.int64)
    parse_rows(content, keyed, matrix, spans)
    keys = []
    try:
        for row, (start, key_end, end) in enumerate(spans.tolist()):
            if key_end >= 0:
                keys.append(text[start:key_end])
            else:  # not a plain row: its key has spaces, say
                keys.append(_parse_line(text[start:end], keyed, matrix[row]))
    except (ValueError, IndexError):  # a blank line or a bad one
        return _parse_plainly(text, dim, keyed)
    return Block(keys, matrix)


def format_rows(keys: Sequence[bytes], matrix: Matrix, separator: str = " ") -> Iterator[bytes]:
    """A line for each row, which starts with its key just as that is given."""
    from w2v.vectors.io import decimals

    blocks = slices(len(matrix), max(1, _NUMBERS_PER_BLOCK // matrix.shape[1]))
    return map_in_order(lambda b: decimals.format_rows(keys[b], matrix[b], separator), blocks)
