"""A run in progress: its epochs, one after another.

The `Task` says what is learned, words or labels, and the `Team` who trains it.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from w2v.runtime.arrays import Matrix, Weights
from w2v.runtime.machine import usable_cores
from w2v.runtime.progress import Progress, log
from w2v.word2vec.models.parts import Parts
from w2v.word2vec.training import summary
from w2v.word2vec.training.chunks import (
    DIVERGED,
    Totals,
    check_loss,
    chunk_size,
    epoch_chunks,
    epoch_record,
)
from w2v.word2vec.training.decay import DecayingRows, unigram_prior
from w2v.word2vec.training.hogwild import Hogwild
from w2v.word2vec.training.network import Network
from w2v.word2vec.training.schedule import Schedule

_DIVERGED_WITH_DECAY = 1.25  # in the last epoch: decay keeps a ruined model's loss from exploding


@dataclass
class State:
    """A checkpoint holds all of it."""

    weights: Weights
    offset: Matrix | None = None  # what is subtracted on export, after --freeze
    epochs: list[dict[str, float]] = field(default_factory=list)  # as `Model.epochs` gives them
    totals: Totals = field(default_factory=Totals)  # of the unfinished epoch
    chunk_size: int = 0
    replicas: list[Weights] = field(default_factory=list)  # not yet merged
    best: Weights = field(default_factory=dict)  # for --early-stop
    is_finished: bool = False  # whether no epoch is left


class Origin:
    """Where a fresh run's weights come from. A continued or a resumed run's has more to give."""

    frozen_words = 0
    has_prior = True  # not so for earlier vectors, whose first dimension is like any other
    vectors: Matrix  # those that the words start with, if any are frozen
    known_words = 0  # that its tree or clusters cover, if more are being added

    def parts(self) -> Parts:
        """What the run keeps of an earlier model: a tree or clusters, item counts, a first view."""
        return {}

    def has_vectors(self, words: int) -> NDArray[np.bool_]:
        """Whether each word starts with a trained vector."""
        return np.zeros(words, np.bool_)

    def state(self, network: Network) -> State:
        weights = network.new_weights()
        for name, firsts in unigram_prior(network).items():
            weights[name][:, 0] += firsts
        return State(weights)


class Task(ABC):
    """What is to be learned. `WordTask` learns words, and `classify` has one that learns labels."""

    unit: ClassVar[str]  # of its progress
    origin: Origin

    @property
    @abstractmethod
    def network(self) -> Network: ...

    @property
    def decaying_rows(self) -> DecayingRows:
        return {}

    @abstractmethod
    def announce(self, cores: int) -> None:
        """Say what will be trained."""

    @abstractmethod
    def validate(self, state: State, pause: Callable[[], bool]) -> dict[str, float] | None:
        """The scores of any held-out text; None if `pause()` cut the scoring short."""

    @abstractmethod
    def model(self, state: State) -> Any:
        """The `Model` as it stands. It shares the run's weights."""


class Team:
    """Threads that share one set of weights. `runs/replicas.py` has a team that does not."""

    processes = neighbours = 1  # in all, and on this machine
    copies = 1  # of the weights, in each process
    in_rounds = False

    def form(self, network: Network, state: State, decaying: DecayingRows) -> Any:
        """What trains an epoch's chunks, as `Hogwild` does."""
        return Hogwild(network, state.weights, state.chunk_size, decaying, network.config.threads)

    def share(self, value: Any) -> Any:
        """The first process's value."""
        return value


class Pauses:
    """When a run stands still, and what is done then: here, never. `Checkpointer` saves it."""

    def is_due(self) -> bool:
        return False

    def is_signalled(self) -> bool:
        """Whether the run is to stop."""
        return False

    def take(self, trainer: "Trainer", progress: Progress) -> None:
        """Called when one is due, and after each epoch."""


