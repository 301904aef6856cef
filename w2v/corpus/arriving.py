"""The texts that a model is asked about: lines or rows, given as soon as they arrive."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from w2v import files
from w2v.config.declarations import column_names
from w2v.config.reading import Reading
from w2v.config.settings import Config
from w2v.corpus import sources
from w2v.corpus.wrong_format import check_is_running_text
from w2v.files import StrPath, reading
from w2v.tables import frames
from w2v.tables.cells import joined_texts
from w2v.tables.columns import Part, text_rows

_JUDGED_LINES, _JUDGED_CHARACTERS = 50, 1 << 18  # by which lines are told from JSON or a table


class Arrived(NamedTuple):
    lines: Sequence[int]  # where each text starts
    texts: Sequence[str]


class Input(NamedTuple):
    """A file that has been opened, and how to read it."""

    path: StrPath
    blocks: Iterator[bytes]
    config: Config
    trained: Reading  # the model's own settings
    is_parquet: bool
    partitions: dict[str, str]  # as in a `Part`

    @property
    def name(self) -> str:
        return files.display_name(self.path)

    @property
    def columns(self) -> list[str]:
        """Those that hold the text; none if it is lines."""
        return column_names(self.config.text)

    def text(self) -> Iterator[str]:
        encoding, errors = self.config.encoding, self.config.encoding_errors
        return reading.decode(self.blocks, self.name, encoding, errors, reading.REMEDY)


def open_inputs(
    paths: Sequence[str], trained: Reading, given: Mapping[str, Any]
) -> Iterator[Input]:
    """Each file that is not empty, to be read as `given`, and otherwise as the corpus was."""
    as_table = Config(**trained.layout_for(given, True))
    named = column_names(trained.text) if as_table.header and "text" not in given else []
    for table in sources.Paths(paths).tables:
        part: Any = table if isinstance(table, Part) else Part(table, {})  # type: ignore[arg-type]
        file = sources.Paths([part.path])
        is_table = sources.is_table(file, named, as_table.layout, eager=True)
        config = Config.from_options(trained.layout_for(given, is_table))
        blocks = files.read_bytes(file[0], eager=True)
        if head := next(blocks, b""):
            is_parquet = bool(config.text and re.match(reading.PARQUET, head))
            yield Input(
                file[0], chain([head], blocks), config, trained, is_parquet, part.partitions
            )


def read_arriving(inputs: Iterator[Input]) -> Iterator[Arrived]:
    """The files as one stream, whose lines are numbered as one."""
    before = 0
    for file in inputs:
        last = 0
        for lines, texts in _rows_of(file) if file.columns else lines_of(file):
            yield Arrived([before + line for line in lines] if before else lines, texts)
            last = lines[-1] if lines else last
        before += last


def lines_of(file: Input) -> Iterator[Arrived]:
    first = 1
    for texts in files.split_lines(file.text()):
        if first == 1:
            _check_are_lines(file, texts)
        yield Arrived(range(first, first + len(texts)), texts)
        first += len(texts)


def _check_are_lines(file: Input, texts: Sequence[str]) -> None:
    start = "\n".join(text[:_JUDGED_CHARACTERS] for text in texts[:_JUDGED_LINES])
    has_labels = getattr(file.trained, "label_prefix", "__label__") in start
    if not (has_labels or file.trained.has_items):
        check_is_running_text(file.name, start, file.config, "Name its column with --text.")


def _rows_of(file: Input) -> Iterator[Arrived]:
    if file.is_parquet:
        batches = frames.parquet_columns(file.path, file.columns, file.config.header)
    else:
        batches = text_rows(file.blocks, file.name, file.columns, file.config.layout)
    return (Arrived(lines, joined_texts(cells)) for lines, cells in batches)
