"""How long work reports its progress. Summaries go to the `w2v` logger."""

import logging

log = logging.getLogger("w2v")


class Progress:
    """Shows nothing. Subclass it, and pass it as `progress=`, to follow a run."""

    def start(self, stage: str, total: int | None, unit: str) -> None:
        """A stage begins, of `total` units if that is known."""

    def update(self, done: int, **figures: float) -> None:
        """`done` units are finished; `figures` are current values such as rate and loss."""

    def finish(self) -> None:
        """The stage is over."""


def format_bytes(count: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if count < 1000:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"
