"""Missing values in delimited text, which has only words for them: R's NA, or SQL's NULL.

A user or an item may really be called NA, so such a word is missing only where the file shows it.
"""

import re

from w2v.runtime.errors import warn
from w2v.tables.delimited import QUOTED_NA
from w2v.tables.detection import is_number

_WORDS = frozenset(["NA", "NaN", "nan", "NULL", "null", "None", "<NA>", "N/A", "#N/A", "\\N"])
_is_date = re.compile(r"\d{4}-\d\d-\d\d").match


def quotes_all_text(line: str, delimiter: str) -> bool:
    """Whether a line is as R writes it: text is quoted, and only numbers and NA are bare."""
    cells = re.sub(r'"[^"]*"', '"', line).split(delimiter)
    return '"' in line and all(cell.strip('" ') in ("", "NA") or is_number(cell) for cell in cells)


class ColumnCleaner:
    """Strips one column's cells, batch by batch, and empties those that are missing."""

    def __init__(self, where: str, is_text_quoted: bool) -> None:
        self._where, self._is_text_quoted = where, is_text_quoted
        self._first_batch: list[str] = []
        self._has_text = self._has_warned = False

    def clean(self, raw: list[str]) -> list[str]:
        cells = list(map(str.strip, raw))
        self._first_batch = self._first_batch or cells
        if _WORDS.isdisjoint(cells):
            return cells
        others = {*self._first_batch, *cells} - _WORDS - {""}
        self._has_text = self._has_text or not all(is_number(c) or _is_date(c) for c in others)
        # A writer that quotes NA as a name does so to tell it from a missing value.
        self._is_text_quoted |= any(cell is QUOTED_NA for cell in raw)
        missing = {"NA"} if self._is_text_quoted else set()
        if others and not self._has_text:  # a column of numbers or dates holds no names
            missing |= _WORDS
        if not missing and not self._has_warned and "NA" in cells:
            self._has_warned = True
            warn(f"{self._where}: NA is read as a name. If it means missing, leave the cell empty.")
        return [
            "" if cell in missing and as_read is not QUOTED_NA else cell
            for cell, as_read in zip(cells, raw, strict=True)
        ]
