"""The cells of an --order-by column as sort keys. A date becomes the time since 1970.

Times count to the nanosecond, and ties keep the file's order. A value such as 03/04/2024 or 1,500
is refused as ambiguous. Under --date-format, a cell with only that format's date is at midnight,
and a column may hold only its time.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.runtime.errors import W2VError

_NUMBER, _LOCAL, _ZONED = "numbers", "dates with no time zone", "dates with a time zone"
_TIME = "times of day"
_FORMATTED, _FORMATTED_TIME = "dates that fit --date-format", "times that fit --date-format"
_EPOCHS = {_LOCAL: datetime(1970, 1, 1), _ZONED: datetime(1970, 1, 1, tzinfo=timezone.utc)}
_EXACT = 2**53  # a double holds every whole number below this
_DOUBLE_DIGITS = 15  # it tells apart all decimals of so many digits
_SECOND = timedelta(seconds=1)
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_PLAIN_DATES = re.compile(r"(?:\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)?\n)+")
_DATE = re.compile(  # datetime.fromisoformat takes different forms in each version of Python
    r"(?i)(?P<year>\d{4})[-/]((?P<month>\d\d?)[-/](?P<day>\d\d?)|W(?P<week>\d\d)(-(?P<weekday>\d))?)"
    r"(\D\s*(?P<hour>\d\d?)(:?(?P<minute>\d\d?)(:?(?P<second>\d\d?)([.,](?P<fraction>\d+))?)?)?"
    r"(\s*(?P<half>[AP]M))?\s*(?P<utc>Z|UTC|GMT)?"
    r"((?P<sign>[-+])(?P<hours>\d\d?)(:?(?P<minutes>\d\d)(:?(?P<seconds>\d\d))?)?)?)?"
)
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")  # at its start
_WHOLE_NUMBERS = re.compile(r"(?:-?\d{1,19}\n)+")


class SortKeys:
    """int64, or else Python's numbers: a time in nanoseconds has more digits than a double."""

    def __init__(self, column: str, date_format: str | None = None) -> None:
        self._column, self._date_format = column, date_format
        self._whole = bytearray()  # the int64 keys before any other, which grow in place
        self._batches: list[NDArray[Any]] = []
        self._examples: dict[str, str] = {}  # one cell of each kind seen

    def all(self) -> NDArray[Any]:
        batches = [np.frombuffer(self._whole, np.int64), *self._batches]
        if not self._batches:
            return batches[0]
        is_exact = all(abs(keys).max(initial=0) < _EXACT for keys in batches)
        keys = np.concatenate(batches, dtype=None if is_exact else object)
        return np.unique(keys, return_inverse=True)[1] if keys.dtype == object else keys

    def extend(self, cells: Sequence[str], lines: Sequence[int], file: str) -> None:
        keys: NDArray[Any] | None = None if self._date_format else self._in_bulk(cells)
        if keys is None:
            key_of: dict[str, float | Decimal] = {}  # a log repeats its dates
            for cell, line in zip(cells, lines, strict=True):
                if cell not in key_of:
                    key_of[cell] = self._key(cell, line, file)
            numbers = list(map(key_of.__getitem__, cells))
            keys = np.array(numbers)
            if keys.dtype != np.int64 and abs(keys).max() >= _EXACT:
                keys = np.array(numbers, object)
        if keys.dtype == np.int64 and not self._batches:
            self._whole += keys.data
        else:
            self._batches.append(keys)
        if len(self._examples) > 1:
            kinds = " and ".join(f"{kind} ({cell!r})" for kind, cell in self._examples.items())
            raise W2VError(f"{file}: cannot order by {self._column}, which mixes {kinds}")

    def _in_bulk(self, cells: Sequence[str]) -> NDArray[np.int64] | None:
        """The fast path, for a batch of integers or of plain ISO dates. None for anything else."""
        text = "\n".join([*cells, ""]).encode().translate(_DIGITS_AS_ZERO).decode()
        first = text[: text.find("\n") + 1]
        text = first if text == first * len(cells) else text  # one shape needs only one check
        with suppress(ValueError, OverflowError):
            if _WHOLE_NUMBERS.fullmatch(text):
                self._examples.setdefault(_NUMBER, cells[0])
                return np.array(list(map(int, cells)), np.int64)
            # Nanoseconds since 1970 fit an int64 only in these years.
            if _PLAIN_DATES.fullmatch(text) and min(cells) > "1678" and max(cells) < "2262":
                self._examples.setdefault(_LOCAL, cells[0])
                return np.array(cells, "datetime64[ns]").view(np.int64)
        return None

    def _key(self, cell: str, line: int, file: str) -> float | Decimal:
        try:
            kind, key = _by_format(cell, self._date_format) or _parse(cell, self._date_format)
        except ValueError as error:
            problem = f"cannot order by {self._column}: {error}"
            raise W2VError(f"{file}, line {line:,}: {problem}") from None
        self._examples.setdefault(kind, cell)
        return key


