"""What w2v raises and warns with. Each message names the cause and, where there is one, the fix."""

import warnings


class W2VError(Exception):
    """Bad input, or a run that failed."""


class SettingsError(W2VError, ValueError):
    """An option is out of range, or does not go with another."""


class UnknownWordError(W2VError, KeyError):
    """A query word has no vector."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the whole message in quotes


class W2VWarning(UserWarning):
    """The work went on, but the result may not be what was wanted."""


def warn(message: str) -> None:
    warnings.warn(message, W2VWarning, stacklevel=3)
