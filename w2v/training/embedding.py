"""The input weights: how each word's vector is made of trainable rows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.inputs import Inputs, compose_bags
from w2v.kernels.rows import Matrix, Rows, Scratch, Weights, fill_orthonormal, new_matrix
from w2v.losses.base import Shares, Structure, Task
from w2v.losses.cutoffs import DECADES, PAPER_DIV, given_cutoffs, narrowed
from w2v.subwords import hash_pieces

BAND_DIV = 2.0  # adaptive input's default with automatic cut-offs
PROJECTION_RATE = 0.01  # a band's words all train its projection, so each does so gently
_STARTING_SPREAD = {"skipgram": 0.2, "cbow": 1.0}  # by measured analogies; CBOW averages it down
_ROWS_PER_DRAW = 1 << 12


class Embedding:
    """One row a word. Subclasses compose a word from several rows, or from a narrow one."""

    def __init__(self, task: Task, frozen_words: int = 0) -> None:
        self.task, self.words = task, len(task.counts)
        self.structure: Structure = {}
        self.height = self.plain_words = self.words
        self.bag_starts, self.bag_rows = np.zeros(0, np.int64), np.zeros(0, np.int32)
        self.frozen_rows, self.gains = np.zeros(0, np.int32), np.zeros(0, np.float32)
        if frozen_words:
            self._use_bags(np.arange(self.words + 1), np.arange(self.words), frozen_words)

    def _use_bags(
        self, starts: NDArray[np.int64], rows: NDArray[np.int64], frozen_words: int
    ) -> None:
        self.plain_words, self.bag_starts, self.bag_rows = 0, starts, rows.astype(np.int32)
        self.frozen_rows = self.bag_rows[: starts[frozen_words]]

    def shapes(self) -> dict[str, tuple[int, int]]:
        return {"input": (self.height, self.task.config.dim)}

    def visits(self) -> dict[str, Shares]:
        """The expected updates of each row, for one token."""
        return {"input": self.task.shares}

    def initialise(self, weights: Weights, generator: np.random.Generator) -> None:
        config = self.task.config
        spread = _STARTING_SPREAD[config.arch] / config.dim**0.5
        for name in self.shapes():
            for start in range(0, len(weights[name]), _ROWS_PER_DRAW):
                rows = weights[name][start : start + _ROWS_PER_DRAW]
                rows[:] = (generator.random(rows.shape, np.float32) - 0.5) * spread

    def composed(self, weights: Weights) -> Matrix | None:
        """Every word's vector, unless those are just the rows of `input`."""
        return None

    def _bands(self, weights: Weights) -> NDArray[np.int64]:
        return np.zeros((0, 5), np.int64)

    def _gains(self, batch: int) -> NDArray[np.float32]:
        gains = self._damping(self.visits()["input"], batch)
        gains[self.frozen_rows] = 0
        return gains

    def _damping(self, shares: Shares, batch: int) -> NDArray[np.float32]:
        """A row gathered many times in one batch sums steps that never saw each other.

        Scaled by this, their rates add up to at most 1, so they do not overshoot.
        """
        summed_rates = (self.task.config.lr or 0) * batch * self.task.contexts * shares
        return (1 / np.maximum(1, summed_rates)).astype(np.float32)

    def bind(self, weights: Weights, scratch: Scratch, batch: int, positions: int) -> Inputs:
        """One thread's inputs, for chunks of up to `positions` tokens."""
        config, live = self.task.config, batch + 2 * self.task.reach
        gathers = self.plain_words < self.words
        if gathers and not len(self.gains):
            self.gains = self._gains(batch)  # once, for all threads
        return Inputs(
            table=Rows.of(weights["input"]),
            cbow=config.arch == "cbow",
            plain_words=self.plain_words,
            bag_starts=self.bag_starts,
            bag_rows=self.bag_rows,
            gains=self.gains,
            bands=self._bands(weights),
            addresses=np.zeros(positions, np.int64),
            live=np.zeros(2, np.int64),
            ring=scratch.rows(2 << live.bit_length() if gathers else 2, config.dim),
            means=scratch.rows(2 * batch, config.dim),
        )


