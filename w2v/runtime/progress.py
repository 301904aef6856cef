"""How long work reports its progress. Summaries go to the `w2v` logger."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from w2v.runtime.errors import is_silenced

log = logging.getLogger("w2v")
log.addFilter(lambda _: not is_silenced.get())


class Progress:
    """Shows nothing. Subclass it, and pass it as `progress=`, to follow a run."""

    def start(self, stage: str, total: int | None, unit: str) -> None:
        """A stage begins, of `total` units if that is known."""

    def update(self, done: int, **figures: float) -> None:
        """`done` units are finished; `figures` are metrics such as learning rate and loss."""

    def finish(self) -> None:
        """The stage is over."""


class _Half(Progress):
    """One of two like stages, which share a bar. The second may run alone, after a resumption."""

    def __init__(self, whole: Progress, first: "_Half | None" = None) -> None:
        self._whole, self._first, self.has_started = whole, first, False

    def start(self, stage: str, total: int | None, unit: str) -> None:
        self._before, self.has_started = (total or 0) if self._first else 0, True
        if not (self._first and self._first.has_started):
            self._whole.start(stage, total and 2 * total, unit)

    def update(self, done: int, **figures: float) -> None:
        self._whole.update(self._before + done, **figures)

    def finish(self) -> None:
        if self._first:
            self._whole.finish()


def halves(whole: Progress) -> tuple[Progress, Progress]:
    return (first := _Half(whole)), _Half(whole, first)


@contextmanager
def silenced(silent: bool = True) -> Iterator[None]:
    """Drop summaries and warnings, for work that is a part of something larger.

    It holds for this thread and the workers of its `map_in_order`. A generator must not yield
    inside it, or its caller would be silenced too.
    """
    token = is_silenced.set(silent or is_silenced.get())
    try:
        yield
    finally:
        is_silenced.reset(token)


def format_bytes(count: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if count < 1000:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"
