"""Adaptive input: rarer bands of words have narrower rows (Baevski and Auli, arXiv 1809.10853).

    x = narrow row of the word @ projection of its band

The commonest band keeps plain rows of the full width.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import Config
from w2v.inputs.embedding import Embedding
from w2v.inputs.gathering import Inputs
from w2v.inputs.sides import Frequencies, Task
from w2v.kernels import simd
from w2v.kernels.compiler.jit import float32, inlined, int64, method
from w2v.kernels.rows import (
    Matrix,
    Rows,
    Scratch,
    Weights,
    add_scaled,
    clear,
    copy_scaled,
    dot,
    fill_orthonormal,
    row,
    rows_at,
)
from w2v.kernels.simd import FLOAT_BYTES
from w2v.models.parts import Parts
from w2v.runtime.errors import W2VError

Ranks = NDArray[np.int64]

PAPER_DIV = 4.0  # with cut-offs that the user gives
DECADES = (2_000, 20_000, 200_000, 2_000_000)  # with automatic ones, rows narrow at these ranks
BAND_DIV = 2.0  # and by this much
BAND_PROJECTION_LR_SCALE = 0.01  # a band's words all train its projection, so each does so gently
_WORDS_PER_PULL = (
    10  # a projection's words pull in many directions, and about so many add up to one
)


def given_cutoffs(config: Config, words: int) -> Ranks:
    cutoffs = np.array(config.cutoffs, np.int64)
    if cutoffs[-1] >= words:
        raise W2VError(
            f"the cut-off {cutoffs[-1]:,} is beyond the vocabulary of {words:,} words. "
            "Give lower --cutoffs, or leave them to auto."
        )
    return cutoffs


def narrowed(dim: int, div: float, times: Ranks) -> Ranks:
    """dim / div^times, rounded down as PyTorch does, but at least 1."""
    with np.errstate(over="ignore"):
        return np.maximum(1, dim // div ** times.astype(np.float64)).astype(np.int64)


class Bands(NamedTuple):
    starts: Ranks  # each narrow band's first word
    matrices: NDArray[np.int64]  # the Rows of its words, and of its projection
    gains: NDArray[np.float32]  # its projection's share of a change

    @method
    def compose(self, inputs: Inputs, place: int, count: int) -> None:
        narrow, projection, _ = _parts_of(self, int64(inputs.gathered_words[place]))
        x = row(inputs.gathered, 2 * place)
        clear(x, projection.size)
        for k in range(projection.height):
            add_scaled(x, simd.read(narrow, k * FLOAT_BYTES), row(projection, k), projection.size)
        copy_scaled(row(inputs.gathered, 2 * place + 1), 1.0, x, projection.size)

    @method
    def pass_back(self, inputs: Inputs, place: int) -> None:
        narrow, projection, gain = _parts_of(self, int64(inputs.gathered_words[place]))
        change, size = row(inputs.gathered, 2 * place), projection.size
        add_scaled(change, float32(-1), row(inputs.gathered, 2 * place + 1), size)
        for k in range(projection.height):
            weight = simd.read(narrow, k * FLOAT_BYTES)
            simd.write(narrow, k * FLOAT_BYTES, weight + dot(row(projection, k), change, size))
            add_scaled(row(projection, k), gain * weight, change, size)


@inlined
def _parts_of(bands: Bands, word: int) -> tuple[int, Rows, float]:
    """The word's narrow row, the projection that widens it, and that projection's gain."""
    band = len(bands.starts) - 1
    while word < bands.starts[band]:
        band -= 1
    narrow, projection = rows_at(bands.matrices, band)
    return row(narrow, word - bands.starts[band]), projection, bands.gains[band]


class BandEmbedding(Embedding):
    def __init__(self, task: Task, batch: int, keeps_hot_rows: bool) -> None:
        super().__init__(task, batch, keeps_hot_rows)
        config = task.config
        if config.cutoffs == "auto":
            self.cutoffs, div = np.array([c for c in DECADES if c < task.words], np.int64), BAND_DIV
        else:
            self.cutoffs, div = given_cutoffs(config, task.words), PAPER_DIV
        self.widths = narrowed(config.dim, config.div or div, 1 + np.arange(len(self.cutoffs)))
        self.height = self.plain_words = int(np.append(self.cutoffs, task.words)[0])
        self.names = [(f"band{i + 1}", f"band{i + 1}_projection") for i in range(len(self.cutoffs))]

    def shapes(self) -> dict[str, tuple[int, int]]:
        shapes, sizes = super().shapes(), np.diff(self.cutoffs, append=self.task.words).tolist()
        for (rows, projection), size, width in zip(
            self.names, sizes, self.widths.tolist(), strict=True
        ):
            shapes |= {rows: (size, width), projection: (width, self.task.config.dim)}
        return shapes

    def visits(self, shares: Frequencies) -> dict[str, Frequencies]:
        first, *bands = np.split(shares, self.cutoffs)
        visits = {"input": first}
        for (rows, projection), band, width in zip(self.names, bands, self.widths, strict=True):
            visits |= {rows: band, projection: np.full(width, band.sum())}
        return visits

    def record(self, parts: Parts) -> Parts:
        return replace(parts, bands=self.cutoffs)

    def initialise(self, weights: Weights, generator: np.random.Generator) -> None:
        super().initialise(weights, generator)
        for _, projection in self.names:
            fill_orthonormal(weights[projection], generator)

    def composed(self, weights: Weights) -> Matrix:
        widened = [weights[rows] @ weights[projection] for rows, projection in self.names]
        return np.concatenate([weights["input"], *widened])

    def composer(self, weights: Weights, scratch: Scratch) -> Bands:
        """A projection takes a step for each word of a batch. Their rates add up to at most 1."""
        task, matrices = self.task, [[Rows.of(weights[name]) for name in two] for two in self.names]
        shares = np.add.reduceat(task.shares, self.cutoffs)
        summed_rates = task.config.lr * self.batch * task.contexts * shares / _WORDS_PER_PULL
        gains = (BAND_PROJECTION_LR_SCALE / np.maximum(1, summed_rates)).astype(np.float32)
        return Bands(self.cutoffs, np.array(matrices, np.int64).reshape(-1, 2, 5), gains)