class SubwordEmbedding(Embedding):
    """A word is the mean of its own row and its pieces'. A bucket that no word uses has no row."""

    def __init__(self, task: Task, words: Sequence[str], frozen_words: int) -> None:
        super().__init__(task)
        assert task.config.subwords
        pieces = hash_pieces(words, task.config.subwords, task.config.buckets)
        used, piece_rows = np.unique(pieces.buckets, return_inverse=True)
        self.structure, self.height = {"buckets": used}, self.words + len(used)
        rows = np.insert(self.words + piece_rows, pieces.starts[:-1], np.arange(self.words))
        self._use_bags(pieces.starts + np.arange(self.words + 1), rows, frozen_words)

    def visits(self) -> dict[str, Shares]:
        shares = np.repeat(self.task.shares, np.diff(self.bag_starts))
        return {"input": np.bincount(self.bag_rows, shares).astype(np.float64)}

    def composed(self, weights: Weights) -> Matrix:
        means = new_matrix(self.words, self.task.config.dim)
        compose_bags(Rows.of(weights["input"]), self.bag_starts, self.bag_rows, Rows.of(means))
        return means


class AdaptiveEmbedding(Embedding):
    """Rarer bands have narrower rows, projected up (Baevski and Auli, arXiv 1809.10853)."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        config = task.config
        if config.cutoffs == "auto":
            cutoffs, div = (np.array([c for c in DECADES if c < self.words], np.int64), BAND_DIV)
        else:
            cutoffs, div = given_cutoffs(config, self.words), PAPER_DIV
        self.starts = np.append(cutoffs, self.words)
        self.widths = narrowed(config.dim, config.div or div, np.arange(1, len(self.starts)))
        self.height = self.plain_words = int(self.starts[0])
        self.structure = {"bands": cutoffs}
        self.names = [(f"band{i + 1}", f"band{i + 1}_projection") for i in range(len(cutoffs))]

    def shapes(self) -> dict[str, tuple[int, int]]:
        shapes, sizes = super().shapes(), np.diff(self.starts).tolist()
        for (rows, projection), size, width in zip(
            self.names, sizes, self.widths.tolist(), strict=True
        ):
            shapes |= {rows: (size, width), projection: (width, self.task.config.dim)}
        return shapes

    def visits(self) -> dict[str, Shares]:
        first, *bands = np.split(self.task.shares, self.starts[:-1])
        visits = {"input": first}
        for (rows, projection), shares, width in zip(self.names, bands, self.widths, strict=True):
            visits |= {rows: shares, projection: np.full(width, shares.sum())}
        return visits

    def initialise(self, weights: Weights, generator: np.random.Generator) -> None:
        super().initialise(weights, generator)
        for _, projection in self.names:
            fill_orthonormal(weights[projection], generator)

    def composed(self, weights: Weights) -> Matrix:
        widened = [weights[rows] @ weights[projection] for rows, projection in self.names]
        return np.concatenate([weights["input"], *widened])

    def _gains(self, batch: int) -> NDArray[np.float32]:
        """Each word's, and then each projection's."""
        band_shares = np.add.reduceat(self.task.shares, self.starts[:-1])
        projections = PROJECTION_RATE * self._damping(band_shares / 10, batch)
        return np.append(self._damping(self.task.shares, batch), projections)

    def _bands(self, weights: Weights) -> NDArray[np.int64]:
        bands = np.zeros((len(self.names), 5), np.int64)
        for band, names in enumerate(self.names):
            rows, projection = (Rows.of(weights[name]) for name in names)
            bands[band] = (
                self.starts[band],
                rows.address,
                rows.stride,
                rows.width,
                projection.address,
            )
        return bands


def create_embedding(task: Task, words: Sequence[str], frozen_words: int = 0) -> Embedding:
    if task.config.subwords:
        return SubwordEmbedding(task, words, frozen_words)
    return AdaptiveEmbedding(task) if task.config.adaptive_input else Embedding(task, frozen_words)
