"""Folders of parts, as Spark, Dask and pyarrow write them."""

from pathlib import Path

import pandas as pd
import pytest

import w2v
from w2v.corpus import sources
from w2v.recommend.logs import Log
from w2v.tables.cells import Layout

LOG = pd.DataFrame({"user": ["a/b c", "a/b c", "d"], "item": ["green tea", "jam", "egg"]})
GROUPS = [("a/b c", ["green tea", "jam"]), ("d", ["egg"])]
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "json": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "snappy.parquet": lambda frame, path: frame.to_parquet(path),
}


def groups(source):
    tables = sources.tables_of(sources.resolve(source))
    return list(Log(tables, w2v.Config(group_by="user", item="item"), w2v.Progress()).groups())


def write_job(extension):
    Path("out/_temporary/0").mkdir(parents=True)
    WRITERS[extension](LOG[:2], f"out/part-00000.{extension}")
    WRITERS[extension](LOG[2:], f"out/part-00002.{extension}")
    WRITERS[extension](LOG, f"out/_temporary/0/part-00000.{extension}")
    for name in ("_metadata", "_common_metadata", "_committed_42", "_started_42", "_SUCCESS"):
        Path("out", name).write_text('{"added": []}')


@pytest.mark.parametrize("extension", WRITERS)
def test_only_the_finished_parts_are_read(extension):
    write_job(extension)
    assert groups(sorted(Path("out").iterdir())) == GROUPS
    Path(f"out/part-00001.{extension}").touch()
    Path("out/_notes.txt").write_text("about this job")
    assert groups("out") == groups("./out/") == GROUPS
    assert sources.is_table(sources.resolve("out"), [*LOG.columns], Layout())


def test_init_reads_a_job_s_output_with_the_model_s_columns():
    write_job("csv")
    settings = {"min_count": 1, "threads": 1}
    earlier = w2v.train("out", group_by="user", item="item", **settings)
    assert w2v.train("out", init=earlier, **settings).words == earlier.words


def test_hive_s_partitions_are_columns():
    log = pd.concat([LOG, pd.DataFrame({"user": [None], "item": ["lost"]})]).assign(year=2024)
    log.to_parquet("out", partition_cols=["year", "user"], index=False)
    with pytest.warns(w2v.W2VWarning, match="skipped 1 row"):
        assert groups("out") == GROUPS


def test_in_a_folder_of_text_only_bookkeeping_is_left_out():
    for name in ("_posts/a.md", "_temporary/part-0", "part-0"):
        Path("site", name).parent.mkdir(parents=True, exist_ok=True)
        Path("site", name).write_text(name)
    assert list(w2v.tokenize("site")) == [["_posts/a.md"], ["part-0"]]
