"""The sum of some listed rows, and the way back: a change added to each of them.

Up to six rows go through the registers together. A sum is kept twice, in two rows one after the
other, so that the change to the first can be told later.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined, routine, uint64
from w2v.kernels.rows import Rows, Scratch, address_of, vectors
from w2v.kernels.simd import ADDRESS_BYTES, FLOAT_BYTES, Addresses

_SIX, _FOUR, _TWO = (0, 1, 2, 3, 4, 5), (0, 1, 2, 3), (0, 1)


class Summing(NamedTuple):
    listed: NDArray[np.int64]  # the rows' addresses, which the caller fills in; then padding
    spare: Rows  # to pad an odd list: a row of zeros to read, and one to write

    @classmethod
    def allocate(cls, scratch: Scratch, width: int, most: int) -> "Summing":
        return cls(np.zeros(most + len(_SIX), np.int64), scratch.rows(2, width))


@inlined
def _sum(targets: Addresses, so_far: int, rows: Addresses, scale: float, size: int) -> None:
    for at in vectors(size):
        total = simd.add_up(simd.load(rows, at))
        simd.store(targets, at, simd.fma(simd.splat(scale), total, simd.load(so_far, at)))


@routine
def sum_rows(summing: Summing, count: int, scale: float, target: int) -> None:
    """The row at `target`, and the next, = scale * the sum of the first `count` listed."""
    zeros, stride, size = summing.spare.address, summing.spare.stride, summing.spare.size
    summing.listed[uint64(count)] = zeros
    both = target, target + stride
    for start in range(0, count, 6):
        listed = address_of(summing.listed) + start * ADDRESS_BYTES
        so_far = target if start else zeros
        if count - start > 4:
            _sum(both, so_far, simd.pick(listed, _SIX), scale, size)
        elif count - start > 2:
            _sum(both, so_far, simd.pick(listed, _FOUR), scale, size)
        else:
            _sum(both, so_far, simd.pick(listed, _TWO), scale, size)


@inlined
def _spread(listed: int, gains: int, shape: Addresses, moved: tuple[int, int], size: int) -> None:
    rows = simd.pick(listed, shape)
    shares = simd.splat(simd.read(simd.offset(gains, shape, FLOAT_BYTES), 0))
    for at in vectors(size):
        change = simd.subtract(simd.load(moved[0], at), simd.load(moved[1], at))
        simd.accumulate_product(rows, at, shares, change)


@routine
def spread_change(summing: Summing, count: int, gains: int, moved: int) -> None:
    """Each listed row += its gain * (the row at `moved` - the next). `gains` is an address."""
    zeros, stride, size = summing.spare.address, summing.spare.stride, summing.spare.size
    summing.listed[uint64(count)] = zeros + stride
    both = moved, moved + stride
    for start in range(0, count, 6):
        listed = address_of(summing.listed) + start * ADDRESS_BYTES
        own = gains + start * FLOAT_BYTES
        if count - start > 4:
            _spread(listed, own, _SIX, both, size)
        elif count - start > 2:
            _spread(listed, own, _FOUR, both, size)
        else:
            _spread(listed, own, _TWO, both, size)
