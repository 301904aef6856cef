"""When to save a run in progress, and which runs a saved one may go on as."""

import signal
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from w2v import files
from w2v.config import Config, flag
from w2v.corpus.reader import Corpus
from w2v.errors import W2VError
from w2v.files import StrPath
from w2v.vectors.model import Model

_READING_SETTINGS = ("encoding", "encoding_errors")  # the fingerprint covers their effect
_ECHO_SECONDS = 0.05  # a signal to a group of processes may arrive twice


class Stopped(KeyboardInterrupt):
    """A signal ended the run, after its checkpoint was saved."""

    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


class Aborted(KeyboardInterrupt):
    """A second signal ended the run. Its last checkpoint stands."""

    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


class Checkpointer:
    """With no path, it is never due and leaves signals alone."""

    def __init__(self, path: StrPath | None = None, interval: float = 0.0) -> None:
        self.path, self._interval = path, interval
        self.signal_number, self._signalled = 0, 0.0
        self.restart_clock()

    def restart_clock(self) -> None:
        self._deadline = time.monotonic() + self._interval

    def is_signalled(self) -> bool:
        return bool(self.signal_number)

    def is_due(self) -> bool:
        return bool(self.path and (self.signal_number or time.monotonic() > self._deadline))

    def save(self, model: Model) -> None:
        assert self.path
        files.remove_partials(self.path)
        model.save(self.path, "w2v")

    @contextmanager
    def deferring_signals(self) -> Iterator[None]:
        """Ctrl-C and SIGTERM only make a checkpoint due. A second one stops at once."""

        def note(number: int, _: Any) -> None:
            if self.signal_number and time.monotonic() > self._signalled + _ECHO_SECONDS:
                raise Aborted(number)
            self._signalled = time.monotonic() if not self.signal_number else self._signalled
            self.signal_number = number

        can_defer = self.path and threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGINT, signal.SIGTERM) if can_defer else ()
        handlers = {number: signal.signal(number, note) for number in numbers}
        try:
            yield
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)


def resumed_config(saved: Model, path: StrPath, given: Mapping[str, Any], ranks: int) -> Config:
    """The checkpoint's settings. Any that the user also gave must agree with them."""
    if saved.checkpoint is None:
        raise W2VError(
            f"{path} is a finished model, not a checkpoint. To train it further, use --init."
        )
    config = saved.config
    wanted = replace(config, **given)
    free = (*_READING_SETTINGS, *(() if config.deterministic else ("threads",)))
    for name in given:
        if name not in free and getattr(wanted, name) != getattr(config, name):
            raise W2VError(
                f"{flag(name)} {getattr(wanted, name)} conflicts with {path}, which was started "
                f"with {getattr(config, name)}. Leave it out, or start afresh from it with --init."
            )
    if config.deterministic and ranks != saved.checkpoint["ranks"]:
        raise W2VError(
            f"{path} is a deterministic run on {saved.checkpoint['ranks']} rank(s), not {ranks}"
        )
    return wanted


def check_same_corpus(saved: Model, path: StrPath, corpus: Corpus) -> None:
    assert saved.checkpoint
    if corpus.fingerprint != saved.checkpoint["fingerprint"]:
        raise W2VError(
            f"the corpus differs from the one that {path} was started on ({corpus.tally.tokens:,} "
            f"tokens here, {saved.corpus['tokens']:,} there). To train on other text, use --init."
        )
