"""The sum of some listed rows, and the way back: a change added to each of them.

Up to ten rows go through the registers together. A sum is kept twice, in two rows one after the
other, so that the change to the first can be told later. An `upcoming` row is prefetched meanwhile.

`spare` has two rows that pad an odd list: one of zeros to read, and one to write.
"""

from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined, int64
from w2v.kernels.rows import RowList, Rows, vectors
from w2v.kernels.simd import ADDRESS_BYTES, FLOAT_BYTES, Addresses

_TWO, _FOUR, _SIX, _EIGHT, _TEN = (tuple(range(count)) for count in (2, 4, 6, 8, 10))


@inlined
def _sum(
    rows: Addresses, scale: float, so_far: int | None, target: int, spare: Rows, upcoming: int
) -> None:
    both = (target, target + spare.stride)
    for at in vectors(spare.size):
        simd.prefetch(upcoming, at)
        total = simd.multiply(simd.splat(scale), simd.add_up(simd.load(rows, at)))
        simd.store(both, at, total if so_far is None else simd.add(total, simd.load(so_far, at)))


@inlined
def sum_rows(rows: RowList, scale: float, target: int, spare: Rows, upcoming: int) -> None:
    """The row at `target`, and the next, = scale * the sum of the rows."""
    (listed, count), zeros = rows, spare.address
    if count <= 2:
        _sum(simd.pick_or(listed, _TWO, count, zeros), scale, None, target, spare, upcoming)
    elif count <= 4:
        _sum(simd.pick_or(listed, _FOUR, count, zeros), scale, None, target, spare, upcoming)
    elif count <= 6:
        _sum(simd.pick_or(listed, _SIX, count, zeros), scale, None, target, spare, upcoming)
    else:
        _sum(simd.pick_or(listed, _TEN, count, zeros), scale, None, target, spare, upcoming)
        while count > 10:
            listed, count = listed + 10 * ADDRESS_BYTES, count - 10
            _sum(simd.pick_or(listed, _TEN, count, zeros), scale, target, target, spare, upcoming)


@inlined
def _spread(
    rows: RowList,
    shape: Addresses,
    gains: int | None,
    done: int,
    moved: int,
    spare: Rows,
    upcoming: int,
) -> None:
    some = simd.pick_or(rows.address, shape, rows.length, spare.address + spare.stride)
    if gains is not None:
        shares = simd.splat(simd.read(simd.offset(gains, shape, FLOAT_BYTES), done * FLOAT_BYTES))
    for at in vectors(spare.size):
        simd.prefetch(upcoming, at)
        change = simd.subtract(simd.load(moved, at), simd.load(moved + spare.stride, at))
        if gains is None:
            simd.accumulate(some, at, change)
        else:
            simd.accumulate_product(some, at, shares, change)


@inlined
def spread_change(rows: RowList, gains: int | None, moved: int, spare: Rows, upcoming: int) -> None:
    """Each row += its gain * (the row at `moved` - the next). `gains` is an address.

    With None, every gain is 1.
    """
    done = int64(0)
    while rows.length > 8:
        _spread(rows, _SIX, gains, done, moved, spare, upcoming)
        rows, done = RowList(rows.address + 6 * ADDRESS_BYTES, rows.length - 6), done + 6
    if rows.length > 6:
        _spread(rows, _EIGHT, gains, done, moved, spare, upcoming)
    elif rows.length > 4:
        _spread(rows, _SIX, gains, done, moved, spare, upcoming)
    elif rows.length > 2:
        _spread(rows, _FOUR, gains, done, moved, spare, upcoming)
    else:
        _spread(rows, _TWO, gains, done, moved, spare, upcoming)
