"""The mean vectors of many texts, in compiled code. Only a new token takes any time in Python."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from w2v.corpus.counting import TokenCounter, roles_of
from w2v.corpus.idfile import Ids
from w2v.kernels import simd
from w2v.kernels.compiler.jit import int64, kernel, uint64
from w2v.kernels.rows import LINE_BYTES, Rows, add_scaled, clear, new_matrix, row
from w2v.runtime.arrays import Matrix
from w2v.runtime.machine import usable_cores
from w2v.runtime.threads import map_in_order
from w2v.tokens import SEQUENCE_END
from w2v.vectors.search import slices

# For some runs of text between spaces: the mean vector of each, and how many words that is of.
Means = Callable[[list[str]], tuple[Matrix, NDArray[np.intp]]]

_SPACED = roles_of(" \t\v\f\r", "\n")  # those that every tokenizer splits at
_TEXTS_PER_BLOCK, _MAX_TOKENS = 1 << 11, 1 << 19
_AHEAD, _IN_FLOAT32 = 6, 256  # tokens


class Embedder:
    def __init__(self, dim: int, means_of: Means) -> None:
        self._dim, self._means_of = dim, means_of
        self._forget()

    def _forget(self) -> None:
        self._tokens = TokenCounter(usable_cores(), longest=2**31)
        self._sums, self._sizes = new_matrix(0, self._dim), np.zeros(0, np.intp)

    def means(self, texts: list[str]) -> Matrix | None:
        """None for texts that it cannot take."""
        if self._tokens.size > _MAX_TOKENS:
            self._forget()
        blocks = [_lines(texts[some]) for some in slices(len(texts), _TEXTS_PER_BLOCK)]
        if any(SEQUENCE_END.encode() in block for block in blocks):
            return None
        encoded = [ids for batch in self._tokens.encode(blocks, _SPACED) for ids in batch]
        self._learn_new_tokens()
        means = np.empty((len(texts), self._dim), np.float32)

        def fill(job: tuple[Ids, slice]) -> None:
            partial, total = new_matrix(1, self._dim), np.zeros(self._dim)
            _means(job[0], Rows.of(self._sums), self._sizes, Rows.of(partial), total, means[job[1]])

        list(map_in_order(fill, zip(encoded, slices(len(texts), _TEXTS_PER_BLOCK), strict=True)))
        return means

    def _learn_new_tokens(self) -> None:
        known, size = len(self._sizes), self._tokens.size
        if len(self._sums) < max(size, 1):
            earlier, self._sums = self._sums, new_matrix(2 * size + 1, self._dim)
            self._sums[:known] = earlier[:known]
        means, sizes = self._means_of(self._tokens.spell(np.arange(size) >= known))
        np.multiply(means, sizes[:, None].astype(np.float32), out=self._sums[known:size])
        self._sizes = np.append(self._sizes, sizes)


def _lines(texts: list[str]) -> bytes:
    return "\n".join([*(text.replace("\n", " ") for text in texts), ""]).encode(errors="replace")


@kernel
def _means(
    ids: Ids,
    sums: Rows,
    sizes: NDArray[np.intp],
    partial: Rows,
    total: NDArray[np.float64],
    means: Matrix,
) -> None:
    """A long text's sum is carried into float64, so that it loses no precision."""
    line, words = 0, 0
    for place in range(len(ids)):
        token = int64(ids[uint64(place)])
        upcoming = row(sums, int64(ids[uint64(min(place + _AHEAD, len(ids) - 1))]))
        for at in range(0, sums.size, LINE_BYTES):
            simd.preread(upcoming, at)
        if token >= 0:
            add_scaled(partial.address, 1.0, row(sums, token), sums.size)
            words += sizes[uint64(token)]
        if token < 0 or place % _IN_FLOAT32 == 0:
            for column in range(len(total)):
                total[uint64(column)] += simd.read(partial.address, column * simd.FLOAT_BYTES)
            clear(partial.address, partial.size)
        if token < 0:
            scale = 1 / max(words, 1)
            for column in range(len(total)):
                means[line, uint64(column)], total[uint64(column)] = (
                    total[uint64(column)] * scale,
                    0,
                )
            line, words = line + 1, 0
