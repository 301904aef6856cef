"""Lines, JSON Lines and delimited text as the very bytes that they came as.

New cells are spliced in at a row's end, so no other field is parsed and written anew.
"""

import codecs
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain, compress, pairwise
from typing import BinaryIO, NamedTuple

from w2v import files
from w2v.classify.shards.verdicts import Judge, Verdicts
from w2v.corpus.arriving import Input, lines_of
from w2v.runtime.errors import SettingsError, W2VError
from w2v.runtime.threads import pipe_in_order
from w2v.tables import json_lines
from w2v.tables.cells import joined_texts
from w2v.tables.delimited import WHOLE_LINE
from w2v.tables.headers import DelimitedTable

_split_lines = re.compile(rb"[^\n]*\n|[^\n]+").findall


class Block(NamedTuple):
    texts: Sequence[str]
    rows: Sequence[bytes]  # with their line ends
    widened: Callable[[Verdicts], list[bytes]] | None = None  # the rows with their new cells


class TextFile(NamedTuple):
    kind: str  # in words. Files of different kinds cannot be joined.
    header: bytes  # whatever comes before the first row, with any new columns' names
    blocks: Iterator[Block]


def write_text_rows(
    inputs: Iterator[Input], judge: Judge, out: BinaryIO, threads: int | None
) -> None:
    last = b""

    def answer(block: Block) -> bytes:
        if not block.texts:  # it is a header
            return b"".join(block.rows)
        verdicts = judge(block.texts)
        rows = block.widened(verdicts) if block.widened else block.rows
        return b"".join(compress(rows, verdicts.is_kept))

    def write(rows: bytes) -> None:
        """A file may end with no line end, and the next may start with a byte-order mark."""
        nonlocal last
        if last and rows:
            rows = b"\n" * (last not in b"\r\n") + rows.removeprefix(codecs.BOM_UTF8)
        last = rows[-1:] or last
        out.write(rows)
        out.flush()

    pipe_in_order(answer, _blocks(inputs, judge), write, threads)


def _blocks(inputs: Iterator[Input], judge: Judge) -> Iterator[Block]:
    """Those of all the files. A header is given once, and not again for a file of the same kind."""
    kind = ""
    for file in inputs:
        opened = None if file.is_parquet else _open(file, judge)
        if not opened or (judge.column and kind not in ("", opened.kind)):
            own = opened.kind if opened else "Parquet"
            raise W2VError(
                f"{file.name} is {own[:300]}, so its rows cannot follow those of {kind[:300]}"
            )
        if opened.kind != kind:
            yield Block((), [opened.header])
        kind = opened.kind
        yield from opened.blocks


