"""Adaptive input: rarer bands of words have narrower rows (Baevski and Auli, arXiv 1809.10853).

    x = narrow row of the word @ projection of its band

The commonest band keeps plain rows of the full width.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import Config
from w2v.kernels import simd
from w2v.kernels.compiler.jit import float32, inlined, int64, method
from w2v.kernels.hot_rows import HotRows
from w2v.kernels.rows import (
    Rows,
    Scratch,
    add_scaled,
    clear,
    copy_scaled,
    dot,
    fill_orthonormal,
    pack_pairs,
    pair_at,
    row,
)
from w2v.kernels.simd import FLOAT_BYTES
from w2v.runtime.arrays import Matrix, Weights
from w2v.runtime.errors import W2VError
from w2v.word2vec.inputs.embedding import Embedding
from w2v.word2vec.inputs.gathering import Composed
from w2v.word2vec.inputs.sides import Frequencies, InputSide, Matrices, MatrixSpec
from w2v.word2vec.models.layouts import Ranks
from w2v.word2vec.models.parts import Parts

PAPER_DIV = 4.0  # with cut-offs that the user gives, each band is so many times narrower
DECADES = (2_000, 20_000, 200_000, 2_000_000)  # with automatic ones, rows narrow at these ranks
BAND_DIV = 2.0  # and by this much
# Of the learning rate: a band's words all train its projection, so each does so gently.
BAND_PROJECTION_LR_SCALE = 0.01
# A projection's words pull it in many directions, and about so many add up to one whole step.
_WORDS_PER_STEP = 10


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
    """A `RowComposer`."""

    starts: Ranks  # each narrow band's first word
    matrices: NDArray[np.int64]  # the pair of its words' rows and its projection
    gains: NDArray[np.float32]  # the fraction of a change that its projection takes

    @method
    def compose(self, table: HotRows, composed: Composed, count: int) -> None:
        for place in range(count):
            narrow, projection, _ = _band_of(self, int64(composed.words[place]))
            x, size = row(composed.rows, 2 * place), projection.size
            clear(x, size)
            for k in range(projection.height):
                add_scaled(x, simd.read(narrow, k * FLOAT_BYTES), row(projection, k), size)
            copy_scaled(row(composed.rows, 2 * place + 1), 1.0, x, size)

    @method
    def pass_back(self, table: HotRows, composed: Composed, count: int) -> None:
        for place in range(count):
            narrow, projection, gain = _band_of(self, int64(composed.words[place]))
            change, size = row(composed.rows, 2 * place), projection.size
            add_scaled(change, float32(-1), row(composed.rows, 2 * place + 1), size)
            for k in range(projection.height):
                weight = simd.read(narrow, k * FLOAT_BYTES)
                simd.write(narrow, k * FLOAT_BYTES, weight + dot(row(projection, k), change, size))
                add_scaled(row(projection, k), gain * weight, change, size)


@inlined
def _band_of(bands: Bands, word: int) -> tuple[int, Rows, float]:
    """The word's narrow row, the projection that widens it, and that projection's gain."""
    band = len(bands.starts) - 1
    while word < bands.starts[band]:
        band -= 1
    narrow, projection = pair_at(bands.matrices, band)
    return row(narrow, word - bands.starts[band]), projection, bands.gains[band]


class BandEmbedding(Embedding):
    def __init__(self, side: InputSide, batch: int, keeps_hot_rows: bool) -> None:
        super().__init__(side, batch, keeps_hot_rows)
        config = side.config
        if config.cutoffs == "auto":
            self.cutoffs = np.array([rank for rank in DECADES if rank < side.words], np.int64)
            div = config.div or BAND_DIV
        else:
            self.cutoffs = given_cutoffs(config, side.words)
            div = config.div or PAPER_DIV
        self.widths = narrowed(config.dim, div, 1 + np.arange(len(self.cutoffs))).tolist()
        self.plain_words = int(self.cutoffs[0]) if len(self.cutoffs) else side.words
        self.names = [(f"band{i + 1}", f"band{i + 1}_projection") for i in range(len(self.cutoffs))]

    def matrices(self, frequencies: Frequencies) -> Matrices:
        plain, *bands = np.split(frequencies, self.cutoffs)
        matrices = super().matrices(plain)
        for (rows, projection), band, width in zip(self.names, bands, self.widths, strict=True):
            matrices[rows] = MatrixSpec("input", width, band)
            updates = np.full(width, band.sum())
            matrices[projection] = MatrixSpec("input", self.side.config.dim, updates, decays=False)
        return matrices

    def parts(self) -> Parts:
        return {"bands": self.cutoffs}

    def initialise(self, weights: Weights, generator: np.random.Generator) -> None:
        super().initialise(weights, generator)
        for _, projection in self.names:
            fill_orthonormal(weights[projection], generator)

    def word_vectors(self, weights: Weights) -> Matrix:
        widened = [weights[rows] @ weights[projection] for rows, projection in self.names]
        return np.concatenate([weights["input"], *widened])

    def composer(self, weights: Weights, scratch: Scratch) -> Bands:
        """A projection takes a step for each word of a batch. Their sum is held to one step."""
        side = self.side
        frequencies = np.add.reduceat(side.frequencies, self.cutoffs)
        steps = side.config.lr * self.batch * side.rows * frequencies / _WORDS_PER_STEP
        gains = (BAND_PROJECTION_LR_SCALE / np.maximum(1, steps)).astype(np.float32)
        pairs = [(weights[rows], weights[projection]) for rows, projection in self.names]
        return Bands(self.cutoffs, pack_pairs(pairs), gains)
