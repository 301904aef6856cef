"""How long work reports its progress. Summaries go to the `w2v` logger."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from w2v.errors import W2VWarning

log = logging.getLogger("w2v")


class Progress:
    """Shows nothing. Subclass it, and pass it as `progress=`, to follow a run."""

    def start(self, stage: str, total: int | None, unit: str) -> None:
        """A stage begins, of `total` units if that is known."""

    def update(self, done: int, **figures: float) -> None:
        """`done` units are finished; `figures` are current values such as rate and loss."""

    def finish(self) -> None:
        """The stage is over."""


@contextmanager
def silenced(silent: bool = True) -> Iterator[None]:
    """Drop summaries and warnings, for work that is a part of something larger."""
    if not silent:
        yield
        return
    was_disabled, log.disabled = log.disabled, True
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", W2VWarning)
            yield
    finally:
        log.disabled = was_disabled


def format_bytes(count: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if count < 1000:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"
