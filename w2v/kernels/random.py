"""Random numbers with no state: draw number `counter` of the stream `key`.

What a token draws then depends only on the seed, the epoch and the token's place, whichever
thread trains it.
"""

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined, int64, kernel


@inlined
def random_bits(key: int, counter: int) -> uint64:
    """SplitMix64. Everything is cast: Numba turns uint64 with int64 into a float."""
    bits = uint64(key) + uint64(counter) * uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return bits ^ (bits >> uint64(31))


@inlined
def low_half(bits: uint64) -> int:
    return int64(bits & uint64(0xFFFFFFFF))


@inlined
def below(bits: uint64, limit: int) -> int:
    """A uniform integer in [0, limit), from the high half of `bits`."""
    return int64(((bits >> uint64(32)) * uint64(limit)) >> uint64(32))


@inlined
def draw(alias_table: NDArray[np.uint32], bits: uint64) -> int:
    """Walker's alias method: pick a column, then its own word or the one that fills it up."""
    column = below(bits, len(alias_table))
    threshold, alias = alias_table[uint64(column), 0], alias_table[uint64(column), 1]
    return simd.choose(low_half(bits) < threshold, column, int64(alias))


def build_alias_table(weights: NDArray[np.float64]) -> NDArray[np.uint32]:
    """One (threshold, alias) row a word, for drawing words in proportion to `weights`."""
    heights = weights * (len(weights) / weights.sum())
    table = np.empty((len(weights), 2), np.uint32)
    table[:, 0], table[:, 1] = 0, np.arange(len(weights))
    _level(heights, np.flatnonzero(heights < 1), np.flatnonzero(heights >= 1), table)
    return table


@kernel
def _level(
    heights: NDArray[np.float64],
    short: NDArray[np.intp],
    tall: NDArray[np.intp],
    table: NDArray[np.uint32],
) -> None:
    """Fill each short column from a tall one; a tall one that gets short is filled in its turn."""
    donor = 0
    for index in range(len(short)):
        column = short[index]
        while donor < len(tall):
            table[column, 0], table[column, 1] = heights[column] * 2.0**32, tall[donor]
            heights[tall[donor]] -= 1 - heights[column]
            if heights[tall[donor]] >= 1:
                break
            column = tall[donor]
            donor += 1