class _Tap:
    """Passes blocks of bytes on, and keeps their lines until they are taken."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._lines, self._first = blocks, list[bytes](), 1
        self._unsplit, self._has_line_feeds = list[bytes](), False

    def __iter__(self) -> Iterator[bytes]:
        for block in self._blocks:
            self._unsplit.append(block)
            self._has_line_feeds = self._has_line_feeds or b"\n" in block
            yield block

    def take(self, starts: Sequence[int]) -> list[bytes]:
        """The lines from the last cut up to each of these line numbers in turn."""
        if self._unsplit:  # the last line may be unfinished
            text, self._unsplit = b"".join([*self._lines[-1:], *self._unsplit]), []
            self._lines[-1:] = _split_lines(text) if self._has_line_feeds else text.splitlines(True)
        cuts = [0, *(start - self._first for start in starts)]
        pieces = [b"".join(self._lines[start:end]) for start, end in pairwise(cuts)]
        del self._lines[: cuts[-1]]
        self._first += cuts[-1]
        return pieces


def _open(file: Input, judge: Judge) -> TextFile:
    config = file.config
    if not " \n".encode(config.encoding).endswith(b" \n"):  # UTF-16 and the like come as UTF-8
        decoded = codecs.iterdecode(file.blocks, config.encoding, config.encoding_errors)
        as_utf8 = replace(config, encoding="utf-8")
        file = file._replace(blocks=filter(None, map(str.encode, decoded)), config=as_utf8)
    tap = _Tap(file.blocks)
    file = file._replace(blocks=iter(tap))
    if not file.columns and judge.column:
        raise SettingsError(
            f"--add-column needs a table: name the column of {file.name} with --text"
        )
    if not file.columns:
        return TextFile("lines", b"", _lines(file, tap))
    text = file.text()
    text = chain([start := next(text, "")], text)
    if json_lines.is_json(start):
        return TextFile("JSON Lines", b"", _records(file, text, tap, judge))
    table = DelimitedTable(text, file.columns, file.name, file.config.layout)
    return _delimited(file, table, tap, judge)


def _lines(file: Input, tap: _Tap) -> Iterator[Block]:
    for lines, texts in lines_of(file):
        yield Block(texts, tap.take([line + 1 for line in lines]))


def _encoded(text: str, encoding: str) -> bytes:
    """Without the byte-order mark that `utf-8-sig` starts with."""
    try:
        return text.encode(encoding).removeprefix("".encode(encoding))
    except UnicodeEncodeError:
        raise W2VError(f"{text!r} cannot be written in {encoding}, which the input is in") from None


def _records(file: Input, text: Iterator[str], tap: _Tap, judge: Judge) -> Iterator[Block]:
    seen = set[str]()  # the fields that have been checked
    for records, batch in json_lines.json_records(
        text, file.columns, file.name, file.config.header
    ):
        for line, record in records.items() if judge.column else ():
            if not seen.issuperset(record):
                judge.check_are_new([*record], f"{file.name}, line {line:,},")
                seen = set(record)
        _, *rows = tap.take([*records, max(records) + 1])
        widened = partial(_with_fields, rows, judge.new_columns, file.config.encoding)
        yield Block(joined_texts(batch.columns), rows, widened if judge.column else None)


def _with_fields(
    rows: list[bytes], names: list[str], encoding: str, verdicts: Verdicts
) -> list[bytes]:
    @cache
    def spelt(text: str | None) -> bytes:
        is_utf8 = codecs.lookup(encoding).name.startswith("utf-8")
        return json.dumps(text, ensure_ascii=not is_utf8).encode()

    widened, (first, second) = [], map(spelt, names)
    for row, label, probability in zip(rows, verdicts.labels, verdicts.probabilities, strict=True):
        end = max(row.rfind(b"}"), row.rfind(b"]"))  # the closing bracket
        number = b"null" if probability is None else b"%r" % probability
        if row[end] == ord("]"):
            fields = b"%s, %s" % (spelt(label), number)
        else:
            fields = b"%s: %s, %s: %s" % (first, spelt(label), second, number)
        is_empty = probability is None and row[:end].rstrip().endswith((b"{", b"["))
        widened.append(b"".join([row[:end], b"" if is_empty else b", ", fields, row[end:]]))
    return widened


def _delimited(file: Input, table: DelimitedTable, tap: _Tap, judge: Judge) -> TextFile:
    judge.check_are_new(table.header, file.name)
    batches, appender = table.rows(), _Appender(file, table)
    first = next(batches)
    (header,) = tap.take([first.lines[0] if first.lines else first.end])
    if judge.column and file.config.header:
        header = appender.row(header, table.header, judge.new_columns)

    def blocks() -> Iterator[Block]:
        for lines, cells, end in chain([first], batches):
            _, *rows = tap.take([*lines, end])
            texts = joined_texts(table.columns(lines, cells))
            # A blank line is no row, unless a row is one cell.
            is_row = [
                len(own) > 1 or len(table.header) == 1 or bool("".join(own).strip())
                for own in cells
            ]
            texts, rows = [*compress(texts, is_row)], [*compress(rows, is_row)]
            cells = [*compress(cells, is_row)]
            yield Block(texts, rows, partial(appender.rows, rows, cells) if judge.column else None)

    columns = appender.delimiter.join(table.header)
    return TextFile(f"a table of the columns {columns!r}", header, blocks())


class _Appender:
    """Adds cells to the rows of delimited text."""

    def __init__(self, file: Input, table: DelimitedTable) -> None:
        self._quote, self._encoding = file.config.quote, file.config.encoding
        self._width, self.delimiter = len(table.header), table.delimiter
        if table.delimiter == WHOLE_LINE:
            usual = "\t" if files.plain_suffix(file.path) == ".tsv" else ","
            self.delimiter = file.config.delimiter or usual
        self._mark = _encoded(self.delimiter, self._encoding)
        self._cell = cache(self._spelt)

    def _spelt(self, text: str) -> bytes:
        quote, is_between_spaces = self._quote, self.delimiter == " "
        is_bare = (
            self.delimiter not in text and "\n" not in text and bool(text or not is_between_spaces)
        )
        if quote == "none" and not is_bare:
            raise W2VError(f"the cell {text!r} needs quotes, and the input has --quote none")
        if quote != "none" and (quote in text or not is_bare):
            text = quote + text.replace(quote, 2 * quote) + quote
        return _encoded(text, self._encoding)

    def row(self, row: bytes, cells: list[str], new: Sequence[str]) -> bytes:
        return self._joined(row, cells, self._mark.join(map(self._cell, new)))

    def rows(self, rows: list[bytes], cells: list[list[str]], verdicts: Verdicts) -> list[bytes]:
        empty, mark = self._cell(""), self._mark
        new = (
            self._cell(label or "") + mark + (empty if value is None else b"%r" % value)
            for label, value in zip(verdicts.labels, verdicts.probabilities, strict=True)
        )
        return list(map(self._joined, rows, cells, new))

    def _joined(self, row: bytes, cells: list[str], new: bytes) -> bytes:
        """The new cells come under their names, even if the row is short, or has spare commas."""
        body = row.rstrip(b"\r\n")
        line_end, spare = row[len(body) :], max(1, len(cells)) - self._width
        if spare > 0:
            body = body.rsplit(self._mark, spare)[0]
        elif spare < 0:
            body += (self._mark + self._cell("")) * -spare
        elif self._width == 1 and cells and self.delimiter in cells[0]:
            body = self._spelt(cells[0])  # it needed no quotes while it was alone
        return body + self._mark + new + line_end
