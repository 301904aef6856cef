"""Telling a vector file's format from its first bytes, whatever its extension."""

import re
from collections import Counter
from typing import NamedTuple

from w2v.config.settings import MAX_DIM
from w2v.runtime.errors import W2VError
from w2v.vectors.io.keys import BOM, is_utf8
from w2v.vectors.io.text import count_numbers, find_column_names, is_number

_FOREIGN = {
    rb"\xff\xfe|\xfe\xff": "UTF-16 text. Pass --encoding utf-16, or save it as UTF-8",
    rb"PK\x03\x04": "a zip archive. Unpack it first",
}
# Rows and dim; but `0 1` is how pandas names two columns.
_HEADER = re.compile(rb"\s*(?!0\s+1\s)(\d{1,20})[ \t]+(\d{1,20})[ \t]*(?:\r\n|\r|\n|\Z)")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_ROWS_SAMPLED = 50


class Sniffed(NamedTuple):
    """A file's format, and what its first bytes say about its rows."""

    format: str
    dim: int = 0
    rows: int | None = None  # as the header states
    start: int = 0  # where the first row begins


def sniff(head: bytes, name: str, has_metadata: bool) -> Sniffed:
    """For a file with no signature. With `has_metadata`, bare numbers are a projector's."""
    for signature, what in _FOREIGN.items():
        if re.match(signature, head):
            raise W2VError(f"{name} is {what}.")
    start = len(BOM) if head.startswith(BOM) else 0
    header = _HEADER.match(head, start)
    body = head[header.end() if header else start :]
    lines = [line for line in body.splitlines()[: 2 * _ROWS_SAMPLED] if line.strip()]
    if not lines and not header:
        raise W2VError(f"{name} is empty")
    if has_metadata and not header and all(map(is_number, lines[0].split(b"\t"))):
        return Sniffed("projector", lines[0].count(b"\t") + 1, None, start)

    counts = [count_numbers(line) for line in lines[:_ROWS_SAMPLED]]
    if header:
        rows, dim = int(header[1]), int(header[2])
        if not 1 <= dim <= MAX_DIM:
            raise W2VError(
                f"{name}: its header gives a dim of {dim:,}; the limit is 1 to {MAX_DIM:,}"
            )
        is_text = all(count >= dim for count in counts[:2]) or not _looks_binary(body)
        return Sniffed("text" if is_text else "binary", dim, rows, header.end())
    if counts[1:] and find_column_names(lines[0], lines[1], counts[1]):
        del counts[0]
    if dim := Counter(counts).most_common(1)[0][0]:
        return Sniffed("glove", dim, None, start)
    if _looks_binary(body) and (binary_dim := _binary_dim(body)):
        return Sniffed("binary", binary_dim, None, start)
    raise W2VError(
        f"{name} is not a vector file: expected a word and its numbers on each line, separated by "
        f"spaces, not {lines[0][:40].decode(errors='replace')!r}"
    )


def _looks_binary(body: bytes) -> bool:
    numbers = body.partition(b" ")[2][:1024]
    return bool(_CONTROL.search(numbers)) or "\ufffd" in numbers.decode(errors="replace")[:-1]


def _binary_dim(body: bytes) -> int | None:
    """With no header: the least dim at which row after row starts with a key that is text."""
    key = re.compile(rb"\n?[^\x00-\x20]{1,512} ")
    for dim in range(1, MAX_DIM + 1):
        place = rows = 0
        while rows < _ROWS_SAMPLED and (found := key.match(body, place)) and is_utf8(found[0]):
            place, rows = found.end() + 4 * dim, rows + 1
        if rows == _ROWS_SAMPLED or (rows > 1 and place <= len(body) and not body[place:].strip()):
            return dim
    return None
