"""The cells of an --order-by column as numbers that sort as the user means them to."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.errors import W2VError

_NUMBER, _LOCAL, _ZONED = "numbers", "dates with no time zone", "dates with a time zone"
_EPOCHS = {_LOCAL: datetime(1970, 1, 1), _ZONED: datetime(1970, 1, 1, tzinfo=timezone.utc)}
_MICROSECOND = timedelta(microseconds=1)
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_PLAIN_DATES = re.compile(r"(?:\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?\n)+")
_WHOLE_NUMBERS = re.compile(r"(?:-?\d{1,19}\n)+")


class SortKeys:
    """Integers, or else long doubles: a time in nanoseconds has more digits than a double."""

    def __init__(self, column: str) -> None:
        self._column = column
        self._batches: list[NDArray[Any]] = [np.zeros(0, np.int64)]
        self._examples: dict[str, str] = {}  # one cell of each kind seen

    def all(self) -> NDArray[Any]:
        return np.concatenate(self._batches)

    def extend(self, cells: Sequence[str], groups: Sequence[str], file: str) -> None:
        keys: NDArray[Any] | None = self._all_alike(cells)
        if keys is None:
            pairs = zip(cells, groups, strict=True)
            keys = np.array([self._key(cell, group, file) for cell, group in pairs], np.longdouble)
        self._batches.append(keys)
        if len(self._examples) > 1:
            kinds = " and ".join(f"{kind} ({cell!r})" for kind, cell in self._examples.items())
            raise W2VError(f"{file}: cannot order by {self._column}, which mixes {kinds}")

    def _all_alike(self, cells: Sequence[str]) -> NDArray[np.int64] | None:
        """The usual columns, converted in bulk."""
        text = "\n".join([*cells, ""]).encode().translate(_DIGITS_AS_ZERO).decode()
        first = text[: text.find("\n") + 1]
        text = first if text == first * len(cells) else text  # one shape needs only one check
        with suppress(ValueError, OverflowError):
            if _WHOLE_NUMBERS.fullmatch(text):
                self._examples.setdefault(_NUMBER, cells[0])
                return np.array(list(map(int, cells)), np.int64)
            if _PLAIN_DATES.fullmatch(text):
                self._examples.setdefault(_LOCAL, cells[0])
                return np.array(cells, "datetime64[us]").view(np.int64)
        return None

    def _key(self, cell: str, group: str, file: str) -> float | int:
        try:
            kind, key = _parse(cell)
        except ValueError as error:
            raise W2VError(f"{file}: cannot order {group!r} by {self._column}: {error}") from None
        self._examples.setdefault(kind, cell)
        return key


def _parse_date(cell: str) -> datetime:
    """ISO, or year first as spreadsheets show it: 2024/3/9 9:05."""
    with suppress(ValueError):
        return datetime.fromisoformat(cell.replace("Z", "+00:00"))
    padded = re.sub(r"(?<![.\d])(\d)(?!\d)", r"0\1", cell.replace("/", "-"))
    try:
        return datetime.fromisoformat(re.sub(r" ?(UTC|Z)$", "+00:00", padded))
    except ValueError:
        raise ValueError(f"{cell!r} is not a valid ISO date, such as 2024-03-25 14:30") from None


def _parse(cell: str) -> tuple[str, float | int]:
    if cell[4:5] in ("-", "/") and cell[:4].isdigit():
        moment = _parse_date(cell)
        kind = _ZONED if moment.tzinfo else _LOCAL
        return kind, (moment - _EPOCHS[kind]) // _MICROSECOND
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell):
        raise ValueError(f"{cell!r} is ambiguous: its comma may mark decimals or thousands")
    if re.fullmatch(r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?", cell):
        return _NUMBER, int(cell) if cell.isdigit() else float(cell.replace(",", "."))
    if re.match(r"\d\d?[-/.]\d\d?[-/.]\d\d", cell):
        raise ValueError(
            f"the date {cell!r} is ambiguous, as its day or its month may come first. "
            "Write dates as ISO does: 2024-03-25."
        )
    if not cell:
        raise ValueError("a row has an item, but that cell is empty")
    raise ValueError(f"{cell!r} is neither a number nor an ISO date such as 2024-03-25 14:30")
