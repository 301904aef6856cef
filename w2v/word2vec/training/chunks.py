"""The unit of work: a stretch of the id file, with its learning rate and random keys.

Nothing here depends on a clock or on which thread asks, so any chunk can be redone exactly.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from w2v.runtime.errors import DivergedError
from w2v.runtime.machine import usable_cores
from w2v.word2vec.training.decay import plan_sweeps
from w2v.word2vec.training.engine import Chunks
from w2v.word2vec.training.network import Network

_MAX_TOKENS, _MIN_TOKENS = 1 << 17, 1 << 10
_MIN_CHUNKS, _CHUNKS_PER_WORKER = 256, 16
_MIN_IN_A_ROUND = 1 << 8
_MIN_ROUNDS, _ROUNDS_PER_REPLICA, _MAX_ROUNDS = 64, 32, 256  # more replicas drift further apart
CHUNK_WORK = 2e9  # multiply-adds: some tenths of a second
_WINDOWS_MEASURED = 30_000  # for an epoch's mean loss
_FINAL_LR = 1e-4  # at least, as a fraction of the initial learning rate
_FEW_PAIRS = 50
DIVERGED = 5  # times the loss of an untrained model


class Totals(NamedTuple):
    chunks: int = 0
    tokens: int = 0  # read, before subsampling
    pairs: int = 0  # whose loss was measured
    loss: float = 0.0

    def through(self, chunks: Chunks, stop: int) -> "Totals":
        """With the chunks before `stop` added, one by one, so that a pause changes no rounding."""
        new = slice(self.chunks, stop)
        tokens, pairs = int(chunks.tokens[new].sum()), int(chunks.pairs[new].sum())
        loss = float(np.cumsum(np.append(self.loss, chunks.losses[new]))[-1])
        return Totals(stop, self.tokens + tokens, self.pairs + pairs, loss)

    @property
    def mean_loss(self) -> float:
        return self.loss / max(1, self.pairs)

    @property
    def cautious_loss(self) -> float:
        """The mean, but lower if the pairs are too few to judge a run by."""
        return self.loss / (self.pairs + _FEW_PAIRS)


def new_chunks(
    starts: ArrayLike,
    size: int,
    learning_rates: ArrayLike,
    keys: ArrayLike,
    epoch_key: int,
    every: int,
    decay: float = 0.0,
) -> Chunks:
    starts, keys = np.array(starts, np.int64), np.array(keys, np.int64)
    results = np.full_like(starts, -1), np.zeros_like(starts), np.zeros(len(starts))
    each_lr = np.full(len(starts), learning_rates, np.float64)
    sweeps = plan_sweeps(decay, each_lr)
    return Chunks(starts, size, each_lr, sweeps, keys, epoch_key, every, *results)


def chunk_size(network: Network, workers: int, in_rounds: bool) -> int:
    """Many chunks an epoch for each worker, each well under a second of work."""
    rounds = int(np.clip(_ROUNDS_PER_REPLICA * workers, _MIN_ROUNDS, _MAX_ROUNDS))
    count = workers * rounds if in_rounds else max(_MIN_CHUNKS, _CHUNKS_PER_WORKER * workers)
    by_count = max(
        _MIN_IN_A_ROUND if in_rounds else _MIN_TOKENS, network.corpus.ids.length // count
    )
    crowding = 1 if in_rounds else max(1, workers // usable_cores())  # threads that share a core
    return int(min(by_count, _MAX_TOKENS, max(64, CHUNK_WORK / crowding / network.cost)))


def epoch_chunks(network: Network, size: int, epoch: int, span: tuple[float, float]) -> Chunks:
    """The epoch's chunks, in a shuffled order over which the schedule goes through `span`."""
    config, corpus = network.config, network.corpus
    generator = np.random.default_rng([config.seed, epoch + 1])
    starts = generator.permutation(np.arange(0, corpus.ids.length, size))
    epoch_key, *keys = generator.integers(2**62, size=len(starts) + 1).tolist()
    done = np.interp(np.arange(len(starts)) + 0.5, (0, len(starts)), span)
    learning_rates = config.lr * np.maximum(1 - done * (1 - config.min_lr / config.lr), _FINAL_LR)
    learning_rates *= network.lr_scale
    every = max(16, int(corpus.tokens * network.kept_fraction) // _WINDOWS_MEASURED)
    every = min(every, 1 + corpus.tokens // 2_000)
    return new_chunks(starts, size, learning_rates, keys, epoch_key, every, config.weight_decay)


def epoch_record(network: Network, chunks: Chunks, totals: Totals) -> dict[str, float]:
    one_in = chunks.measure_every if network.loss.is_sampled else 1
    return {"loss": totals.mean_loss, "tokens": totals.tokens, "pairs": totals.pairs * one_in}


def check_loss(network: Network, loss: float, epoch: int, times_chance: float = DIVERGED) -> None:
    if not loss <= times_chance * network.loss.chance:  # NaN fails too
        raise DivergedError(
            f"training diverged in epoch {epoch + 1}: the loss is above that of an untrained "
            f"model. Lower --lr, the learning rate (it is {network.config.lr:g})."
        )
