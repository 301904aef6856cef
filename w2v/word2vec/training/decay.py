"""Weight decay L: over an epoch, every input and output row shrinks by e^(-L x learning rate).

They shrink towards zero, or towards the point that `unigram_prior` gives. The rows of words that
the corpus lacks are spared: nothing would restore what they know.

Shrinking all rows at once would stop every thread. So an epoch makes a few sweeps over the rows,
and each chunk does its own part of one, which any thread or replica can do, and redo, exactly.
Replicas all do every part, between rounds: a merge would add up parts that should multiply.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined, int64, kernel, uint64
from w2v.kernels.rows import Rows, copy_scaled
from w2v.runtime.arrays import Weights
from w2v.word2vec.training.network import Network

Prior = dict[str, NDArray[np.float32]]  # by matrix: each row's first number. The rest are zero.
# By matrix: the first number of the point that each row shrinks towards; NaN if it is spared.
DecayingRows = dict[str, NDArray[np.float32]]

_MAX_IN_A_SWEEP = 0.05  # of a row's length


def unigram_prior(network: Network) -> Prior:
    """The weights that a regularised softmax starts from, and that decay pulls it towards.

    With all its weights at zero a softmax is uniform, which is far worse than the unigram model.
    Our losses have no bias term, so one dimension stands in for it: with a constant c first in
    every input row, and score / c first in each output row, the model is the unigram model.
    """
    if not network.config.weight_decay or network.config.adaptive_input:
        return {}
    scores, matrices = network.loss.unigram_scores(), network.loss.matrices()
    if not scores:
        return {}
    # A side's steps grow with the other side's rows, so neither should be much the larger.
    every = np.concatenate(list(scores.values()))
    weights = np.concatenate([matrices[name].updates for name in scores])
    constant = max(1.0, float(np.average(every**2, weights=weights)) ** 0.25)
    prior = {name: (each / constant).astype(np.float32) for name, each in scores.items()}
    return prior | {"input": np.full(network.shapes["input"][0], constant, np.float32)}


def plan_sweeps(decay: float, learning_rates: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each chunk: its part's start and end, as fractions of the rows, and their factor."""
    parts = np.zeros((len(learning_rates), 3))
    if decay:
        sweeps = min(len(parts), math.ceil(decay * learning_rates.mean() / _MAX_IN_A_SWEEP))
        for chunks in np.array_split(np.arange(len(parts)), sweeps):
            edges = np.linspace(0, 1, len(chunks) + 1)
            parts[chunks, 0], parts[chunks, 1] = edges[:-1], edges[1:]
            parts[chunks, 2] = math.exp(-decay * learning_rates[chunks].sum() / len(parts))
    return parts


class Decaying(NamedTuple):
    """The matrices that decay."""

    matrices: NDArray[np.int64]  # each one's address, stride, height, and first place in `targets`
    targets: NDArray[np.float32]  # for each row, as in DecayingRows

    @classmethod
    def of(cls, rows: DecayingRows, *copies: Weights) -> "Decaying":
        """`rows` may be empty, and then nothing decays."""
        listed, first = [], 0
        for name, targets in rows.items():
            for matrix in (Rows.of(weights[name]) for weights in copies):
                listed.append((matrix.address, matrix.stride, matrix.height, first))
            first += len(targets)
        joined = np.concatenate([np.zeros(0, np.float32), *rows.values()])
        return cls(np.array(listed, np.int64).reshape(-1, 4), joined)

    def split(self, parts: int) -> list["Decaying"]:
        return [self._replace(matrices=some) for some in np.array_split(self.matrices, parts)]


def decaying_rows(network: Network, is_absent: NDArray[np.bool_], prior: Prior) -> DecayingRows:
    """All but the input rows of absent words or of none, and output rows that are never updated."""
    if not network.config.weight_decay:
        return {}
    by_absent = network.embedding.matrices(is_absent.astype(np.float64))
    by_any = network.embedding.matrices(np.ones(len(is_absent)))
    rows = {}
    for name, matrix in network.matrices.items():
        if matrix.decays:
            is_spared = matrix.updates == 0
            if matrix.side == "input":
                is_spared = (by_absent[name].updates > 0) | (by_any[name].updates == 0)
            rows[name] = np.where(is_spared, np.nan, prior.get(name, 0)).astype(np.float32)
    return rows


@inlined
def shrink(decaying: Decaying, parts: NDArray[np.float64], chunk: int) -> None:
    matrices = decaying.matrices
    for matrix in range(len(matrices)):
        stride, height = matrices[matrix, 1], matrices[matrix, 2]
        for index in range(int64(parts[chunk, 0] * height), int64(parts[chunk, 1] * height)):
            target = decaying.targets[uint64(matrices[matrix, 3] + index)]
            if not math.isnan(target):
                address, factor = matrices[matrix, 0] + index * stride, parts[chunk, 2]
                copy_scaled(address, factor, address, stride)
                simd.write(address, 0, simd.read(address, 0) + (1 - factor) * target)


@kernel
def shrink_all(parts: NDArray[np.float64], decaying: Decaying) -> None:
    for chunk in range(len(parts)):
        shrink(decaying, parts, chunk)
