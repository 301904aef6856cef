"""Each SIMD kernel against NumPy, at awkward sizes, between rows that must not change."""

from itertools import pairwise, starmap

import numba
import numpy as np
import pytest

from w2v.kernels import products, rows, shared_tiles, simd, sums, tiles
from w2v.kernels.rows import RowList, Rows, Scratch, new_matrix
from w2v.kernels.tiles import Fetches
from w2v.runs.replicas import APPLY, COLLECT, merge_rows

DIMS = [1, 7, 8, 9, 17, 33, 48, 100, 130]
GUARD = 7.0
OFFSETS = np.random.default_rng(2).normal(size=tiles.MAX_OUTPUTS + simd.LANES).astype(np.float32)


class Guarded:
    """Random rows between two guard rows."""

    def __init__(self, generator, count, width):
        self.whole = new_matrix(count + 2, width)
        self.whole[:] = GUARD
        self.values = self.whole[1:-1]
        self.values[:] = generator.normal(size=(count, width)) / width**0.25
        self.before = self.values.astype(np.float64)
        self.rows = Rows.of(self.values)

    def addresses(self, picks):
        return self.rows.address + self.rows.stride * np.asarray(picks, np.int64)

    def check(self, expected, tolerance=2e-5):
        np.testing.assert_allclose(self.values, expected, atol=tolerance, rtol=tolerance)
        assert (self.whole[[0, -1]] == GUARD).all()
        shape = len(self.whole), self.rows.stride // 4
        assert not np.lib.stride_tricks.as_strided(self.whole, shape)[:, self.rows.width :].any()


@numba.njit
def _logistic(inputs, outputs, weights, to_offset, rate, steps, size):
    nothing = Fetches(outputs.address, outputs.address)
    tiles.logistic_update(inputs, outputs, weights, to_offset, rate, steps, size, nothing)


@numba.njit
def _single(x, outputs, weights, to_offset, rate, steps, size):
    nothing = Fetches(outputs.address, outputs.address)
    tiles.single_update(x, outputs, weights, to_offset, rate, steps, size, nothing)


@numba.njit
def _shared(inputs, listed, weights, cells, rate, steps, size):
    for column in range(weights.shape[1]):
        for place in range(len(weights)):
            simd.write(shared_tiles.column_of(cells, column)[place], 0, weights[place, column])
    shared_tiles.shared_update(inputs, listed, cells, rate, steps, size, listed)


@numba.njit
def _multiply(out, left, right, is_transposed, adding):
    products.multiply(
        out, products.transposed(left) if is_transposed else products.as_stored(left), right, adding
    )


@numba.njit
def _transpose(out, source):
    products.transpose(out, source)


@numba.njit
def _sum(listed, scale, target, spare):
    sums.sum_rows(listed, scale, target, spare, target)


@numba.njit
def _spread(listed, gains, moved, spare):
    sums.spread_change(listed, gains, moved, spare, moved)


@numba.njit
def _exp(address, size):
    for at in rows.vectors(size):
        simd.store(address, at, simd.exp(simd.load(address, at)))


@numba.njit
def _row_arithmetic(matrix):
    a, b, c, d = [rows.row(matrix, index) for index in range(4)]
    rows.add_scaled(a, 0.5, b, matrix.size)
    rows.copy_scaled(c, -2.0, b, matrix.size)
    rows.clear(d, matrix.size)
    return rows.dot(a, b, matrix.size)


