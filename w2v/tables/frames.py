"""Tables stored by column: Parquet files, and the DataFrames of pandas, Polars or Arrow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count, islice
from typing import Any, Protocol, TypeGuard

from w2v.files import StrPath, display_name
from w2v.files.reading import is_plain_file
from w2v.runtime.errors import W2VError
from w2v.tables.cells import ROWS_PER_BATCH, Batch, find_columns, numbered, typed_batch

FRAME_NAME = "the DataFrame"
_BUFFER_BYTES = 1 << 20  # without one, pyarrow reads a whole row group's column at once


class Frame(Protocol):
    @property
    def columns(self) -> Any: ...

    def __getitem__(self, column: Any, /) -> Any: ...


def is_frame(source: object) -> TypeGuard[Frame]:
    if type(source).__name__ == "LazyFrame":
        raise W2VError("a LazyFrame has no rows yet; give the DataFrame of its .collect()")
    return hasattr(type(source), "columns") and hasattr(source, "shape")


def labels_of(frame: Any) -> list[Any]:
    return list(frame.column_names if hasattr(type(frame), "column_names") else frame.columns)


def _choose(labels: list[Any], wanted: Sequence[str], name: str, has_header: bool) -> list[Any]:
    header = list(map(str, labels)) if has_header else numbered(len(labels))
    return [labels[place] for place in find_columns(header, wanted, name)]


def frame_columns(frame: Any, wanted: Sequence[str], has_header: bool) -> Iterator[Batch]:
    chosen = _choose(labels_of(frame), wanted, FRAME_NAME, has_header)
    if type(frame).__module__.startswith("pyarrow"):  # a Table or a RecordBatch
        for at in range(0, len(frame), ROWS_PER_BATCH):
            yield _arrow_batch(frame.slice(at, ROWS_PER_BATCH), chosen, wanted, FRAME_NAME, at + 1)
        return
    columns = [iter(_with_nanoseconds(frame[label])) for label in chosen]
    for first in count(1, ROWS_PER_BATCH):
        values = [list(islice(column, ROWS_PER_BATCH)) for column in columns]
        if not values[0]:
            return
        rows = range(first, first + len(values[0]))
        yield typed_batch(rows, values, wanted, f"{FRAME_NAME}, row")


def _with_nanoseconds(column: Any) -> Any:
    """Polars formats its times, since it would give them as Python's, which end at microseconds."""
    kind = str(getattr(column, "dtype", "")).partition("(")[0]
    if kind == "Time":
        return column.dt.to_string("%H:%M:%S%.f")
    return column.cast(str) if kind == "Datetime" else column


@contextmanager
def open_parquet(path: StrPath) -> Iterator[Any]:
    """A `ParquetFile`, whose failures name the file."""
    name = display_name(path)
    if not is_plain_file(path):
        raise W2VError(
            f"{name} is Parquet, which is read from its end. Name the file itself: it cannot be "
            "piped or wrapped in another compression."
        )
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        raise W2VError(f"{name} is Parquet: install w2v's [parquet] extra to read it") from None
    try:
        with parquet.ParquetFile(path, buffer_size=_BUFFER_BYTES, pre_buffer=False) as file:
            yield file
    except (OSError, pyarrow.ArrowException) as error:
        raise W2VError(f"cannot read {name}: it is truncated or damaged ({error})") from error


def parquet_columns(path: StrPath, wanted: Sequence[str], has_header: bool) -> Iterator[Batch]:
    name, first = display_name(path), 1
    with open_parquet(path) as file:
        chosen = _choose(file.schema_arrow.names, wanted, name, has_header)
        for rows in file.iter_batches(ROWS_PER_BATCH, columns=chosen, use_threads=False):
            yield _arrow_batch(rows, chosen, wanted, name, first)
            first += len(rows)


def arrow_columns(
    rows: Any, wanted: Sequence[str], name: str, has_header: bool, first: int
) -> Batch:
    """Of an Arrow table that starts at the row `first` of its file."""
    return _arrow_batch(
        rows, _choose(rows.column_names, wanted, name, has_header), wanted, name, first
    )


def _arrow_batch(
    rows: Any, chosen: list[str], wanted: Sequence[str], name: str, first: int
) -> Batch:
    def values(column: Any) -> list[Any]:
        """Arrow formats the timestamps, since Python's datetime would lose their nanoseconds."""
        is_time = str(column.type).startswith(("timestamp", "time64"))
        return (column.cast("string") if is_time else column).to_pylist()

    numbers = range(first, first + len(rows))
    return typed_batch(numbers, (values(rows[label]) for label in chosen), wanted, f"{name}, row")
