"""Checkpoints: saving a run in progress, and resuming it."""

import signal
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v import files
from w2v.config.declarations import flag
from w2v.config.settings import LAYOUT, Config
from w2v.corpus.reader import Corpus, CountedText
from w2v.corpus.vocabulary import Vocabulary
from w2v.files import StrPath
from w2v.files.container import newer
from w2v.runtime.errors import W2VError, warn
from w2v.runtime.progress import log
from w2v.word2vec.models.loading import load_model
from w2v.word2vec.models.model import Model
from w2v.word2vec.models.parts import Parts
from w2v.word2vec.training.chunks import Totals
from w2v.word2vec.training.network import Network
from w2v.word2vec.training.state import Origin, State

_ECHO_SECONDS = 0.05  # a signal to a group of processes may arrive twice


class Bookmark(NamedTuple):
    """Where a run is, as a checkpoint's header has it."""

    finished: bool
    fingerprint: str  # of the corpus
    valid: str | None  # and of the held-out text
    chunk_size: int
    totals: Totals  # of the unfinished epoch
    frozen_words: int
    ranks: int
    has_prior: bool = False  # versions 1 and 2 lack it


class Interrupted(KeyboardInterrupt):
    """A signal ended the run. Its last checkpoint stands."""

    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


class Stopped(Interrupted):
    """It ended in good order, after saving a checkpoint."""


class Checkpointer:
    """With no path, it is never due and leaves signals alone."""

    def __init__(self, path: StrPath | None = None, interval: float = 0.0) -> None:
        self.path, self._interval = path, interval
        self.signal_number, self._signalled = 0, 0.0
        self.failure: W2VError | None = None  # of the latest save
        self.restart_clock()

    def restart_clock(self) -> None:
        self._deadline = time.monotonic() + self._interval

    def is_signalled(self) -> bool:
        return bool(self.signal_number)

    def is_due(self) -> bool:
        return bool(self.path and (self.signal_number or time.monotonic() > self._deadline))

    def save(self, model: Model, state: State, bookmark: Bookmark) -> None:
        """The model, with the other copies of its weights.

        A full disk does not end the run: its output may have room, and so may a later checkpoint.
        """
        assert self.path
        model.parts = replace(model.parts, replicas=state.replicas, best=state.best)
        model.checkpoint = bookmark._asdict()
        files.remove_partials(self.path)
        try:
            model.save(self.path, "w2v")
            self.failure = None
        except W2VError as error:
            if not self.failure:
                warn(f"{error}. Training goes on without this checkpoint.")
            self.failure = error

    @contextmanager
    def deferring_signals(self) -> Iterator[None]:
        """Ctrl-C and SIGTERM only make a checkpoint due. A second one stops at once."""

        def note(number: int, _: Any) -> None:
            if self.signal_number and time.monotonic() > self._signalled + _ECHO_SECONDS:
                raise Interrupted(number)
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


@contextmanager
def sole_writer(path: StrPath | None) -> Iterator[None]:
    """Refuse to be a second run that saves to this checkpoint. A killed run's lock dies with it."""
    if not path:
        yield
        return
    import filelock

    marker = files.hidden_beside(path, "lock")
    try:
        lock = filelock.FileLock(marker).acquire(timeout=0)
    except filelock.Timeout:
        raise W2VError(f"another run is saving to {path}; name another --checkpoint") from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows removes it on release
                marker.unlink()


class Checkpoint(Origin):
    """A saved run, to be resumed."""

    def __init__(self, path: StrPath, command: str = "train") -> None:
        self._path, self.model = path, load_model(path)
        if (own := "supervised" if self.model.parts.labelling else "train") != command:
            raise W2VError(f"{path} is from `w2v {own}`, and only that resumes it")
        if (saved := self.model.checkpoint) is None:
            raise W2VError(
                f"{path} is a finished model, not a checkpoint. To train it further, use --init."
            )
        if unknown := saved.keys() - Bookmark._fields:
            raise newer(str(path), f"its checkpoint has {min(unknown)!r}")
        bookmark = Bookmark(**saved)
        self._bookmark = bookmark._replace(totals=Totals(*bookmark.totals))
        self.has_prior = self._bookmark.has_prior
        self.frozen_words = self._bookmark.frozen_words
        if self.frozen_words:
            self.vectors = self.model.input_rows

    def config(self, given: Mapping[str, Any], ranks: int, has_valid: bool) -> Config:
        """The saved settings. Any that the user also gave must agree with them."""
        path, config = self._path, self.model.config
        wanted = replace(config, **given)
        # The fingerprint covers the effect of how the files are read.
        free = (*LAYOUT, "label", *(() if config.deterministic else ("threads",)))
        for name in given:
            if name not in free and getattr(wanted, name) != getattr(config, name):
                raise W2VError(
                    f"{flag(name)} {getattr(wanted, name)} conflicts with {path}, which was "
                    f"started with {getattr(config, name)}. Leave it out, or start afresh from it "
                    "with --init."
                )
        if config.deterministic and ranks != (started_on := self._bookmark.ranks):
            raise W2VError(f"{path} is a deterministic run on {started_on} rank(s), not {ranks}")
        if config.early_stop and not has_valid:
            raise W2VError(f"{path} was started with --early-stop: give its --valid again")
        return wanted

    def encode(self, text: CountedText) -> Corpus:
        """The text in the run's own ids, if it is the text that the run was started on."""
        return self.check(text.encode(Vocabulary(self.model.words, self.model.counts.copy())))

    def check(self, corpus: Corpus) -> Corpus:
        """The corpus, if it is the one that the run was started on."""
        path, model = self._path, self.model
        if corpus.fingerprint != self._bookmark.fingerprint:
            raise W2VError(
                f"the corpus differs from the one that {path} was started on "
                f"({corpus.stats.tokens:,} tokens here, {model.corpus['tokens']:,} there). "
                "To train on other text, use --init."
            )
        log.info(f"Resuming {path} after {len(model.epochs)} of {model.config.epochs} epochs")
        return corpus

    def check_valid(self, valid: Corpus) -> None:
        if self.model.config.early_stop and self._bookmark.valid not in (None, valid.fingerprint):
            raise W2VError("--valid differs from the text that the checkpoint was started with")

    def parts(self) -> Parts:
        return replace(self.model.parts, units=None, replicas=[], best={})

    def has_vectors(self, words: int) -> NDArray[np.bool_]:
        return self.model.is_trained

    def state(self, network: Network) -> State:
        model = self.model
        return State(
            weights=network.adopt(model.weights),
            offset=model.parts.offset,
            epochs=list(model.epochs),
            totals=self._bookmark.totals,
            chunk_size=self._bookmark.chunk_size,
            replicas=model.parts.replicas,
            best=model.parts.best,
            is_finished=self._bookmark.finished,
        )
