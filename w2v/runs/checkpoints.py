"""Checkpoints: saving a run in progress, and resuming it."""

import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v import files
from w2v.config.declarations import flag
from w2v.config.reading import LAYOUT
from w2v.config.request import Request
from w2v.corpus.reader import Corpus, CountedText
from w2v.corpus.vocabulary import Vocabulary
from w2v.files import StrPath
from w2v.files.container import newer
from w2v.runs.transport import Transport, team_for
from w2v.runtime.arrays import Weights
from w2v.runtime.errors import Interrupted, Stopped, W2VError, warn
from w2v.runtime.progress import Progress, log
from w2v.word2vec.models.parts import Parts, without
from w2v.word2vec.models.words import WordModel
from w2v.word2vec.training.chunks import Totals
from w2v.word2vec.training.network import Network
from w2v.word2vec.training.trainer import Origin, Pauses, State, Task, Trainer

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


class Checkpointer(Pauses):
    """Runs trainers, and saves them. With no path, it is never due and leaves signals alone."""

    def __init__(self, request: Request, transport: Transport) -> None:
        self.path, self._interval = request.checkpoint or request.resume, request.checkpoint_every
        self._transport, self.signal_number, self._signalled = transport, 0, 0.0
        self.failure: W2VError | None = None  # of the latest save
        self._is_last = True
        self._valid: Corpus | None = None
        self.restart_clock()

    def run(
        self,
        task: Task,
        progress: Progress,
        on_epoch: Callable[[Any], object] | None = None,
        is_last: bool = True,
        valid: Corpus | None = None,
    ) -> Any:
        """Train to the end, and return the model. Unless the task `is_last`, another follows.

        A run that is resumed may have to be given the same `valid` text.
        """
        trainer = Trainer(task, team_for(task.network.config, self._transport), self)
        trainer.announce()
        self._is_last, self._valid = is_last, valid
        _ = trainer.crew  # compiles, while Ctrl-C still stops at once
        with self._deferring_signals():
            return trainer.train(progress, lambda: on_epoch and on_epoch(trainer.model()))

    def restart_clock(self) -> None:
        self._deadline = time.monotonic() + self._interval

    def is_signalled(self) -> bool:
        return bool(self.signal_number)

    def is_due(self) -> bool:
        return bool(self.path and (self.signal_number or time.monotonic() > self._deadline))

    def take(self, trainer: Trainer, progress: Progress) -> None:
        if not self.path:
            return
        replicas = trainer.crew.unmerged() if trainer.state.totals.chunks else []
        if self._transport.rank == 0:
            self._save(trainer, replicas)
        if signal_number := max(self._transport.collect(self.signal_number)):
            progress.finish()
            if self.failure:
                raise self.failure
            log.info(f"Stopped. To go on, train the same corpus with --resume {self.path}")
            raise Stopped(signal_number)
        self.restart_clock()

    def _save(self, trainer: Trainer, replicas: list[Weights]) -> None:
        """The model, with the other copies of its weights.

        A full disk does not end the run: its output may have room, and so may a later checkpoint.
        """
        assert self.path
        model, state, origin = trainer.model(), trainer.state, trainer.task.origin
        copies = {f"replica{n}": weights for n, weights in enumerate(replicas)} | {
            "best": state.best
        }
        model.parts |= {f"{copy}/{k}": v for copy in copies for k, v in copies[copy].items()}
        model.checkpoint = Bookmark(
            finished=state.is_finished and self._is_last,
            fingerprint=trainer.corpus.fingerprint,
            valid=self._valid.fingerprint if self._valid else None,
            chunk_size=state.chunk_size,
            totals=state.totals,
            frozen_words=origin.frozen_words,
            ranks=self._transport.size,
            has_prior=origin.has_prior,
        )._asdict()
        files.remove_partials(self.path)
        try:
            model.save(self.path, "w2v")
            self.failure = None
        except W2VError as error:
            if not self.failure:
                warn(f"{error}. Training goes on without this checkpoint.")
            self.failure = error

    @contextmanager
    def _deferring_signals(self) -> Iterator[None]:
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


class Checkpoint(Origin):
    """A saved run, to be resumed."""

    def __init__(self, path: StrPath, command: str = "train") -> None:
        from w2v.word2vec.models.loading import load_model

        self._path, self.model = path, load_model(path)
        if (own := "train" if isinstance(self.model, WordModel) else "supervised") != command:
            raise W2VError(f"{path} is from `w2v {own}`, and only that resumes it")
        # A classifier cannot be the start of another.
        self._instead = "use --init" if own == "train" else "train anew, on all the documents"
        if (saved := self.model.checkpoint) is None:
            raise W2VError(
                f"{path} is a finished model, not a checkpoint. To train it further, "
                f"{self._instead}."
            )
        if unknown := saved.keys() - Bookmark._fields:
            raise newer(str(path), f"its checkpoint has {min(unknown)!r}")
        bookmark = Bookmark(**saved)
        self._bookmark = bookmark._replace(totals=Totals(*bookmark.totals))
        self.has_prior = self._bookmark.has_prior
        self.frozen_words = self._bookmark.frozen_words
        if self.frozen_words:
            self.vectors = self.model.parts.get("composed", self.model.weights["input"])

    def config(self, given: Mapping[str, Any], ranks: int, has_valid: bool) -> Any:
        """The saved settings. Any that the user also gave must agree with them."""
        path, config = self._path, self.model.config
        wanted = replace(config, **given)
        is_deterministic = getattr(config, "deterministic", False)
        # The fingerprint covers the effect of how the files are read.
        free = (*LAYOUT, "label", "missing", *(() if is_deterministic else ("threads",)))
        for name in given:
            if name not in free and getattr(wanted, name) != getattr(config, name):
                raise W2VError(
                    f"{flag(name)} {getattr(wanted, name)} conflicts with {path}, which was "
                    f"started with {getattr(config, name)}. Leave it out, or {self._instead}."
                )
        if is_deterministic and ranks != (started_on := self._bookmark.ranks):
            raise W2VError(f"{path} is a deterministic run on {started_on} rank(s), not {ranks}")
        if not has_valid and config.early_stop:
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
                f"To train on other text, {self._instead}."
            )
        log.info(f"Resuming {path} after {len(model.epochs)} of {model.config.epochs} epochs")
        return corpus

    def check_valid(self, valid: Corpus) -> None:
        if self.model.config.early_stop and self._bookmark.valid not in (None, valid.fingerprint):
            raise W2VError("--valid differs from the text that the checkpoint was started with")

    def parts(self) -> Parts:
        return without(self.model.parts, "units", "replica", "best/")

    def has_vectors(self, words: int) -> NDArray[np.bool_]:
        return ~np.isin(np.arange(words), self.model.parts.get("untrained", ()))

    def state(self, network: Network) -> State:
        model, copies = self.model, defaultdict[str, Weights](dict)
        for copy, _, name in (name.rpartition("/") for name in model.parts if "/" in name):
            copies[copy][name] = model.parts[f"{copy}/{name}"]
        best = copies.pop("best", {})
        return State(
            weights=network.adopt(model.weights),
            offset=model.parts.get("offset"),
            epochs=list(model.epochs),
            totals=self._bookmark.totals,
            chunk_size=self._bookmark.chunk_size,
            replicas=[copies[f"replica{n}"] for n in range(len(copies))],
            best=best,
            is_finished=self._bookmark.finished,
        )
