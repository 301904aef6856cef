"""The forms that a corpus comes in, as blocks of text that never split a token."""

import numbers
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from w2v import files
from w2v.config.declarations import column_names
from w2v.config.settings import Config
from w2v.corpus import items
from w2v.corpus.wrong_format import check_is_running_text
from w2v.files import StrPath, reading
from w2v.files.paths import is_bookkeeping
from w2v.runtime.errors import SettingsError, W2VError, warn
from w2v.tables import columns, frames
from w2v.tables.cells import (
    ROWS_PER_BATCH,
    Layout,
    ListCell,
    check_item_lengths,
    has_lists,
    typed_batch,
)
from w2v.tables.columns import Part, parts_of
from w2v.tokens import ASCII_SPACES, OTHER_SPACES, SEQUENCE_END, TOKEN_END

# Before it is cut into words, a run of text without whitespace may be a whole Chinese paragraph.
MAX_RAW_TOKEN_BYTES = 1 << 16
_BLANK_LINES = re.compile(r"\n[^\S\n]*\n\s*")


class Texts:
    """A corpus of raw documents: strings, each one sequence, tokenized as a file's lines are."""

    def __init__(self, strings: Iterable[str | None]) -> None:
        if isinstance(strings, str | bytes) or frames.is_frame(strings):
            raise SettingsError("Texts takes a list or a column of strings, one for each document")
        self.strings = strings


class Paths(list[StrPath]):
    """A corpus known to be files: those named, and those of the folders named."""

    def __init__(self, named: Iterable[StrPath]) -> None:
        self.tables: list[columns.Table] = []  # the same files, if they are read as tables
        for name in named:
            if is_bookkeeping(name):  # as the shell's `folder/*` names it
                continue
            found = files.expand_folders([name])
            self.extend(found)
            self.tables += [name] if found == [name] else [*parts_of(name, found)] or found
        if not self:
            raise W2VError("the corpus is empty: only the markers of a job's output were named")


class Blocks:
    """A corpus as `text_blocks` gives it; or if `verbatim`, with any other spaces in its tokens."""

    def __init__(self, blocks: Iterable[str], verbatim: bool = False) -> None:
        self.blocks, self.verbatim = blocks, verbatim


Source = StrPath | Iterable[StrPath] | Iterable[Iterable[str | int]] | Texts | frames.Frame


def resolve(source: Source | Blocks) -> Any:
    """File names become Paths, and token lists an iterator. Other sources are unchanged."""
    if isinstance(source, Paths | Blocks | Texts) or frames.is_frame(source):
        return source
    entries = iter([source] if isinstance(source, str | os.PathLike) else source)
    first = next(entries, ())
    whole: Any = chain([first], entries)
    if not isinstance(first, str | os.PathLike):
        return whole
    if isinstance(first, str) and not os.path.exists(first) and _looks_like_prose(first, source):
        raise W2VError(
            f"cannot read {first[:60]!r}: no such file. Give raw documents as w2v.Texts(strings), "
            "and sentences as token lists."
        )
    return Paths(whole)


def _looks_like_prose(first: str, source: object) -> bool:
    is_column = hasattr(source, "dtype")
    return len(first.split()) > 3 or (" " in first and not os.path.splitext(first)[1]) or is_column


def paths_of(resolved: object) -> list[StrPath]:
    return resolved if isinstance(resolved, Paths) else []


def tables_of(resolved: object) -> list[columns.Table]:
    if frames.is_frame(resolved):
        return [resolved]
    return resolved.tables if isinstance(resolved, Paths) else []


def is_table(resolved: object, wanted: Sequence[str], layout: Layout, eager: bool = False) -> bool:
    """Whether a corpus is a table that may have these columns, by the start of its first file."""
    if not isinstance(resolved, Paths) or not wanted or layout.delimiter == "none":
        return frames.is_frame(resolved)
    if isinstance(first := resolved.tables[0], Part):
        head = reading.peek(first.path)[0]
        wanted = [name for name in wanted if name not in first.partitions]
    else:
        head, resolved[0] = reading.peek(resolved[0], eager)
        resolved.tables[0] = resolved[0]
    return columns.is_table(head, wanted, layout)


def plain_size(resolved: object, config: Config) -> int | None:
    """The bytes to read, if the files' sizes tell."""
    paths = paths_of(resolved)
    if paths and not config.text and all(map(reading.is_plain_file, paths)):
        return sum(map(os.path.getsize, paths))
    return None


def text_blocks(resolved: object, config: Config) -> Iterable[str] | None:
    """The text in blocks that end with whitespace. None for token lists.

    All whitespace is ASCII, except the no-break spaces of `items.protect`.
    """
    if isinstance(resolved, Blocks):
        return resolved.blocks
    if (batches := cell_batches(resolved, config)) is not None:
        name = "the texts" if isinstance(resolved, Texts) else "the table"
        return _cells_as_lines(batches, name, config)
    if frames.is_frame(resolved):
        raise SettingsError(
            "name the DataFrame's column of text with text=, or a log's with group_by= and item=. "
            f"Its columns are: {', '.join(map(str, frames.labels_of(resolved)))[:300]}"
        )
    paths = paths_of(resolved)
    return chain.from_iterable(_file_text(path, config) for path in paths) if paths else None


def cell_batches(resolved: object, config: Config) -> Iterator[list[str]] | None:
    """The documents of `Texts` or of a table's text. None for any other corpus."""
    if isinstance(resolved, Texts):
        return _documents(resolved)
    if not config.text or not (tables := tables_of(resolved)):
        return None
    names = column_names(config.text)
    batches = (columns.read_texts(table, names, config.layout) for table in tables)
    return (batch.columns[0] for batch in chain.from_iterable(batches))


