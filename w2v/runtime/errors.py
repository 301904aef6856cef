"""What w2v raises and warns with. Each message names the cause and, where there is one, the fix."""

import warnings
from collections.abc import Callable
from contextvars import ContextVar

# Set by `progress.silenced`. Each thread has its own value.
is_silenced = ContextVar("is_silenced", default=False)


class W2VError(Exception):
    """Bad input, or a run that failed."""


class SettingsError(W2VError, ValueError):
    """An option is out of range, or does not go with another."""


class NothingToLearnError(W2VError):
    """The corpus has no two words of the vocabulary in one window."""


class DivergedError(W2VError):
    """The learning rate is too high."""


class UnknownWordError(W2VError, KeyError):
    """A query word is out of vocabulary, and has no vector."""

    def __init__(self, *args: object, explain: Callable[[], str] | None = None) -> None:
        """`explain` builds a message with suggestions. That is slow, so it is done on demand."""
        super().__init__(*args)
        self._explain = explain

    def __str__(self) -> str:
        return self._explain() if self._explain else str(self.args[0])  # KeyError would quote it

    def __reduce__(self) -> tuple[type["UnknownWordError"], tuple[str]]:
        return type(self), (str(self),)  # without the vectors that `explain` holds


class W2VWarning(UserWarning):
    """The work went on, but the result may not be what was wanted."""


def warn(message: str) -> None:
    if not is_silenced.get():
        warnings.warn(message, W2VWarning, stacklevel=3)


class Interrupted(KeyboardInterrupt):
    """A signal ended the run. Its last checkpoint stands."""

    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


class Stopped(Interrupted):
    """It ended in good order, after saving a checkpoint."""
