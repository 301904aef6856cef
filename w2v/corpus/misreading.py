"""Refusing, as running text, a file that is plainly something else: JSON, a table or vectors."""

import re

from w2v import files
from w2v.config.settings import Config
from w2v.files import StrPath
from w2v.runtime.errors import W2VError, warn
from w2v.tables.detection import is_number, sample_rows
from w2v.tables.json_lines import looks_like_json, starts_an_array

_SAMPLED_LINES, _SAMPLED_CHARACTERS = 50, 1 << 17
_REMEDY = "Name its column with --text, or a log's with --group-by and --item."
_COLUMN_NAME = re.compile(r"([^\W\d][\w.:-]*( [\w.:-]+){0,2})?")  # an index's may be empty


def check_is_running_text(path: StrPath, head: str, config: Config) -> None:
    """Judge a file by the `head` of its text. What may yet be prose gets at most a warning."""
    name, suffix = files.display_name(path), files.plain_suffix(path)
    *lines, last = head[:_SAMPLED_CHARACTERS].split("\n")
    lines += [last] if len(head) <= _SAMPLED_CHARACTERS else []
    lines = [line for line in lines if line.strip()][:_SAMPLED_LINES]
    # --tokenize words finds the words of a plain array, but would take field names for words too.
    if looks_like_json(head) or (starts_an_array(head) and config.tokenize != "words"):
        are_records = all(line.rstrip(" \t,").endswith(("}", "]")) for line in lines)
        if are_records or suffix in (".json", ".jsonl", ".ndjson"):
            raise W2VError(f"{name} is JSON, not running text. {_REMEDY}")
        warn(f"{name} starts as JSON does, but is being read as running text. {_REMEDY}")
    elif _are_vectors(lines):
        raise W2VError(f"{name} holds vectors, not a corpus. `w2v info` describes such a file.")
    else:
        _check_is_no_table(name, suffix in (".csv", ".tsv"), lines, config)


def _check_is_no_table(name: str, is_named_so: bool, lines: list[str], config: Config) -> None:
    # Under another name, tabs show nothing: prose often follows a label and a tab.
    rows = _even_rows(lines, "\t,;" if is_named_so else ",;")
    has_header = len(rows) > 2 and all(map(_COLUMN_NAME.fullmatch, rows[0]))
    if config.items:
        if has_header and any(all(map(is_number, cells)) for cells in zip(*rows[1:], strict=True)):
            warn(f"{name} looks like a log, but each line is being read as a sequence. {_REMEDY}")
        return
    # --tokenize words reads `a,b,c` as three words, which may be what is meant.
    is_garbled = config.tokenize != "words" or any(" " in cell for row in rows for cell in row)
    remedy = f"{_REMEDY} If each line lists items, pass --items."
    if (is_named_so and rows) or (has_header and is_garbled):
        raise W2VError(f"{name} is a CSV or TSV table, not running text. {remedy}")
    if is_named_so or (len(rows) > 2 and is_garbled):
        warn(f"{name} looks like a CSV or TSV table, but is being read as running text. {remedy}")


def _are_vectors(lines: list[str]) -> bool:
    """Rows of a word and equally many decimals. Codes such as 401.9 are never negative."""
    if len(lines) < 2:
        return False
    first, *rows = (line.split() for line in lines)
    has_header = len(first) == 2 and first[0].isdecimal() and first[1] == str(len(rows[0]) - 1)
    rows = rows if has_header else [first, *rows]
    numbers = [field for row in rows for field in row[1:]]
    if len(set(map(len, rows))) > 1 or not all(map(is_number, numbers)):
        return False
    decimals = [number for number in numbers if "." in number]
    return bool(decimals) and (has_header or any(number[0] == "-" for number in decimals))


def _even_rows(lines: list[str], marks: str) -> list[list[str]]:
    """The rows, if some delimiter gives them all the same several columns.

    The first must have no space after its delimiters, as a sentence has after its commas.
    """
    unquoted = re.sub(r'"[^"]*"?', "_", "".join(lines[:1]))
    for mark in marks:
        if mark in unquoted and mark + " " not in unquoted:
            rows = [row.columns for row in sample_rows(lines, mark)]
            rows = rows[: _SAMPLED_LINES // 2]  # the sample may end within a quoted cell
            if len(rows) > 1 and len(set(map(len, rows))) == 1 and len(rows[0]) > 1:
                return rows
    return []
