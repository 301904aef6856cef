"""Vectors that pandas or R wrote as a table: a line of column names, and keys in quotes."""

import re
from typing import NamedTuple

_NUMBER = re.compile(rb"(?i)[-+]?([.,]?\d[-+.,\de]*|nan?|inf)")
_NAME_OF_THE_KEYS = re.compile(rb'(?i)"?(|word|token|term|key|item|id|index|name|label)s?"?')
_DOUBLED_QUOTES = re.compile(rb'"(?:[^"]|"")*"')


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
