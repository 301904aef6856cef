"""A run in progress: its epochs, one after another, with held-out scores and checkpoints."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from w2v.corpus.reader import Corpus
from w2v.errors import W2VError
from w2v.kernels.rows import Weights
from w2v.losses.base import Structure
from w2v.progress import Progress, format_bytes, log
from w2v.training.checkpoints import Checkpointer, Stopped
from w2v.training.chunks import chunk_size, epoch_chunks
from w2v.training.heldout import HeldOut
from w2v.training.network import Network
from w2v.training.replicas import ReplicaTeam
from w2v.training.transport import Transport
from w2v.training.worker import LockFreeTeam, Totals
from w2v.vectors.model import Model

_DIVERGED = 5  # times the loss of an untrained model
_PATIENCE = 2  # epochs without a better held-out loss, before --early-stop stops


@dataclass
class State:
    """All that changes during a run, and so all that a checkpoint must hold."""

    weights: Weights
    tables: Structure = field(default_factory=dict)  # saved with the model as they are
    epochs: list[dict[str, float]] = field(default_factory=list)
    totals: Totals = field(default_factory=Totals)  # of the unfinished epoch
    chunk_size: int = 0
    unmerged: Weights = field(default_factory=dict)
    best: Weights = field(default_factory=dict)  # for --early-stop

    @classmethod
    def restore(cls, saved: Model, network: Network) -> "State":
        assert saved.checkpoint
        tables = saved.tables
        return cls(
            network.adopt(saved.weights),
            {name: tables[name] for name in tables if name == "offset"},
            list(saved.epochs),
            Totals(*saved.checkpoint["totals"]),
            saved.checkpoint["chunk_size"],
            {name: tables[name] for name in tables if name.startswith("replica")},
            {name[5:]: tables[name] for name in tables if name.startswith("best/")},
        )


@dataclass
class Run:
    network: Network
    corpus: Corpus
    state: State
    valid: Corpus | None = None  # on rank 0
    checkpointer: Checkpointer = field(default_factory=Checkpointer)
    transport: Transport = field(default_factory=Transport)
    progress: Progress = field(default_factory=Progress)

    def __post_init__(self) -> None:
        network, state, self.threads = self.network, self.state, self.network.config.threads or 1
        workers = self.threads * self.transport.size
        in_rounds = self.transport.size > 1 or (network.config.deterministic and workers > 1)
        state.chunk_size = state.chunk_size or chunk_size(network, self.corpus, workers, in_rounds)
        structure = network.loss.structure
        self._held_out = self.valid and HeldOut(network.config, self.valid, structure)
        parts = network, state.weights, self.corpus, state.chunk_size
        self.team: LockFreeTeam | ReplicaTeam
        if in_rounds:
            self.team = ReplicaTeam(*parts, self.transport, state.unmerged)
            traffic = format_bytes(self.team.bytes_per_round)
            log.info(f"Merging replicas in rounds of {workers} chunks, {traffic} a round")
        else:
            self.team = LockFreeTeam(*parts, self.threads)

    def finish(self, after_epoch: Callable[["Run"], None] | None = None) -> Model:
        """Train the epochs that are left."""
        state, total = self.state, self.network.config.epochs or 0
        self.progress.start("training", total * self.corpus.tokens, "words")
        with self.checkpointer.deferring_signals():
            while not self._is_finished():
                self._train_epoch()
                if state.best and self._is_finished():
                    self._restore_best()
                self._checkpoint()
                if after_epoch:
                    after_epoch(self)
        self.progress.finish()
        return self.model()

    def _train_epoch(self) -> None:
        state, started = self.state, time.perf_counter()
        epoch = len(state.epochs)
        chunks = epoch_chunks(self.network, self.corpus, state.chunk_size, epoch)
        while True:
            for totals in self.team.run(chunks, state.totals, self.checkpointer.is_due):
                loss, pairs = totals.loss - state.totals.loss, totals.pairs - state.totals.pairs
                if not loss <= _DIVERGED * self.network.loss.chance * (pairs + 50):
                    raise self._divergence()
                state.totals, rate = totals, float(chunks.rates[totals.chunks - 1])
                words = epoch * self.corpus.tokens + totals.tokens
                self.progress.update(words, rate=rate, loss=totals.mean_loss)
            if state.totals.chunks >= len(chunks.starts):
                break
            self._checkpoint()

        record = {"loss": state.totals.mean_loss, "tokens": state.totals.tokens}
        record["seconds"] = time.perf_counter() - started
        if not record["loss"] <= _DIVERGED * self.network.loss.chance:
            raise self._divergence()
        if (scores := self.transport.share(self._validate())) is None:
            self._checkpoint()  # stops the run; when resumed, it scores this epoch first
        record |= scores or {}
        state.epochs.append(record)
        state.totals = Totals()
        if self.network.config.early_stop and self._best_epoch() == epoch:
            state.best = {name: matrix.copy() for name, matrix in state.weights.items()}
        log.info(_describe_epoch(epoch + 1, self.network.config.epochs or 0, record))

    def _validate(self) -> dict[str, float] | None:
        """None if a signal cut the scoring short."""
        if not self._held_out:
            return {}
        pause = self.checkpointer.is_signalled
        if not (totals := self._held_out.score(self.state.weights, self.threads, pause=pause)):
            return None
        loss = totals.mean_loss
        if not loss <= 100 * self.network.loss.chance:
            raise self._divergence()
        perplexity = (
            {"valid_perplexity": math.exp(min(loss, 700))}
            if self.network.loss.is_normalised
            else {}
        )
        return {"valid_loss": loss, **perplexity}

    def _best_epoch(self) -> int:
        return int(np.argmin([epoch["valid_loss"] for epoch in self.state.epochs]))

    def _restore_best(self) -> None:
        log.info(f"Keeping epoch {self._best_epoch() + 1}, which had the lowest held-out loss")
        for name, matrix in self.state.best.items():
            self.state.weights[name][:] = matrix

    def _is_finished(self) -> bool:
        config, done = self.network.config, len(self.state.epochs)
        has_stalled = config.early_stop and done > 0 and done > self._best_epoch() + _PATIENCE
        return done >= (config.epochs or 0) or has_stalled

    def _divergence(self) -> W2VError:
        return W2VError(
            f"training diverged in epoch {len(self.state.epochs) + 1}: the loss is far above that "
            f"of an untrained model. Lower --lr (it is {self.network.config.lr:g})."
        )

    def _checkpoint(self) -> None:
        checkpointer, state = self.checkpointer, self.state
        if not checkpointer.path:
            return
        unmerged = self.team.unmerged() if state.totals.chunks else {}
        if self.transport.rank == 0:
            model = self.model()
            model.tables |= unmerged | {f"best/{name}": rows for name, rows in state.best.items()}
            model.checkpoint = {
                "finished": self._is_finished(),
                "fingerprint": self.corpus.fingerprint,
                "valid": self.valid.fingerprint if self.valid else None,
                "chunk_size": state.chunk_size,
                "totals": state.totals,
                "frozen_words": self.network.frozen_words,
                "ranks": self.transport.size,
            }
            checkpointer.save(model)
        if signal_number := max(self.transport.collect(checkpointer.signal_number)):
            self.progress.finish()
            log.info(f"Stopped. To go on, train the same corpus with --resume {checkpointer.path}")
            raise Stopped(signal_number)
        checkpointer.restart_clock()

    def model(self) -> Model:
        """The model as it stands. It shares the run's weights."""
        network, state, tally = self.network, self.state, self.corpus.tally
        with np.errstate(all="ignore"):
            if not all(np.isfinite(rows.sum(axis=0)).all() for rows in state.weights.values()):
                raise self._divergence()
        tables = network.embedding.structure | network.loss.structure | state.tables
        if (composed := network.embedding.composed(state.weights)) is not None:
            tables["composed"] = composed
        words, counts = network.vocabulary.words, network.vocabulary.counts
        corpus: dict[str, Any] = {
            "lines": tally.lines,
            "tokens": tally.tokens,
            "vocabulary": len(words),
        }
        return Model(network.config, words, counts, state.weights, tables, corpus, state.epochs)


def _describe_epoch(number: int, epochs: int, record: dict[str, float]) -> str:
    line = f"Epoch {number}/{epochs}: loss {record['loss']:.4f}"
    if "valid_loss" in record:
        line += f", held-out loss {record['valid_loss']:.4f}"
    if "valid_perplexity" in record:
        line += f" (perplexity {record['valid_perplexity']:,.1f})"
    return f"{line}, {record['seconds']:.2f} s"
