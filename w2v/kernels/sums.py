"""The sum of some listed rows, and the way back: a change added to each of them.

Up to six rows go through the registers together. A sum is kept twice, in two rows one after the
other, so that the change to the first can be told later. An `upcoming` row is prefetched meanwhile.

`spare` has two rows that pad an odd list: one of zeros to read, and one to write.
"""

from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined
from w2v.kernels.rows import RowList, Rows, vectors
from w2v.kernels.simd import ADDRESS_BYTES, FLOAT_BYTES, Addresses

_SIX, _FOUR, _TWO = (0, 1, 2, 3, 4, 5), (0, 1, 2, 3), (0, 1)


@inlined
def _sum(
    rows: Addresses, scale: float, so_far: int, targets: Addresses, size: int, upcoming: int
) -> None:
    for at in vectors(size):
        simd.prefetch(upcoming, at)
        total = simd.add_up(simd.load(rows, at))
        simd.store(targets, at, simd.fma(simd.splat(scale), total, simd.load(so_far, at)))


@inlined
def sum_rows(rows: RowList, scale: float, target: int, spare: Rows, upcoming: int) -> None:
    """The row at `target`, and the next, = scale * the sum of the rows."""
    (listed, left), zeros, size = rows, spare.address, spare.size
    so_far, both = zeros, (target, target + spare.stride)
    while left > 4:
        _sum(simd.pick_or(listed, _SIX, left, zeros), scale, so_far, both, size, upcoming)
        listed, left, so_far = listed + 6 * ADDRESS_BYTES, left - 6, target
    if left > 2:
        _sum(simd.pick_or(listed, _FOUR, left, zeros), scale, so_far, both, size, upcoming)
    elif left > 0:
        _sum(simd.pick_or(listed, _TWO, left, zeros), scale, so_far, both, size, upcoming)


@inlined
def _spread(
    rows: RowList, shape: Addresses, gains: int, moved: int, spare: Rows, upcoming: int
) -> None:
    some = simd.pick_or(rows.address, shape, rows.length, spare.address + spare.stride)
    shares = simd.splat(simd.read(simd.offset(gains, shape, FLOAT_BYTES), 0))
    for at in vectors(spare.size):
        simd.prefetch(upcoming, at)
        change = simd.subtract(simd.load(moved, at), simd.load(moved + spare.stride, at))
        simd.accumulate_product(some, at, shares, change)


@inlined
def spread_change(rows: RowList, gains: int, moved: int, spare: Rows, upcoming: int) -> None:
    """Each row += its gain * (the row at `moved` - the next). `gains` is an address."""
    while rows.length > 4:
        _spread(rows, _SIX, gains, moved, spare, upcoming)
        rows = RowList(rows.address + 6 * ADDRESS_BYTES, rows.length - 6)
        gains += 6 * FLOAT_BYTES
    if rows.length > 2:
        _spread(rows, _FOUR, gains, moved, spare, upcoming)
    elif rows.length > 0:
        _spread(rows, _TWO, gains, moved, spare, upcoming)
