"""A run in progress: its epochs, one after another, with held-out scores and checkpoints."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from w2v.config.catalogue import LOSSES
from w2v.runs.checkpoints import Bookmark, Checkpointer, Stopped
from w2v.runs.replicas import Replicas
from w2v.runs.starts import Start
from w2v.runs.transport import Transport
from w2v.runtime.machine import usable_cores
from w2v.runtime.progress import Progress, format_bytes, log
from w2v.word2vec.models.model import Model
from w2v.word2vec.training import summary
from w2v.word2vec.training.chunks import (
    DIVERGED,
    Totals,
    check_loss,
    chunk_size,
    epoch_chunks,
    epoch_record,
)
from w2v.word2vec.training.coverage import trained_words
from w2v.word2vec.training.decay import decaying_rows
from w2v.word2vec.training.heldout import HeldOut, perplexity_of
from w2v.word2vec.training.hogwild import Hogwild
from w2v.word2vec.training.network import Network
from w2v.word2vec.training.prior import unigram_prior
from w2v.word2vec.training.schedule import Schedule

_DIVERGED_HELD_OUT = 100  # times the loss of an untrained model
_DIVERGED_WITH_DECAY = 1.25  # in the last epoch: decay keeps a ruined model's loss from exploding


class Trainer:
    unit = "words"  # of its progress

    def __init__(
        self,
        start: Start,
        checkpointer: Checkpointer | None = None,
        transport: Transport | None = None,
    ) -> None:
        config = self.config = start.config
        self._origin, self._parts = start.origin, start.parts
        self.corpus, self._checkpointer = start.corpus, checkpointer or Checkpointer()
        transport = self._transport = transport or Transport()
        network = self.network = self._network(start)
        self._workers = config.threads * transport.size
        self._in_rounds = transport.size > 1 or (config.deterministic and self._workers > 1)
        replicas = (config.threads if config.deterministic else 1) * self._in_rounds
        network.check_memory((1 + replicas + config.early_stop) * transport.neighbours)

        self._prepare(start)

        state = self.state = start.origin.state(network)
        state.chunk_size = state.chunk_size or chunk_size(
            network, self.corpus, self._workers, self._in_rounds
        )
        self._schedule = Schedule(config.epochs)
        if config.early_stop:
            usual = config.default_epochs(self.corpus.tokens)
            self._schedule = Schedule.with_early_stopping(config.epochs, usual)

    def _network(self, start: Start) -> Network:
        words = start.origin.frozen_words, start.origin.known_words
        return Network(self.config, self.corpus, start.parts, *words)

    def _prepare(self, start: Start) -> None:
        """Find the words that stay untrained, the rows that decay, and the held-out pairs."""
        network, is_in_corpus = self.network, trained_words(self.corpus, self.config.direction)
        had_vector = start.origin.has_vectors(len(is_in_corpus))
        has_vector = had_vector | network.embedding.has_trained_rows(is_in_corpus)
        self._untrained = np.flatnonzero(~has_vector).astype(np.int32)
        prior = unigram_prior(network) if start.origin.has_prior else {}
        self._decaying = decaying_rows(network, has_vector & ~is_in_corpus, prior)
        self._held_out = start.valid and HeldOut(self.config, start.valid, network.layout)

    @property
    def is_last(self) -> bool:
        """Whether the run ends when this trainer does."""
        return True

    def announce(self) -> None:
        cores = min(self.config.threads, usable_cores()) * self._transport.size
        summary.describe_plan(self.network, self.corpus, cores)

    @cached_property
    def team(self) -> Hogwild | Replicas:
        """The threads that train. Forming it compiles their loop."""
        parts = self.network, self.state.weights, self.corpus, self.state.chunk_size, self._decaying
        if not self._in_rounds:
            return Hogwild(*parts, self.config.threads)
        team = Replicas(*parts, self._transport, self.state.replicas)
        traffic = format_bytes(team.bytes_per_round)
        log.info(f"Merging replicas in rounds of {self._workers} chunks, {traffic} a round")
        return team

    def train(
        self, progress: Progress | None = None, after_epoch: Callable[[], object] = lambda: None
    ) -> Model:
        """Train the epochs that are left."""
        team, progress = self.team, progress or Progress()
        progress.start("training", self.config.epochs * self.corpus.tokens, self.unit)
        with self._checkpointer.deferring_signals():
            while not self.is_finished():
                self._train_epoch(team, progress)
                if self.state.best and self.is_finished():
                    self._restore_best()
                self._checkpoint(progress)
                after_epoch()
        progress.finish()
        return self.model()

    def _train_epoch(self, team: Hogwild | Replicas, progress: Progress) -> None:
        state, started, epoch = self.state, time.perf_counter(), len(self.state.epochs)
        span = self._schedule.next_span(self._valid_losses)
        chunks = epoch_chunks(self.network, self.corpus, state.chunk_size, epoch, span)
        while True:
            for totals in team.run(chunks, state.totals, self._checkpointer.is_due):
                loss, pairs = totals.loss - state.totals.loss, totals.pairs - state.totals.pairs
                self._check_loss(Totals(pairs=pairs, loss=loss).cautious_loss)
                state.totals = totals
                words = epoch * self.corpus.tokens + totals.tokens
                lr = float(chunks.learning_rates[totals.chunks - 1]) / self.network.lr_scale
                progress.update(words, lr=lr, loss=totals.mean_loss)
            if state.totals.chunks >= len(chunks.starts):
                break
            self._checkpoint(progress)

        self._check_loss(state.totals.mean_loss)
        if self.config.weight_decay and self._origin.has_prior and epoch + 1 == self.config.epochs:
            self._check_loss(state.totals.cautious_loss, _DIVERGED_WITH_DECAY)
        record = epoch_record(self.network, chunks, state.totals)
        record["seconds"] = time.perf_counter() - started
        if (scores := self._transport.share(self._validate())) is None:
            self._checkpoint(progress)  # stops the run; when resumed, it scores this epoch first
        state.epochs.append(record | (scores or {}))
        state.totals = Totals()
        losses = self._valid_losses
        if self._schedule.best_epoch(losses) == epoch:
            state.best = {name: matrix.copy() for name, matrix in state.weights.items()}
        summary.describe_epoch(epoch + 1, self._schedule.epochs(losses), state.epochs[-1])

    def _validate(self) -> dict[str, float] | None:
        """None if a signal cut the scoring short."""
        if not self._held_out:
            return {}
        pause = self._checkpointer.is_signalled
        totals = self._held_out.score(self.state.weights, self.config.threads, pause=pause)
        if not totals:
            return None
        self._check_loss(loss := totals.mean_loss, _DIVERGED_HELD_OUT)
        if LOSSES[self.config.loss].is_normalised:
            return {"valid_loss": loss, "valid_perplexity": perplexity_of(loss)}
        return {"valid_loss": loss}

    @property
    def _valid_losses(self) -> list[float]:
        return [epoch.get("valid_loss", np.nan) for epoch in self.state.epochs]

    def _restore_best(self) -> None:
        best = self._schedule.best_epoch(self._valid_losses) or 0
        log.info(f"Keeping epoch {best + 1}, whose held-out loss was the lowest of the later ones")
        for name, matrix in self.state.best.items():
            self.state.weights[name][:] = matrix

    def is_finished(self) -> bool:
        epochs = self._schedule.epochs(self._valid_losses)
        return self.state.is_finished or len(self.state.epochs) >= epochs

    def _check_loss(self, loss: float, times_chance: float = DIVERGED) -> None:
        check_loss(self.network, loss, len(self.state.epochs), times_chance)

    def _check_weights(self) -> None:
        with np.errstate(all="ignore"):
            if not all(np.isfinite(rows.sum(axis=0)).all() for rows in self.state.weights.values()):
                self._check_loss(np.nan)

    def _checkpoint(self, progress: Progress) -> None:
        checkpointer, state = self._checkpointer, self.state
        if not checkpointer.path:
            return
        state.replicas = self.team.unmerged() if state.totals.chunks else []
        if self._transport.rank == 0:
            bookmark = Bookmark(
                finished=self.is_finished() and self.is_last,
                fingerprint=self.corpus.fingerprint,
                valid=self._held_out.corpus.fingerprint if self._held_out else None,
                chunk_size=state.chunk_size,
                totals=state.totals,
                frozen_words=self.network.frozen_words,
                ranks=self._transport.size,
                has_prior=self._origin.has_prior,
            )
            checkpointer.save(self.model(), state, bookmark)
        state.replicas = []
        if signal_number := max(self._transport.collect(checkpointer.signal_number)):
            progress.finish()
            if checkpointer.failure:
                raise checkpointer.failure
            log.info(f"Stopped. To go on, train the same corpus with --resume {checkpointer.path}")
            raise Stopped(signal_number)
        checkpointer.restart_clock()

    def model(self) -> Model:
        """The model as it stands. It shares the run's weights."""
        network, state, stats = self.network, self.state, self.corpus.stats
        self._check_weights()
        composed = network.embedding.word_vectors(state.weights)
        if composed is not None and network.frozen_words:  # free of rounding
            composed[network.frozen] = self._origin.vectors[network.frozen]
        parts = replace(
            network.loss.record(network.embedding.record(self._parts)),
            composed=composed,
            offset=state.offset,
            untrained=self._untrained if len(self._untrained) else None,
        )
        words, counts = network.vocabulary.words, network.vocabulary.counts
        sizes = {"lines": stats.lines, "tokens": stats.tokens, "vocabulary": len(words)}
        return Model(self.config, words, counts, state.weights, parts, sizes, state.epochs)
