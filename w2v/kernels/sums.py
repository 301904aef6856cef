"""The sum of some listed rows, and the way back: a change added to each of them.

Up to six rows go through the registers together. A list is padded to an even length.
"""

from w2v.kernels import simd
from w2v.kernels.jit import inlined, routine
from w2v.kernels.rows import RowList, vectors
from w2v.kernels.simd import ADDRESS_BYTES, FLOAT_BYTES, Addresses

_SIX, _FOUR, _TWO = (0, 1, 2, 3, 4, 5), (0, 1, 2, 3), (0, 1)


@inlined
def _sum(targets: Addresses, so_far: int, rows: Addresses, scale: float, size: int) -> None:
    for at in vectors(size):
        total = simd.add_up(simd.load(rows, at))
        simd.store(targets, at, simd.fma(simd.splat(scale), total, simd.load(so_far, at)))


@routine
def sum_rows(targets: tuple[int, int], rows: RowList, scale: float, zeros: int, size: int) -> None:
    """Both targets = scale * the sum of the rows. `zeros` is a row of them."""
    for start in range(0, rows.length, 6):
        listed, so_far = rows.address + start * ADDRESS_BYTES, targets[0] if start else zeros
        if rows.length - start > 4:
            _sum(targets, so_far, simd.pick(listed, _SIX), scale, size)
        elif rows.length - start > 2:
            _sum(targets, so_far, simd.pick(listed, _FOUR), scale, size)
        else:
            _sum(targets, so_far, simd.pick(listed, _TWO), scale, size)


@inlined
def _spread(listed: int, gains: int, shape: Addresses, moved: tuple[int, int], size: int) -> None:
    rows = simd.pick(listed, shape)
    shares = simd.splat(simd.read(simd.offset(gains, shape, FLOAT_BYTES), 0))
    for at in vectors(size):
        change = simd.subtract(simd.load(moved[0], at), simd.load(moved[1], at))
        simd.accumulate_product(rows, at, shares, change)


@routine
def spread_change(rows: RowList, gains: int, moved: tuple[int, int], size: int) -> None:
    """Each row += its gain * (moved[0] - moved[1]). `gains` is the address of a float a row."""
    for start in range(0, rows.length, 6):
        listed, own = rows.address + start * ADDRESS_BYTES, gains + start * FLOAT_BYTES
        if rows.length - start > 4:
            _spread(listed, own, _SIX, moved, size)
        elif rows.length - start > 2:
            _spread(listed, own, _FOUR, moved, size)
        else:
            _spread(listed, own, _TWO, moved, size)