def logistic_update(dim, input_picks, output_picks, weights, rate, offsets=None):
    generator = np.random.default_rng(0)
    x, w = (Guarded(generator, max(picks) + 1, dim) for picks in (input_picks, output_picks))
    lists = x.addresses(input_picks), w.addresses(output_picks)
    padded = np.append(weights, np.zeros(simd.LANES)).astype(np.float32)
    steps = new_matrix(tiles.MAX_INPUTS // 2, tiles.STEP_FLOATS)
    inputs, outputs = (RowList(listed.ctypes.data, len(listed)) for listed in lists)
    to_offset = None if offsets is None else offsets.ctypes.data - padded.ctypes.data
    _logistic(inputs, outputs, padded.ctypes.data, to_offset, rate, steps.ctypes.data, x.rows.size)
    return x, w


@pytest.mark.parametrize("dim", DIMS)
@pytest.mark.parametrize(
    ("count", "widths"),
    [(1, [2]), (1, [6]), (2, [4]), (3, [4, 4]), (5, [6, 4]), (11, [6, 4, 4]), (12, [6, 6, 6])],
)
@pytest.mark.parametrize("offsets", [None, OFFSETS], ids=["plain", "offsets"])
def test_logistic_update(dim, count, widths, offsets):
    a, rate = np.random.default_rng(1).choice([-1.5, 1, 1, -1, 0], sum(widths)), 0.1
    x, w = logistic_update(dim, range(count), range(len(a)), a, rate, offsets)
    g = steps_of(a, x, w, rate, 0 if offsets is None else offsets[: len(a)])
    want_x, want_w = x.before.copy(), w.before.copy()
    for tile in starmap(slice, pairwise(np.cumsum([0, *widths]))):
        for pair in (slice(start, start + 2) for start in range(0, count, 2)):
            change = g[pair, tile] @ want_w[tile]
            want_w[tile] += g[pair, tile].T @ want_x[pair]
            want_x[pair] += change
    x.check(want_x)
    w.check(want_w)


def steps_of(a, x, w, rate, offsets=0):
    return rate * (np.maximum(a, 0) - np.abs(a) / (1 + np.exp(-x.before @ w.before.T - offsets)))


@pytest.mark.parametrize("dim", [1, 17, 100])
@pytest.mark.parametrize("widths", [[2], [4], [6], [8], [10], [6, 6], [6, 8], [6, 6, 6]], ids=str)
def test_one_input_against_many_outputs(dim, widths):
    generator, count, scratch = np.random.default_rng(0), sum(widths), Scratch()
    x, w = Guarded(generator, 1, dim), Guarded(generator, count, dim)
    a = generator.choice([-1.5, 1, -1, 0], count + simd.LANES).astype(np.float32)
    own, outputs, steps = x.addresses([0]), w.addresses(range(count)), scratch.rows(1, 64).address
    lists = RowList(own.ctypes.data, 1), RowList(outputs.ctypes.data, count)
    _single(*lists, a.ctypes.data, None, 0.1, steps, x.rows.size)
    g, want_x, want_w = steps_of(a[:count], x, w, 0.1), x.before.copy(), w.before.copy()
    for tile in starmap(slice, pairwise(np.cumsum([0, *widths]))):
        want_w[tile] += g[:, tile].T @ want_x
        want_x += g[:, tile] @ w.before[tile]
    x.check(want_x)
    w.check(want_w)


@pytest.mark.parametrize("dim", DIMS)
def test_four_inputs_that_share_outputs(dim):
    generator, scratch = np.random.default_rng(0), Scratch()
    x, w = Guarded(generator, 4, dim), Guarded(generator, 9, dim)
    weights, listed = generator.choice([-1.5, 1, -1, 0], (4, 6)), w.addresses(range(9))
    cells, steps = (scratch.rows(1, 64).address for _ in range(2))
    _shared(
        tuple(x.addresses(range(4))), listed.ctypes.data, weights, cells, 0.1, steps, x.rows.size
    )
    g = steps_of(np.hstack([weights[:, :5], np.diag(weights[:, 5])]), x, w, 0.1)
    x.check(x.before + g @ w.before)
    w.check(w.before + g.T @ x.before)


def test_a_row_listed_twice_gets_both_updates():
    input_picks, output_picks, rate = [0, 0, 1], [0, 1, 1, 2, 0, 3], 1e-3
    x, w = logistic_update(20, input_picks, output_picks, np.ones(6), rate)
    times = np.outer(np.bincount(input_picks), np.bincount(output_picks))
    g = rate * times / (1 + np.exp(x.before @ w.before.T))
    x.check(x.before + g @ w.before)
    w.check(w.before + g.T @ x.before)


@pytest.mark.parametrize("dim", DIMS)
@pytest.mark.parametrize("count", [1, 2, 3, 5, 7, 9, 13, 21])
def test_sums_of_listed_rows_and_the_way_back(dim, count):
    generator = np.random.default_rng(0)
    table, pair = Guarded(generator, 5, dim), Guarded(generator, 2, dim)
    picks, gains = generator.integers(5, size=count), generator.random(count + 1, np.float32)
    scratch, moved = Scratch(), pair.before[0] - pair.before[1]
    spare, addresses = scratch.rows(2, dim), table.addresses([*picks, *[0] * 9])  # some too many
    listed = RowList(addresses.ctypes.data, count)
    _spread(listed, gains.ctypes.data, pair.rows.address, spare)
    expected = table.before + np.outer(np.bincount(picks, gains[:count], 5), moved)
    table.check(expected)
    _sum(listed, 0.25, pair.rows.address, spare)
    pair.check([expected[picks].sum(axis=0) / 4] * 2)


@pytest.mark.parametrize("width", DIMS)
@pytest.mark.parametrize(("height", "depth"), [(1, 1), (5, 3), (6, 64), (13, 10)])
@pytest.mark.parametrize("transposed", [False, True])
def test_multiply(width, height, depth, transposed):
    generator = np.random.default_rng(0)
    out, right = Guarded(generator, height, width), Guarded(generator, depth, width)
    left = Guarded(generator, *((depth, height) if transposed else (height, depth)))
    product = (left.before.T if transposed else left.before) @ right.before
    for adding, expected in ((True, out.before + product), (False, product)):
        _multiply(out.rows, left.rows, right.rows, transposed, adding)
        out.check(expected)


@pytest.mark.parametrize(("height", "width"), [(1, 1), (3, 17), (64, 9)])
def test_transpose(height, width):
    generator = np.random.default_rng(0)
    tall, wide = (-(-size // 16) * 16 for size in (height, width))
    source, out = Guarded(generator, tall, wide), Guarded(generator, wide, tall)
    _transpose(out.rows, source.rows._replace(height=height, width=width))
    assert np.array_equal(out.values[:width, :height], source.values[:height, :width].T)
    out.check(out.values, 0)


@pytest.mark.parametrize("dim", DIMS)
def test_row_arithmetic(dim):
    matrix = Guarded(np.random.default_rng(0), 4, dim)
    a, b, _, _ = matrix.before
    assert _row_arithmetic(matrix.rows) == pytest.approx((a + b / 2) @ b, abs=1e-4)
    matrix.check([a + b / 2, b, -2 * b, 0 * b])


def test_exp_is_accurate_and_bounded_and_keeps_nan():
    x = np.append(np.linspace(-40, 40, 1021), [-1e9, 1e9, np.nan]).astype(np.float32)
    y = x.copy()
    _exp(y.ctypes.data, y.nbytes)
    np.testing.assert_allclose(y, np.exp(np.clip(x, -40, 40)), rtol=1e-5)


@pytest.mark.parametrize("dim", DIMS)
@pytest.mark.parametrize("phases", [[COLLECT | APPLY], [COLLECT, APPLY]])
def test_merge_rows(dim, phases):
    generator = np.random.default_rng(0)
    start, *replicas = (Guarded(generator, 5, dim) for _ in range(4))
    due, updates = np.array([0, 3, 4]), np.array([1e6, 0, 0, 2, 30], np.float32)
    sums, squares = new_matrix(3, dim), np.zeros(3, np.float32)
    addresses = np.array([replica.rows.address for replica in replicas])
    for phase in phases:
        merge_rows(start.rows, addresses, due, updates, 0.03, 3, Rows.of(sums), squares, phase)

    changes = np.array([replica.before - start.before for replica in replicas])[:, due]
    total = changes.sum(axis=0)
    x = 0.03 * updates[due]
    floors = (1 - np.exp(-3 * x)) / (3 * (1 - np.exp(-x)))
    factors = np.clip((changes**2).sum(axis=(0, 2)) / (total**2).sum(axis=1), floors, 1)
    for matrix in (start, *replicas):
        expected = matrix.before.copy()
        expected[due] = start.before[due] + factors[:, None] * total
        matrix.check(expected)
