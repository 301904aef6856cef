"""Refusing, as running text, a file that is plainly something else: JSON, a table or vectors.

A file is a table if its first 25 rows all have the same number of cells, cut at tabs, commas or
semicolons. But a comma before a space is prose. And tabs between single words are only spaces,
unless a header stands over a column of numbers.
"""

import re

from w2v.config.settings import Config
from w2v.runtime.errors import W2VError, warn
from w2v.tables.detection import is_number, is_prose, sample_rows
from w2v.tables.json_lines import looks_like_json, starts_an_array

_SAMPLED_LINES, _SAMPLED_CHARACTERS = 50, 1 << 17
_REMEDY = "Name its column with --text, or a log's with --group-by and --item."
_IF_PROSE = "If it is running text, pass --delimiter none."
_COLUMN_NAME = re.compile(r"([^\W\d][\w.:-]*( [\w.:-]+){0,2})?")  # an index's may be empty


def check_is_running_text(name: str, head: str, config: Config, remedy: str = _REMEDY) -> None:
    """Judge a file by the `head` of its text. Its name says nothing, since a pipe has none."""
    if config.delimiter == "none" or (config.delimiter and config.items):
        return
    *lines, last = head[:_SAMPLED_CHARACTERS].split("\n")
    lines += [last] if len(head) <= _SAMPLED_CHARACTERS else []
    lines = [line for line in lines if line.strip()][:_SAMPLED_LINES]
    # --tokenize words finds the words of a plain array, but would take field names for words too.
    if looks_like_json(head) or (starts_an_array(head) and config.tokenize != "words"):
        is_indented = lines[:1] and lines[0].strip() in ("[", "{", "[{")
        if is_indented or all(line.rstrip(" \t,").endswith(("}", "]")) for line in lines):
            raise W2VError(f"{name} is JSON, not running text. {remedy} {_IF_PROSE}")
        warn(f"{name} starts as JSON does, but is being read as running text. {remedy}")
    elif _are_vectors(lines):
        raise W2VError(f"{name} holds vectors, not a corpus. `w2v info` describes such a file.")
    else:
        _check_is_no_table(name, lines, config, remedy)


def _check_is_no_table(name: str, lines: list[str], config: Config, remedy: str) -> None:
    mark, rows = _even_rows(lines)
    has_header = len(rows) > 2 and all(map(_COLUMN_NAME.fullmatch, rows[0]))
    is_log = has_header and any(all(map(is_number, cells)) for cells in zip(*rows[1:], strict=True))
    if config.items:
        if is_log:
            warn(f"{name} looks like a log, but each line is being read as a sequence. {remedy}")
        return
    # Where each cell would be one token anyway, the lines may well be meant as sequences.
    is_cut_alike = mark == "\t" or config.tokenize == "words"
    if rows and (is_log or not is_cut_alike or any(" " in cell for row in rows for cell in row)):
        lists = " If each line lists items, pass --items." if remedy == _REMEDY else ""
        raise W2VError(
            f"{name} is a CSV or TSV table, not running text. {remedy}{lists} {_IF_PROSE}"
        )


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


def _even_rows(lines: list[str]) -> tuple[str, list[list[str]]]:
    """The delimiter and the rows, if one gives them all the same several columns."""
    for mark in "\t,;":
        if lines and mark in lines[0].strip() and not is_prose(lines[0], mark):
            rows = [row.columns for row in sample_rows(lines, mark)]
            rows = rows[: _SAMPLED_LINES // 2]  # the sample may end within a quoted cell
            if len(rows) > 1 and len(set(map(len, rows))) == 1 and len(rows[0]) > 1:
                return mark, rows
    return "", []