class Trainer:
    def __init__(self, task: Task, team: Team | None = None, pauses: Pauses | None = None) -> None:
        self.task, self._team, self._pauses = task, (team := team or Team()), pauses or Pauses()
        network = self.network = task.network
        config, self.corpus = network.config, network.corpus
        network.check_memory((team.copies + config.early_stop) * team.neighbours)
        state = self.state = task.origin.state(network)
        workers = config.threads * team.processes
        state.chunk_size = state.chunk_size or chunk_size(network, workers, team.in_rounds)
        self.config, self._schedule = config, Schedule(config.epochs)
        if config.early_stop:
            usual = config.default_epochs(self.corpus.tokens)
            self._schedule = Schedule.with_early_stopping(config.epochs, usual)
        state.is_finished |= len(state.epochs) >= self._schedule.epochs(self._valid_losses)

    def announce(self) -> None:
        self.task.announce(min(self.config.threads, usable_cores()) * self._team.processes)

    @cached_property
    def crew(self) -> Any:
        """The team at work. Forming it compiles its loop."""
        crew = self._team.form(self.network, self.state, self.task.decaying_rows)
        self.state.replicas = []  # which it has copied
        return crew

    def train(
        self, progress: Progress | None = None, after_epoch: Callable[[], object] = lambda: None
    ) -> Any:
        """Train the epochs that are left, and return the model."""
        _, state, progress = self.crew, self.state, progress or Progress()
        progress.start("training", self.config.epochs * self.corpus.tokens, self.task.unit)
        while not state.is_finished:
            self._train_epoch(progress)
            if state.best and state.is_finished:
                self._restore_best()
            self._pauses.take(self, progress)
            after_epoch()
        progress.finish()
        return self.model()

    def model(self) -> Any:
        with np.errstate(all="ignore"):
            if not all(np.isfinite(rows.sum(axis=0)).all() for rows in self.state.weights.values()):
                self._check_loss(np.nan)
        return self.task.model(self.state)

    def _train_epoch(self, progress: Progress) -> None:
        state, started, epoch = self.state, time.perf_counter(), len(self.state.epochs)
        span = self._schedule.next_span(self._valid_losses)
        chunks = epoch_chunks(self.network, state.chunk_size, epoch, span)
        while True:
            for totals in self.crew.run(chunks, state.totals, self._pauses.is_due):
                loss, pairs = totals.loss - state.totals.loss, totals.pairs - state.totals.pairs
                self._check_loss(Totals(pairs=pairs, loss=loss).cautious_loss)
                state.totals = totals
                words = epoch * self.corpus.tokens + totals.tokens
                lr = float(chunks.learning_rates[totals.chunks - 1]) / self.network.lr_scale
                progress.update(words, lr=lr, loss=totals.mean_loss)
            if state.totals.chunks >= len(chunks.starts):
                break
            self._pauses.take(self, progress)

        self._check_loss(state.totals.mean_loss)
        is_last = epoch + 1 == self.config.epochs
        if self.config.weight_decay and self.task.origin.has_prior and is_last:
            self._check_loss(state.totals.cautious_loss, _DIVERGED_WITH_DECAY)
        record = epoch_record(self.network, chunks, state.totals)
        record["seconds"] = time.perf_counter() - started
        scores = self._team.share(self.task.validate(state, self._pauses.is_signalled))
        if scores is None:
            self._pauses.take(self, progress)  # stops the run; resumed, it scores this epoch first
        state.epochs.append(record | (scores or {}))
        state.totals = Totals()
        losses = self._valid_losses
        if self._schedule.best_epoch(losses) == epoch:
            state.best = {name: matrix.copy() for name, matrix in state.weights.items()}
        state.is_finished = epoch + 1 >= self._schedule.epochs(losses)
        summary.describe_epoch(epoch + 1, self._schedule.epochs(losses), state.epochs[-1])

    @property
    def _valid_losses(self) -> list[float]:
        return [epoch.get("valid_loss", np.nan) for epoch in self.state.epochs]

    def _restore_best(self) -> None:
        best = self._schedule.best_epoch(self._valid_losses) or 0
        log.info(f"Keeping epoch {best + 1}, whose held-out loss was the lowest of the later ones")
        for name, matrix in self.state.best.items():
            self.state.weights[name][:] = matrix

    def _check_loss(self, loss: float, times_chance: float = DIVERGED) -> None:
        check_loss(self.network, loss, len(self.state.epochs), times_chance)
