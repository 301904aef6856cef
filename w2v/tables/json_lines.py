"""JSON Lines: an object to a line, whose fields are the columns; or with no header, an array."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from w2v import files
from w2v.runtime.errors import W2VError
from w2v.tables.cells import ROWS_PER_BATCH, Batch, find_columns, numbered, typed_batch

_SAMPLED = 2_000  # a wanted field must appear within this many records

looks_like_json = re.compile(r'\s*(\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:').match
_ARRAY_START = re.compile(r'\s*\[\s*("(?:[^"\\\n]|\\.)*"|-?\d+)\s*,')


def starts_an_array(head: str) -> bool:
    """Whether the first line is a JSON array, as far as `head` shows."""
    if not (start := _ARRAY_START.match(head)):
        return False
    rest, line_end, _ = head[start.end() :].partition("\n")
    return not line_end or rest.rstrip().endswith("]")


def json_columns(
    text: Iterator[str], wanted: Sequence[str], name: str, has_header: bool
) -> Iterator[Batch]:
    """A record that lacks a field has an empty cell there."""
    records = _records(text, name, has_header)
    sample = list(islice(records, _SAMPLED))
    header = list(dict.fromkeys(field for _, record in sample for field in record))
    fields = [header[place] for place in find_columns(header, wanted, name)]
    records = chain(sample, records)
    while batch := list(islice(records, ROWS_PER_BATCH)):
        columns = ([record.get(field) for _, record in batch] for field in fields)
        yield typed_batch([line for line, _ in batch], columns, wanted, f"{name}, line")


def _records(
    text: Iterator[str], name: str, has_header: bool
) -> Iterator[tuple[int, dict[str, Any]]]:
    decode = json.JSONDecoder(strict=False).decode
    for number, line in enumerate(chain.from_iterable(files.split_lines(text)), 1):
        if not line or line.isspace():
            continue
        try:
            record = decode(line)
            if not has_header and isinstance(record, list | dict):
                values = record if isinstance(record, list) else record.values()
                record = dict(zip(numbered(len(values)), values, strict=True))
            if not isinstance(record, dict):
                raise ValueError("it is no object")
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            is_document = line.strip() == "{" or line.lstrip().startswith("[")
            hint = " Write one object to a line, as `jq -c '.[]'` does." if is_document else ""
            raise W2VError(f"{name}, line {number:,}: not JSON Lines ({cause}).{hint}") from None
        yield number, record