def _documents(texts: Texts) -> Iterator[list[str]]:
    remaining, first, empty = iter(texts.strings), 1, 0
    while batch := list(islice(remaining, ROWS_PER_BATCH)):
        places = range(first, first + len(batch))
        first = places.stop
        (cells,) = typed_batch(places, [batch], ["document"], "Texts, item").columns
        empty += cells.count("")
        yield cells
    if empty:
        warn(f"skipped {empty:,} empty text(s)")


def _cells_as_lines(batches: Iterable[list[str]], name: str, config: Config) -> Iterator[str]:
    if config.paragraphs:
        return ("".join(map(as_paragraphs, cells)) for cells in batches)
    return map(as_lines, items.cut_items(batches, name, '"') if config.items else batches)


def as_lines(cells: Sequence[str]) -> str:
    """A line for each cell, as a plain file of them would be read. A list's items stay whole."""
    if has_lists(cells):
        text = "".join(map(_as_line, cells))
    else:
        text = with_ascii_spaces("".join(cell.replace("\n", " ") + "\n" for cell in cells))
    return text.replace("\ufeff", "")


def as_paragraphs(cell: str) -> str:
    """A line for each paragraph of a cell. Its line breaks may still be those of Windows."""
    if isinstance(cell, ListCell):
        return _as_line(cell)
    return as_lines(
        "".join(unwrapped([reading.LineEnds().unify(cell, final=True)])).split("\n")[:-1] or [""]
    )


def _as_line(cell: str) -> str:
    if not isinstance(cell, ListCell):
        return as_lines([cell])
    check_item_lengths(cell.items, "the corpus")
    return items.protect(cell.items) + "\n"


def with_ascii_spaces(text: str) -> str:
    if not text.isascii():
        for space in OTHER_SPACES:
            text = text.replace(space, " ")
    return text


def _file_text(path: StrPath, config: Config) -> Iterator[str]:
    blocks = files.read_text(path, config.encoding, config.encoding_errors, reading.REMEDY)
    head = next(blocks, "")
    check_is_running_text(files.display_name(path), head, config)
    blocks = chain([head], blocks)
    if config.items and (mark := items.find_separator(head, config.delimiter)):
        lines, name = files.split_lines(blocks), files.display_name(path)
        return map(as_lines, items.cut_items(lines, name, config.quote, mark))
    return unwrapped(_running_text(blocks)) if config.paragraphs else _running_text(blocks)


def _running_text(blocks: Iterable[str]) -> Iterator[str]:
    unfinished, line_is_open = "", False
    for text in blocks:
        line_is_open = not text.endswith("\n") if text else line_is_open
        text = unfinished + with_ascii_spaces(text)
        cut = max(text.rfind(" "), text.rfind("\n")) + 1
        cut = max(cut, *(text.rfind(space, cut) + 1 for space in ASCII_SPACES))
        unfinished = text[cut : cut + MAX_RAW_TOKEN_BYTES + 1]  # a longer one is skipped anyway
        yield text[:cut]
    if line_is_open:
        yield unfinished + "\n"


def sequence_blocks(sequences: Iterable[Any]) -> Iterator[str]:
    for sequence in sequences:
        if hasattr(sequence, "as_py"):  # a cell of an Arrow column, in which any part may be null
            sequence = sequence.as_py() or []
            if isinstance(sequence, list):
                sequence = [token for token in sequence if token is not None]
        try:
            if isinstance(sequence, str | bytes):
                raise TypeError("found a string; give raw documents as w2v.Texts(strings)")
            yield _joined(sequence) + SEQUENCE_END
        except TypeError as error:
            raise W2VError(
                f"each sequence of a corpus must be a list of strings or integers: {error}"
            ) from None


def _joined(sequence: Any) -> str:
    if type(sequence) is not list:
        sequence = sequence.tolist() if hasattr(sequence, "tolist") else list(sequence)
    try:
        return TOKEN_END.join(sequence)
    except TypeError:
        for kind in set(map(type, sequence)):
            if kind is bool or not issubclass(kind, str | numbers.Integral):
                raise TypeError(f"found a {kind.__name__}") from None
        return TOKEN_END.join(map(str, sequence))


def as_utf8(pieces: Iterable[str]) -> Iterator[bytes]:
    """Encode strings of any size, in blocks that are large enough to give to a thread."""
    held: list[str] = []
    size = 0
    for piece in pieces:
        held.append(piece)
        size += len(piece)
        if size >= reading.BLOCK_BYTES // 2:
            yield "".join(held).encode(errors="replace")
            held, size = [], 0
    yield "".join(held).encode(errors="replace")


def unwrapped(blocks: Iterable[str]) -> Iterator[str]:
    """Hard-wrapped text with a line for each paragraph. A block that ends in a space still does."""
    breaks, has_begun = "", False  # the line breaks at a block's end, which the next may add to
    for block in blocks:
        text = breaks + block if has_begun else block.lstrip()
        body = text.rstrip()
        breaks = "\n" * min(2, text.count("\n", len(body)))
        has_begun = has_begun or bool(body)
        lines = (paragraph.replace("\n", " ") for paragraph in _BLANK_LINES.split(body))
        yield "\n".join(lines) + (" " if len(body) < len(text) else "")
    if has_begun:
        yield "\n"
