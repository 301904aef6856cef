"""Parquet files as one. Their own columns stay Arrow's arrays, so no value or type changes."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from w2v.classify.shards.verdicts import Judge
from w2v.corpus.arriving import Input
from w2v.runtime.errors import W2VError
from w2v.runtime.threads import pipe_in_order
from w2v.tables.cells import ROWS_PER_BATCH, joined_texts
from w2v.tables.frames import arrow_columns, open_parquet

_GROUP_BYTES = 1 << 25  # of rows, which wait in memory to be written as one row group


class Block(NamedTuple):
    texts: list[str]
    rows: Any  # a pyarrow Table


def write_parquet_rows(
    inputs: Sequence[Input], judge: Judge, out: BinaryIO, threads: int | None
) -> None:
    are_moved = bool(judge.keep) or len(inputs) > 1  # whether rows may change their places
    own, compression = _schema_of(inputs, judge, are_moved)
    import pyarrow
    from pyarrow import parquet

    schema, types = own, (pyarrow.string(), pyarrow.float64())
    for name, kind in zip(judge.new_columns, types, strict=False):
        schema = schema.append(pyarrow.field(name, kind))
    waiting: list[Any] = []

    def answer(block: Block) -> Any:
        verdicts = judge(block.texts)
        cells = map(pyarrow.array, verdicts[1:], types) if judge.column else ()
        rows = pyarrow.table([*block.rows.select(own.names).columns, *cells], schema=schema)
        return _filtered(rows, verdicts.is_kept) if judge.keep else rows

    def flush() -> None:
        if any(waiting):
            writer.write_table(pyarrow.concat_tables(waiting))
        waiting.clear()

    def write(rows: Any) -> None:
        waiting.append(rows)
        if sum(each.nbytes for each in waiting) >= _GROUP_BYTES:
            flush()

    with parquet.ParquetWriter(out, schema, compression=compression) as writer:
        pipe_in_order(
            answer, (block for file in inputs for block in _blocks(file, are_moved)), write, threads
        )
        flush()


def _filtered(rows: Any, is_kept: list[bool]) -> Any:
    import pyarrow

    try:
        return rows.filter(pyarrow.array(is_kept))
    except pyarrow.ArrowNotImplementedError:  # for a type such as string_view
        kept = [rows.slice(place, 1) for place in np.flatnonzero(is_kept)]
        return pyarrow.concat_tables([rows.slice(0, 0), *kept]).combine_chunks()


def _with_index(rows: Any, before: int) -> Any:
    """pandas keeps an index such as 10, 11, 12 only as a note, which fits no other choice of rows.

    So it becomes a column, unless it just counts from 0. The file has so many rows `before` these.
    """
    import pyarrow

    note = rows.schema.pandas_metadata or {}
    index = next((each for each in note.get("index_columns", ()) if isinstance(each, dict)), None)
    if not index or (index["name"], index["start"], index["step"]) == (None, 0, 1):
        return rows
    name = index["name"]
    field = "__index_level_0__" if name is None or str(name) in rows.column_names else str(name)
    column = {
        "name": name,
        "field_name": field,
        "pandas_type": "int64",
        "numpy_type": "int64",
        "metadata": None,
    }
    note |= {"index_columns": [field], "columns": [*note["columns"], column]}
    values = index["start"] + index["step"] * np.arange(before, before + len(rows), dtype=np.int64)
    rows = rows.append_column(field, pyarrow.array(values))
    return rows.replace_schema_metadata(rows.schema.metadata | {b"pandas": json.dumps(note)})


def _with_partitions(rows: Any, file: Input) -> Any:
    """A folder such as `country=FR` stands for a column, which one file must hold itself."""
    import pyarrow

    for name, value in file.partitions.items():
        if name not in rows.column_names:
            cell = pyarrow.scalar(value or None, pyarrow.string())
            rows = rows.append_column(name, pyarrow.repeat(cell, len(rows)))
    return rows


def _schema_of(inputs: Sequence[Input], judge: Judge, are_moved: bool) -> tuple[Any, str]:
    """The columns that all the files have, and the first one's compression."""
    schemas, compression = list[Any](), ""
    for file in inputs:
        if not file.is_parquet:
            raise W2VError(f"{file.name} is not Parquet, as {inputs[0].name} is")
        with open_parquet(file.path) as opened:
            empty = _with_partitions(opened.schema_arrow.empty_table(), file)
            schemas.append((_with_index(empty, 0) if are_moved else empty).schema)
            if not compression and opened.num_row_groups:
                compression = opened.metadata.row_group(0).column(0).compression
        judge.check_are_new(schemas[-1].names, file.name)
        if odd := set(schemas[-1].names) ^ set(schemas[0].names):
            raise W2VError(
                f"only one of {inputs[0].name} and {file.name} has the column {min(odd)!r}"
            )
    import pyarrow

    try:  # a column that is all null in one file has no type there
        schema = pyarrow.unify_schemas(schemas)
    except pyarrow.ArrowException as error:
        raise W2VError(f"the files' columns are of different types: {error}") from None
    return schema, {"": "snappy", "UNCOMPRESSED": "none"}.get(compression, compression)


def _blocks(file: Input, are_moved: bool) -> Iterator[Block]:
    import pyarrow

    with open_parquet(file.path) as opened:
        first = 1
        for batch in opened.iter_batches(ROWS_PER_BATCH, use_threads=False):
            rows = _with_partitions(pyarrow.table(batch), file)
            _, cells = arrow_columns(rows, file.columns, file.name, file.config.header, first)
            yield Block(joined_texts(cells), _with_index(rows, first - 1) if are_moved else rows)
            first += len(rows)