def _parse_date(cell: str) -> tuple[str, int]:
    """Its kind and its nanoseconds. ISO, or year first as spreadsheets show it: 2024/3/9 9:05."""
    with suppress(ValueError):
        if found := _DATE.fullmatch(cell):
            moment = _moment(found)
            kind = _ZONED if moment.tzinfo else _LOCAL
            fraction = int((found["fraction"] or "")[:9].ljust(9, "0"))
            return kind, (moment - _EPOCHS[kind]) // _SECOND * 10**9 + fraction
    raise ValueError(f"{cell!r} is not a valid ISO date, such as 2024-03-25 14:30")


def _moment(found: re.Match[str]) -> datetime:
    """To the whole second."""

    def numbers(*names: str) -> list[int]:
        return [int(found[name] or 0) for name in names]

    if found["week"]:
        year, week = numbers("year", "week")
        day = date.fromisocalendar(year, week, int(found["weekday"] or 1))
    else:
        day = date(*numbers("year", "month", "day"))
    hour, minute, second = numbers("hour", "minute", "second")
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].upper() == "PM" else 0)
    hours, minutes, seconds = numbers("hours", "minutes", "seconds")
    offset = timedelta(hours=hours, minutes=minutes, seconds=seconds)
    zone = timezone(-offset if found["sign"] == "-" else offset)
    is_zoned = found["utc"] or found["sign"]
    return datetime.combine(day, time(hour, minute, second, tzinfo=zone if is_zoned else None))


def _by_format(cell: str, date_format: str | None) -> tuple[str, int] | None:
    """A cell may also have only the format's date or its time, as when those are two columns."""
    for kind, layout in _layouts(date_format) if date_format else ():
        with suppress(ValueError):
            moment = datetime.strptime(cell, layout)
            since = moment - _EPOCHS[_ZONED if moment.tzinfo else _LOCAL]
            return kind, since // timedelta(microseconds=1)
    return None


@cache
def _layouts(date_format: str) -> list[tuple[str, str]]:
    day, *rest = re.split(r"[\sT,]*(?=%[HI])", date_format, maxsplit=1)
    parts = [(_FORMATTED, day), (_FORMATTED_TIME, rest[0])] if rest and "%" in day else []
    return [(_FORMATTED, date_format), *parts]


def _parse(cell: str, date_format: str | None) -> tuple[str, float | Decimal]:
    if _TIME_OF_DAY.match(cell):
        with suppress(ValueError):
            return _TIME, _parse_date(f"1970-01-01 {cell}")[1]
    if cell[4:5] in ("-", "/") and cell[:4].isdigit():
        return _parse_date(cell)
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell):
        raise ValueError(f"{cell!r} is ambiguous: its comma may mark decimals or thousands")
    if re.fullmatch(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d{1,3})?", cell):
        fractional = float if len(cell) <= _DOUBLE_DIGITS else Decimal
        return _NUMBER, int(cell) if cell.isdigit() else fractional(cell.replace(",", "."))
    if cell and date_format:
        raise ValueError(f"{cell!r} does not fit --date-format {date_format}")
    if re.match(r"\d\d?[-/.]\d\d?[-/.]\d\d", cell):
        raise ValueError(
            f"a date such as {cell!r} is ambiguous, as its day or its month may come first. Give "
            'its layout, as in --date-format "%d/%m/%Y %H:%M".'
        )
    if not cell:
        raise ValueError("a row has an item, but that cell is empty")
    raise ValueError(
        f"{cell!r} is neither a number nor an ISO date such as 2024-03-25 14:30. For other dates, "
        "give --date-format."
    )
