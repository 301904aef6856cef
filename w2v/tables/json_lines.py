"""JSON Lines: an object to a line, whose fields are the columns; or with no header, an array."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from w2v import files
from w2v.runtime.errors import W2VError
from w2v.tables.cells import ROWS_PER_BATCH, Batch, find_columns, fold, numbered, typed_batch

Records = dict[int, dict[str, Any]]  # by line
_SAMPLED = 2_000  # a wanted field must appear within this many records

looks_like_json = re.compile(r'\s*(\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:').match
_ARRAY_START = re.compile(r'\s*\[\s*("(?:[^"\\\n]|\\.)*"|-?\d+)\s*,')


def starts_an_array(head: str) -> bool:
    """Whether the first line is a JSON array, as far as `head` shows."""
    if not (start := _ARRAY_START.match(head)):
        return False
    rest, line_end, _ = head[start.end() :].partition("\n")
    return not line_end or rest.rstrip().endswith("]")


def is_json(head: str) -> bool:
    return bool(looks_like_json(head)) or starts_an_array(head)


def json_columns(
    text: Iterator[str], wanted: Sequence[str], name: str, has_header: bool
) -> Iterator[Batch]:
    return (batch for _, batch in json_records(text, wanted, name, has_header))


def json_records(
    text: Iterator[str], wanted: Sequence[str], name: str, has_header: bool
) -> Iterator[tuple[Records, Batch]]:
    """Some records, and their wanted columns. One that lacks a field has an empty cell there."""
    batches, sample, header = _records(text, name, has_header), list[Records](), dict[str, None]()
    for batch in batches:  # a slow pipe is not kept waiting, once it has shown every field
        sample.append(batch)
        header |= dict.fromkeys(field for record in batch.values() for field in record)
        if {*map(fold, wanted)} <= {*map(fold, header)} or sum(map(len, sample)) >= _SAMPLED:
            break
    fields = [[*header][place] for place in find_columns([*header], wanted, name)]
    for batch in chain(sample, batches):
        columns = ([record.get(field) for record in batch.values()] for field in fields)
        yield batch, typed_batch([*batch], columns, wanted, f"{name}, line")


def _records(text: Iterator[str], name: str, has_header: bool) -> Iterator[Records]:
    decode, first = json.JSONDecoder(strict=False).decode, 1

    def parse(number: int, line: str) -> dict[str, Any]:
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
        return record

    for lines in files.split_lines(text):
        filled = (each for each in enumerate(lines, first) if each[1] and not each[1].isspace())
        while batch := {n: parse(n, line) for n, line in islice(filled, ROWS_PER_BATCH)}:
            yield batch
        first += len(lines)
