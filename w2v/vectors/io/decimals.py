"""Rows of float32 to decimal text and back. Text files spend nearly all their time here."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from w2v.kernels.bytes import store_four
from w2v.kernels.compiler.jit import inlined, int64, kernel
from w2v.kernels.rows import address_of
from w2v.runtime.arrays import Matrix

Bytes = NDArray[np.uint8]

_POWERS = np.array([float(10**power) for power in range(64)])
_WIDEST = 18  # bytes of a number and its separator
_ZERO, _POINT, _MINUS, _PLUS, _E, _SPACE, _TAB, _RETURN, _NEWLINE = b"0.-+e \t\r\n"


def format_rows(keys: Sequence[bytes], matrix: Matrix, separator: str) -> bytes:
    """A line for each row: its key, then numbers that read back as exactly the same float32."""
    key_ends = np.cumsum([len(key) for key in keys], dtype=np.int64)
    text = np.empty(key_ends[-1] + (matrix.size + 1) * _WIDEST, np.uint8)
    spellings = np.frombuffer(b"".join(keys), np.uint8)
    numbers = np.array(matrix, order="C")
    # Subtracting 1 from a float's bits gives the next float towards zero.
    gaps = np.abs(numbers - (numbers.view(np.int32) - (numbers != 0)).view(np.float32))
    length = _format(spellings, key_ends, numbers, gaps, ord(separator), _four_digits(), text)
    return text[:length].tobytes()


@cache
def _four_digits() -> NDArray[np.uint32]:
    """The text of 0000 to 9999."""
    digits = np.arange(10_000)[:, None] // [1000, 100, 10, 1] % 10
    return (digits + _ZERO).astype(np.uint8).view("<u4").ravel()


@inlined
def _put_digits(text: Bytes, at: int, number: int, count: int) -> int:
    """Write exactly `count` digits, with zeros in front if need be."""
    rest = uint64(number)
    for place in range(at + count - 1, at - 1, -1):
        text[uint64(place)] = uint64(_ZERO) + rest % uint64(10)
        rest //= uint64(10)
    return at + count


@inlined
def _put_fraction(text: Bytes, at: int, size: float, gap: float, fours: NDArray[np.uint32]) -> int:
    """Write 1e-4 <= size < 1e5 with 6 to 9 significant digits: the fewest within half `gap`."""
    # floor(log10(size)). Comparisons are added as 0 or 1, since branches would be mispredicted.
    magnitude = -4 + (size >= 1e-3) + (size >= 1e-2) + (size >= 0.1) + (size >= 1)
    while size >= _POWERS[uint64(max(magnitude, 0) + 1)]:
        magnitude += 1
    places = 8 - magnitude
    for fewer in (7 - magnitude, 6 - magnitude, 5 - magnitude):
        power = _POWERS[uint64(fewer)]
        is_exact = abs(np.rint(size * power) - size * power) < 0.499999 * gap * power
        places -= is_exact * (places - fewer)  # places = fewer if is_exact, without a branch
    whole, power = int64(size), _POWERS[uint64(places)]
    at = _put_digits(text, at, whole, max(magnitude, 0) + 1)
    text[uint64(at)] = _POINT
    # The fraction is written as twelve digits, four at a time, and then cut to `places`.
    twelve = uint64(int64((np.rint(size * power) - whole * power) * _POWERS[uint64(12 - places)]))
    high, eight = twelve // uint64(10**8), twelve % uint64(10**8)
    groups = fours[high], fours[eight // uint64(10**4)], fours[eight % uint64(10**4)]
    store_four(address_of(text) + at, (1, 5, 9), groups)
    at += 1 + places
    while text[uint64(at - 1)] == _ZERO and text[uint64(at - 2)] != _POINT:
        at -= 1
    return at


@inlined
def _put_scientific(text: Bytes, at: int, size: float) -> int:
    """Nine digits always tell two float32 apart."""
    exponent = math.floor(math.log10(size * (1 + 1e-9)))
    digits = int64(np.rint(size * math.pow(10.0, 8.0 - exponent)))
    text[at], text[at + 1] = _ZERO + digits // 10**8, _POINT
    at = _put_digits(text, at + 2, digits % 10**8, int64(8))
    text[at], text[at + 1] = _E, _MINUS if exponent < 0 else _PLUS
    return _put_digits(text, at + 2, abs(exponent), int64(2))


@kernel
def _format(
    keys: Bytes,
    key_ends: NDArray[np.int64],
    matrix: Matrix,
    gaps: Matrix,
    separator: int,
    fours: NDArray[np.uint32],
    text: Bytes,
) -> int:
    """`gaps` has the distance from each number to the next float32 towards zero."""
    at, key = int64(0), 0
    for row in range(matrix.shape[0]):
        while key < key_ends[row]:
            text[at] = keys[key]
            at, key = at + 1, key + 1
        for column in range(matrix.shape[1]):
            size = np.float64(abs(matrix[row, column]))
            text[uint64(at)] = _MINUS  # overwritten, unless the number is negative
            at += matrix[row, column] < 0
            if 1e-4 <= size < 1e5:
                at = _put_fraction(text, at, size, np.float64(gaps[row, column]), fours)
            elif size > 0:
                at = _put_scientific(text, at, size)
            else:
                text[at] = _ZERO
                at += 1
            text[uint64(at)] = separator
            at += 1
        text[at - 1] = _NEWLINE
    return at


@inlined
def _is_blank(byte: int) -> bool:
    return byte in (_SPACE, _TAB, _RETURN)


@inlined
def _read_digits(text: Bytes, at: uint64, value: int) -> tuple[uint64, int, int]:
    """Append digits to `value`. Returns their end, the value, and how many would not fit in it."""
    dropped = 0
    while _ZERO <= text[at] <= _ZERO + 9:
        if value < 10**17:
            value = 10 * value + (int64(text[at]) - _ZERO)
        else:
            dropped += 1
        at += uint64(1)
    return at, value, dropped


@inlined
def _read_number(text: Bytes, at: uint64) -> tuple[uint64, float]:
    """The end of the number at `at`, and its value: NaN unless it is an ordinary decimal."""
    sign = 1 - 2 * (text[at] == _MINUS)
    start = at + uint64(text[at] == _MINUS)
    at, digits, exponent = _read_digits(text, start, 0)
    is_number = at > start
    if text[at] == _POINT:
        start = at + uint64(1)
        at, digits, dropped = _read_digits(text, start, digits)
        exponent -= int64(at - start) - dropped
    if text[at] | 0x20 == _E:  # e or E
        mark = text[at + uint64(1)]
        start = at + uint64(1 + (mark in (_MINUS, _PLUS)))
        at, power, _ = _read_digits(text, start, 0)
        exponent += -power if mark == _MINUS else power
        is_number &= at > start
    if not is_number or abs(exponent) >= len(_POWERS):
        return at, math.nan
    return at, sign * (digits / _POWERS[-exponent] if exponent < 0 else digits * _POWERS[exponent])


@kernel
def parse_rows(text: Bytes, keyed: bool, matrix: Matrix, spans: NDArray[np.int64]) -> None:
    """Parse one line into each row of `matrix`. The text must end with a newline.

    `spans` gets each line's start, key end and end. The key end is -1 if the line is anything but
    a one-field key and the right count of plain numbers; the caller then takes a closer look.
    """
    at, one = uint64(0), uint64(1)
    for row in range(matrix.shape[0]):
        spans[row, 0] = at
        while keyed and not _is_blank(text[at]) and text[at] != _NEWLINE:
            at += one
        spans[row, 1] = at
        is_plain = not keyed or spans[row, 1] > spans[row, 0]
        for column in range(matrix.shape[1]):
            while _is_blank(text[at]):
                at += one
            at, value = _read_number(text, at)
            matrix[row, column] = value
            is_plain &= value == value and text[at] <= _SPACE  # NaN is not equal to itself
        while text[at] != _NEWLINE:
            is_plain &= _is_blank(text[at])
            at += one
        if not is_plain:
            spans[row, 1] = -1
        spans[row, 2] = at
        at += one
