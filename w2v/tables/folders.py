"""A table that is a folder of parts, as Spark, Dask, Hive and pyarrow write one."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from w2v.files import StrPath

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


class Part(NamedTuple):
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
