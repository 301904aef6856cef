"""The rows of some files, in order and in their own format, written whole or not at all.

Every other field keeps its bytes, or in Parquet its type. A short row is filled up to the header's
width, a table's blank lines are left out, and UTF-16 comes out as UTF-8. A Parquet folder such as
country=FR becomes a column of text. Where rows are dropped or files joined, a pandas index that was
held only as a range becomes a column too. Text is compressed as the output's name says, and Parquet
as its input was.
"""

import sys
from collections.abc import Iterator
from itertools import chain

from w2v import files
from w2v.classify.shards.parquet import write_parquet_rows
from w2v.classify.shards.text import write_text_rows
from w2v.classify.shards.verdicts import Judge
from w2v.corpus.arriving import Input
from w2v.files import StrPath
from w2v.runtime.errors import SettingsError, warn

_KINDS = {".csv": "CSV", ".tsv": "TSV", ".jsonl": "JSON", ".ndjson": "JSON", ".parquet": "Parquet"}


def write_rows(inputs: Iterator[Input], judge: Judge, output: StrPath, threads: int | None) -> None:
    first = next(inputs, None)
    if first:
        _check_name(output, first)
    inputs = chain(filter(None, [first]), inputs)
    with files.write_atomically(output) as out:
        if first and first.is_parquet:
            # Their schemas are compared first. The files are closed meanwhile, as they may be many.
            write_parquet_rows(
                [each._replace(blocks=iter(())) for each in inputs], judge, out, threads
            )
        else:
            write_text_rows(inputs, judge, out, threads)
    if blanks := sum(judge.blanks):
        done = "dropped" if judge.keep else "gave no label to"
        warn(f"{done} {blanks:,} row(s) with no text, or none that the classifier knows")


def _check_name(output: StrPath, first: Input) -> None:
    """Whoever opens the file will go by its name."""
    own = "Parquet" if first.is_parquet else _KINDS.get(files.plain_suffix(first.path))
    named = _KINDS.get(files.plain_suffix(output))
    if named and named != own and (own or named == "Parquet"):
        raise SettingsError(
            f"the rows keep the format of {first.name}, so they are not written to {output}"
        )
    if first.is_parquet and (
        files.is_compressed(output) or (output == "-" and sys.stdout.isatty())
    ):
        raise SettingsError(f"{first.name} is Parquet: name a .parquet file for its rows with -o")
