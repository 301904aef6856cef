"""The named columns of a table of any kind and size, a batch of rows at a time."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from w2v import files
from w2v.files import StrPath, reading
from w2v.runtime.errors import warn
from w2v.tables import frames, json_lines
from w2v.tables.cells import Batch, Layout, fold, joined_texts
from w2v.tables.detection import SAMPLE_LINES
from w2v.tables.headers import delimited_columns, has_columns

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_SAMPLED_BYTES = 1 << 17


class Part(NamedTuple):
    """One file of a table that is a folder, as Spark, Dask, Hive and pyarrow write one."""

    path: StrPath
    partitions: dict[str, str]  # the columns that folders such as `country=FR` stand for


def parts_of(folder: StrPath, paths: list[StrPath]) -> Iterator[Part]:
    """Those of a folder's files that hold rows. As in pyarrow, names that start with _ do not."""
    for path in paths:
        names = Path(path).relative_to(folder).parts
        if any(name.startswith("_") and "=" not in name for name in names):
            continue
        pairs = (name.split("=", 1) for name in (Path(folder).name, *names[:-1]) if "=" in name)
        partitions = {unquote(k): "" if v == _HIVE_NULL else unquote(v).strip() for k, v in pairs}
        yield Part(path, partitions)


Table = StrPath | Part | frames.Frame


def name_of(table: Table) -> str:
    if isinstance(table, Part):
        return files.display_name(table.path)
    return frames.FRAME_NAME if frames.is_frame(table) else files.display_name(table)  # type: ignore[arg-type]


def is_table(head: bytes, wanted: Sequence[str], layout: Layout) -> bool:
    """Whether a file that starts so is Parquet, JSON, or delimited text with the wanted columns."""
    start = head[:_SAMPLED_BYTES].decode(layout.encoding, "replace").replace("\ufeff", "")
    if re.match(reading.PARQUET, head) or json_lines.is_json(start):
        return True
    lines = reading.LineEnds().unify(start, final=True).split("\n")
    return has_columns(lines[:SAMPLE_LINES], wanted, layout)


def read_columns(
    table: Table, wanted: Sequence[str], needed: int, layout: Layout
) -> Iterator[Batch]:
    """The rows that have their first `needed` cells filled. The others are counted in a warning."""
    skipped = 0
    for lines, columns in _all_rows(table, wanted, layout):
        if not all(map(all, columns[:needed])):
            is_filled = list(map(all, zip(*columns[:needed], strict=True)))
            skipped += is_filled.count(False)
            lines = list(compress(lines, is_filled))
            columns = [list(compress(column, is_filled)) for column in columns]
        if lines:
            yield Batch(lines, columns)
    if skipped:
        lacking = " or no ".join(wanted[:needed])
        warn(f"{name_of(table)}: skipped {skipped:,} row(s) with no {lacking}")


def read_texts(
    table: Table, text: Sequence[str], layout: Layout, keys: Sequence[str] = ()
) -> Iterator[Batch]:
    """The `keys` columns, and then each row's `text` cells joined into one.

    Rows that lack a key, or have no text at all, are counted in a warning. One with only its keys
    is still given, so that a key which has no text does not go unseen.
    """
    skipped = 0
    for lines, columns in read_columns(table, [*keys, *text], len(keys), layout):
        texts = joined_texts(columns[len(keys) :])
        skipped += texts.count("")
        if keys:
            yield Batch(lines, [*columns[: len(keys)], texts])
        else:
            yield Batch([*compress(lines, texts)], [[*filter(None, texts)]])
    if skipped:
        warn(f"{name_of(table)}: skipped {skipped:,} row(s) with no {' and no '.join(text)}")


def _all_rows(table: Table, wanted: Sequence[str], layout: Layout) -> Iterator[Batch]:
    if frames.is_frame(table):
        return frames.frame_columns(table, wanted, layout.header)
    if isinstance(table, Part):
        return _part_rows(table, wanted, layout)
    return _file_rows(table, wanted, layout)  # type: ignore[arg-type]


def _part_rows(part: Part, wanted: Sequence[str], layout: Layout) -> Iterator[Batch]:
    """A partition's column is not in the file: it has one value, which its folder gives."""
    partitions = {fold(name): value for name, value in part.partitions.items()}
    values = [partitions.get(fold(name)) for name in wanted]
    stored = [name for name, value in zip(wanted, values, strict=True) if value is None]
    for lines, columns in _file_rows(part.path, stored or wanted, layout, may_be_empty=True):
        read = iter(columns)
        yield Batch(lines, [next(read) if v is None else [v] * len(lines) for v in values])


def _file_rows(
    path: StrPath, wanted: Sequence[str], layout: Layout, may_be_empty: bool = False
) -> Iterator[Batch]:
    """The format is detected from the content, since a pipe has no extension."""
    name, blocks = files.display_name(path), files.read_bytes(path)
    head = next(blocks, b"")
    if may_be_empty and not head.strip():
        return iter(())
    if re.match(reading.PARQUET, head):
        return frames.parquet_columns(path, wanted, layout.header)
    return text_rows(chain(filter(None, [head]), blocks), name, wanted, layout)


def text_rows(
    blocks: Iterator[bytes], name: str, wanted: Sequence[str], layout: Layout
) -> Iterator[Batch]:
    """Every row of delimited text or JSON Lines."""
    text = reading.decode(blocks, name, layout.encoding, layout.encoding_errors, reading.REMEDY)
    text = chain([start := next(text, "")], text)
    if json_lines.is_json(start):
        return json_lines.json_columns(text, wanted, name, layout.header)
    return delimited_columns(text, wanted, name, layout)
