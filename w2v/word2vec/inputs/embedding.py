"""The input weights in their plain form: one row a word."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.hot_rows import NO_HOT_ROWS, HotRowPlan, HotRows
from w2v.kernels.rows import LIST_PADDING, Rows, Scratch
from w2v.runtime.arrays import Matrix, Weights
from w2v.runtime.threads import map_in_order
from w2v.word2vec.inputs.gathering import Composed, Inputs, NoComposer, RowComposer
from w2v.word2vec.inputs.pooling import EqualWeights, Pooling, Weighting
from w2v.word2vec.inputs.positions import PositionWeights
from w2v.word2vec.inputs.sides import Frequencies, InputSide, Matrices, MatrixSpec
from w2v.word2vec.models.parts import Parts

# Rows start uniform over this range / sqrt(dim), which scored best. CBOW's mean narrows it again.
_INITIAL_RANGE = {"skipgram": 0.2, "cbow": 1.0}
_ROWS_PER_DRAW = 1 << 12


class Embedding:
    """A subclass composes a word from several rows, or from a narrow one."""

    def __init__(self, side: InputSide, batch: int, keeps_hot_rows: bool) -> None:
        """The loss trains `batch` examples at a time."""
        self.side, self.batch = side, batch
        self.plain_words = side.words
        self._sharers = side.sharers if keeps_hot_rows else 1

    def matrices(self, frequencies: Frequencies) -> Matrices:
        """Its weights, with the updates that one token gives if words have these frequencies."""
        return {"input": MatrixSpec("input", self.side.config.dim, frequencies)}

    def has_trained_rows(self, is_trained: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Whether each word has a row of one of the trained words."""
        return is_trained

    def parts(self) -> Parts:
        """Whatever gives these rows their meaning."""
        return {}

    def initialise(self, weights: Weights, generator: np.random.Generator) -> None:
        """Each block of rows has a generator of its own, so threads can fill them in any order."""
        config = self.side.config
        width = _INITIAL_RANGE[config.arch] / config.dim**0.5
        blocks = [
            weights[name][start : start + _ROWS_PER_DRAW]
            for name in self.matrices(self.side.frequencies)
            for start in range(0, len(weights[name]), _ROWS_PER_DRAW)
        ]

        def fill(job: tuple[Matrix, np.random.Generator]) -> None:
            rows, own = job
            np.multiply(own.random(rows.shape, np.float32) - np.float32(0.5), width, out=rows)

        list(map_in_order(fill, zip(blocks, generator.spawn(len(blocks)), strict=True)))

    def word_vectors(self, weights: Weights) -> Matrix | None:
        """Every word's vector, unless those are just the rows of `input`."""
        return None

    def set_vectors(self, weights: Weights, vectors: Matrix) -> None:
        """Give the first words these vectors."""
        weights["input"][: len(vectors)] = vectors

    def composer(self, weights: Weights, scratch: Scratch) -> RowComposer:
        """One thread's compiled way to compose a word."""
        return NoComposer()

    def weighting(self, weights: Weights, scratch: Scratch) -> Weighting:
        """One thread's compiled way to pool an example's rows."""
        if self.side.config.positions:
            return PositionWeights.allocate(self.side, self.batch, weights, scratch)
        return EqualWeights(NO_HOT_ROWS)

    @cached_property
    def hot_row_plan(self) -> HotRowPlan:
        per_token = self.matrices(self.side.frequencies)["input"].updates
        updates = per_token * self.side.rows * self.batch
        return HotRowPlan.of(updates, self._sharers, leading=self.plain_words > 0)

    @property
    def most_composed(self) -> int:
        """Words in one batch."""
        return min(self.side.words - self.plain_words, self.batch + 2 * self.side.reach)

    def bind(self, weights: Weights, scratch: Scratch, positions: int) -> Inputs:
        """One thread's inputs, for chunks of up to `positions` tokens."""
        side, dim = self.side, self.side.config.dim
        most_composed = self.most_composed
        composed = Composed(
            rows=scratch.rows(2 * most_composed + 2, dim),
            words=np.zeros(most_composed, np.int32),
            occurrences=np.zeros(most_composed, np.int32),
            place_of=np.zeros(side.words if most_composed else 0, np.int32),
        )
        return Inputs(
            table=HotRows.allocate(scratch, Rows.of(weights["input"]), self.hot_row_plan),
            plain_words=self.plain_words,
            composer=self.composer(weights, scratch),
            composed=composed,
            pooling=Pooling.allocate(scratch, dim, self.batch, self.weighting(weights, scratch)),
            addresses=np.zeros(positions + LIST_PADDING, np.int64),
        )
