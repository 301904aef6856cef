"""The unit of work: a stretch of the id file, with the rate and the random keys to train it by.

Nothing here depends on a clock or on which thread asks, so any chunk can be redone exactly.
"""

from typing import NamedTuple

import numpy as np

from w2v.corpus.reader import Corpus
from w2v.training.network import Network

_MOST_TOKENS, _FEWEST_TOKENS = 1 << 17, 1 << 10
_CHUNKS_PER_WORKER = 64
CHUNK_WORK = 2e9  # multiply-adds: some tenths of a second
_WINDOWS_MEASURED = 30_000  # for an epoch's mean loss
_FINAL_RATE = 1e-4  # as a share of the first


class Chunk(NamedTuple):
    start: int
    stop: int
    rate: float  # 0 only measures the loss, on whole windows
    subsampling_key: int  # the same for a whole epoch, so that neighbours agree on who is kept
    key: int
    measure_every: int


def chunk_size(network: Network, corpus: Corpus, workers: int, in_rounds: bool) -> int:
    """Many chunks an epoch for each worker, each well under a second of work."""
    count = _CHUNKS_PER_WORKER * (workers if in_rounds else max(4, workers))
    by_count = max(_FEWEST_TOKENS, corpus.ids.length // count)
    return int(min(by_count, _MOST_TOKENS, max(64, CHUNK_WORK / network.cost)))


def epoch_chunks(network: Network, corpus: Corpus, size: int, epoch: int) -> list[Chunk]:
    """The epoch's chunks, in a shuffled order over which the rate falls linearly."""
    config = network.config
    assert config.epochs and config.lr
    generator = np.random.default_rng([config.seed, epoch + 1])
    starts = generator.permutation(np.arange(0, corpus.ids.length, size)).tolist()
    subsampling_key, *keys = generator.integers(2**62, size=len(starts) + 1).tolist()
    done = (epoch + (np.arange(len(starts)) + 0.5) / len(starts)) / config.epochs
    rates = (config.lr * np.maximum(1 - done, _FINAL_RATE)).tolist()
    every = max(16, int(corpus.tokens * network.kept_share) // _WINDOWS_MEASURED)
    every = min(every, 1 + corpus.tokens // 2_000)
    return [
        Chunk(start, start + size, rate, subsampling_key, key, every)
        for start, rate, key in zip(starts, rates, keys, strict=True)
    ]
