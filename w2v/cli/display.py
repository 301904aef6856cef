"""What the user sees: results on stdout; progress, summaries and warnings on stderr."""

import json
import logging
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from typing import Any

import click

from w2v.cli.streams import escape_controls
from w2v.runtime.progress import Progress, log
from w2v.tables.cells import quote

Row = Iterable[object]

_SECONDS_BETWEEN_LINES = 10.0
_ESCAPES = str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})


def say(message: str) -> None:
    """A line on stderr, above any bar."""
    message = escape_controls(message)
    if "tqdm" in sys.modules:
        sys.modules["tqdm"].tqdm.write(message, file=sys.stderr)
    else:
        sys.stderr.write(message + "\n")


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def show_messages(quiet: bool) -> None:
    log.handlers, log.propagate = [_Handler()], False
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")


class _Bars(Progress):
    _bar: Any = None

    def start(self, stage: str, total: int | None, unit: str) -> None:
        from tqdm import tqdm

        units: dict[str, Any] = {"unit": unit if unit == "B" else f" {unit}"}
        units["unit_scale"] = unit in ("B", "words", "rows")
        self._bar = tqdm(desc=stage, total=total, leave=False, dynamic_ncols=True, **units)

    def update(self, done: int, **figures: float) -> None:
        self._bar.set_postfix_str(_describe(figures), refresh=False)
        self._bar.update(done - self._bar.n)

    def finish(self) -> None:
        if self._bar is not None:
            self._bar.close()


class _Lines(Progress):
    def start(self, stage: str, total: int | None, unit: str) -> None:
        self._stage, self._total, self._unit = stage, total, unit
        self._started = self._last = time.monotonic()

    def update(self, done: int, **figures: float) -> None:
        if done and (now := time.monotonic()) > self._last + _SECONDS_BETWEEN_LINES:
            self._last = now
            speed = done / (now - self._started)
            amount = f"{done / self._total:.0%}" if self._total else f"{done:,} {self._unit}"
            left = f"{(self._total - done) / speed:,.0f} s left" if self._total else ""
            parts = [amount, f"{speed:,.1f} {self._unit}/s", _describe(figures), left]
            say(f"{self._stage}: {', '.join(filter(None, parts))}")


def _describe(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.4g}" for name, value in figures.items())


def progress_display() -> Progress:
    if not log.isEnabledFor(logging.INFO):
        return Progress()
    display = _Bars() if sys.stderr.isatty() else _Lines()
    click.get_current_context().call_on_close(display.finish)
    return display


def print_json(document: object) -> None:
    print(json.dumps(document, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None))


def print_rows(header: Sequence[str], rows: Iterable[Row]) -> None:
    """An aligned table on a terminal; in a pipe, tab-separated rows with no header."""
    cells = ([_cell(value) for value in row] for row in rows)
    if not sys.stdout.isatty():
        while lines := ["\t".join(map(quote, row)) + "\n" for row in islice(cells, 1000)]:
            sys.stdout.write("".join(lines))
    elif body := [list(map(escape_controls, row)) for row in cells]:
        import tabulate

        tabulate.MIN_PADDING = 0
        is_numeric = (all(c[:1] in "-~0123456789" for c in col) for col in zip(*body, strict=True))
        sides = ["right" if numeric else "left" for numeric in is_numeric]
        print(tabulate.tabulate(body, header, "plain", colalign=sides, disable_numparse=True))
    sys.stdout.flush()


def print_row_now(widths: dict[str, int], row: Row, is_first: bool) -> None:
    """One row of a table whose later rows take long. `widths` are by the columns' names."""
    if not sys.stdout.isatty():
        return print_rows([*widths], [row])
    for name, *rest in [[*widths], row][not is_first :]:
        first, *others = widths.values()
        print(f"{name:{first}}", *map(str.rjust, map(_cell, rest), others), sep="  ", flush=True)


def print_result(
    as_json: bool, document: object, header: Sequence[str], rows: Iterable[Row]
) -> None:
    if as_json:
        print_json(document)
    else:
        print_rows(header, rows)


def piped_cell(text: str) -> str:
    """As `print_rows` writes it to a pipe."""
    return quote(_cell(text))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}"
    text = "-" if value is None else str(value)
    return text if text.isprintable() else text.translate(_ESCAPES)


def percent(fraction: float | None) -> str | None:
    return None if fraction is None else f"{fraction:.2%}"


class Answers:
    """Prints answers as they come: as rows, or as the list under `key` in one JSON document."""

    def __init__(self, as_json: bool, header: Sequence[str], key: str = "results") -> None:
        self._as_json, self._header, self._key = as_json, header, key
        self._opening = f'{{"{key}": ['
        self._held: list[Any] = []  # for a terminal, where the document is indented

    def add(self, records: Iterable[Any], rows: Callable[[Any], Iterable[Row]]) -> None:
        """`rows` gives a record's."""
        remaining = iter(records)
        if not self._as_json:
            print_rows(self._header, chain.from_iterable(map(rows, remaining)))
        elif sys.stdout.isatty():
            self._held += remaining
        while some := list(islice(remaining, 1000)):
            print(self._opening + json.dumps(some, ensure_ascii=False)[1:-1], end="", flush=True)
            self._opening = ", "

    def finish(self, **facts: Any) -> None:
        """With the document's other entries."""
        if self._opening == ", ":
            print(json.dumps({"": [], **facts}, ensure_ascii=False).removeprefix('{"": ['))
        elif self._as_json:
            print_json({self._key: self._held, **facts})
