"""word2vec's binary rows: a key, a space and `dim` float32, and from some writers a newline.

gensim also writes keys that hold spaces, and a float's bytes may look like text. So where a key
could end at either of two spaces, we choose the one that gives numbers of a plausible size.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from w2v.runtime.arrays import Matrix
from w2v.vectors.io.keys import LONGEST_ROW, Block, is_utf8
from w2v.vectors.search import slices

_TEXT = rb"[^\x00-\x08\x0a-\x20]"
_KEY = re.compile(rb"[\r\n]*([^ ]*) (?=(%s{0,256} )?)" % _TEXT)
_MORE_KEY = re.compile(rb"%s{0,256} " % _TEXT)
_NEXT_KEY = re.compile(rb"[\r\n]*(%s{0,1024} |\Z)" % _TEXT)
_USUAL_SPREAD = 12  # how many powers of two a plausible number may be from the median
_LONGEST_KEY = 1024
_ROWS_PER_BLOCK = 1024


def read_rows(blocks: Iterable[bytes], dim: int) -> Iterator[Block]:
    """The keys and vectors in each block of a binary file's bytes."""
    size, remaining = 4 * dim, iter(blocks)
    rest = row = b""
    while True:
        block = next(remaining, b"")
        data = rest + block
        start = 0
        keys, values = [], []
        # Until the file ends, stop early enough to see the whole of a key that has spaces.
        last = len(data) - size - (_LONGEST_KEY if block else 0)
        while (found := _KEY.match(data, start)) and found.end() <= last:
            numbers = found.end()
            if found[2] and is_utf8(found[2]):
                numbers = _likeliest_start(data, found.start(1), numbers, dim, row)
            keys.append(data[found.start(1) : numbers - 1])
            start = numbers + size
            values.append(row := data[numbers:start])
        rest = data[start:]
        yield Block(keys, np.frombuffer(b"".join(values), "<f4").reshape(-1, dim))
        if not block or len(rest) > LONGEST_ROW:
            break
    if rest.strip():
        yield Block([], np.empty((0, dim), np.float32), "is cut short: the file is truncated")


def _likeliest_start(data: bytes, key: int, first: int, dim: int, before: bytes) -> int:
    """Where the numbers start: at `first`, or after a later space. `before` is the last row's."""
    exponents = _exponents(before)
    usual = np.median(exponents) if len(exponents) else 127  # the stored exponent of 1.0
    starts = [first]
    while (more := _MORE_KEY.match(data, starts[-1])) and is_utf8(more[0]):
        if more.end() > min(first + _LONGEST_KEY, len(data) - 4 * dim):
            break
        starts.append(more.end())

    def oddness(start: int) -> float:
        """Text read as float32 is tiny or huge, and misaligned floats are of any size."""
        end = start + 4 * dim
        beyond = np.maximum(np.abs(_exponents(data[start:end]) - usual) - _USUAL_SPREAD, 0).sum()
        following = _NEXT_KEY.match(data, end)
        odd_keys = (start == key + 1) + (not following or not is_utf8(following[0]))
        return float(beyond) + _USUAL_SPREAD * odd_keys

    return min(starts, key=oddness)


def _exponents(numbers: bytes) -> NDArray[np.int64]:
    """The stored exponents of the float32 numbers that are not zero."""
    bits = np.frombuffer(numbers, "<u4") & 0x7FFFFFFF
    return (bits[bits > 0] >> 23).astype(np.int64)


def format_rows(keys: Sequence[bytes], matrix: Matrix) -> Iterator[bytes]:
    """The bytes of the rows, a block at a time."""
    for block in slices(len(keys), _ROWS_PER_BLOCK):
        rows = zip(keys[block], matrix[block], strict=True)
        yield b"".join(key + b" " + row.tobytes() + b"\n" for key, row in rows)
