"""Each SIMD kernel against NumPy, at awkward sizes, between rows that must not change."""

import numba
import numpy as np
import pytest

from w2v.kernels import products, rows, simd, tiles
from w2v.kernels.merging import APPLY, COLLECT, CURVATURE, merge_rows
from w2v.kernels.rows import Rows, new_matrix

DIMS = [1, 7, 8, 9, 17, 33, 100, 130]
GUARD = 7.0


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
def _logistic(inputs, count, outputs, signs, length, rate, steps, size):
    tiles.logistic_update(inputs, count, outputs, signs, length, rate, steps, size)


@numba.njit
def _multiply(out, left, right, height, depth, size, adding):
    products.multiply(out, left, right, height, depth, size, adding)


@numba.njit
def _transpose(out, source, height, width):
    products.transpose(out, source, height, width)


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


def logistic_case(dim, input_picks, output_picks, seed=0):
    generator = np.random.default_rng(seed)
    x, w = (
        Guarded(generator, max(input_picks) + 1, dim),
        Guarded(generator, max(output_picks) + 1, dim),
    )
    signs = np.zeros(len(output_picks) + 64, np.float32)
    signs[: len(output_picks)] = generator.choice([-1, 1, 1, -1, 0], len(output_picks))
    inputs, outputs = (
        x.addresses(input_picks),
        np.append(w.addresses(output_picks), np.zeros(64, np.int64)),
    )
    return x, w, inputs, outputs, signs


@pytest.mark.parametrize("dim", DIMS)
@pytest.mark.parametrize(("count", "length"), [(1, 2), (1, 6), (2, 4), (3, 8), (5, 6), (16, 22)])
def test_logistic_update(dim, count, length):
    x, w, inputs, outputs, signs = logistic_case(dim, range(count), range(length))
    steps, rate = new_matrix(count * 4, simd.LANES), 0.1
    _logistic(
        inputs.ctypes.data,
        count,
        outputs.ctypes.data,
        signs.ctypes.data,
        length,
        rate,
        steps.ctypes.data,
        x.rows.size,
    )

    s = signs[:length]
    g = rate * s / (1 + np.exp(s * (x.before @ w.before.T)))
    want_x, want_w = x.before.copy(), w.before.copy()
    for tile in (slice(start, start + 6) for start in range(0, length, 6)):
        for pair in (slice(start, start + 2) for start in range(0, count, 2)):
            change = g[pair, tile] @ want_w[tile]
            want_w[tile] += g[pair, tile].T @ want_x[pair]
            want_x[pair] += change
    x.check(want_x)
    w.check(want_w)


def test_a_row_listed_twice_gets_both_updates():
    input_picks, output_picks, rate = [0, 0, 1], [0, 1, 1, 2, 0, 3], 1e-3
    x, w, inputs, outputs, signs = logistic_case(20, input_picks, output_picks)
    signs[:6], steps = 1, new_matrix(3, simd.LANES)
    _logistic(
        inputs.ctypes.data,
        3,
        outputs.ctypes.data,
        signs.ctypes.data,
        6,
        rate,
        steps.ctypes.data,
        x.rows.size,
    )
    times = np.outer(np.bincount(input_picks), np.bincount(output_picks))
    g = rate * times / (1 + np.exp(x.before @ w.before.T))
    x.check(x.before + g @ w.before)
    w.check(w.before + g.T @ x.before)


@pytest.mark.parametrize("width", DIMS)
@pytest.mark.parametrize(("height", "depth"), [(1, 1), (5, 3), (6, 64), (13, 10)])
@pytest.mark.parametrize("transposed", [False, True])
def test_multiply(width, height, depth, transposed):
    generator = np.random.default_rng(0)
    out, right = Guarded(generator, height, width), Guarded(generator, depth, width)
    left = Guarded(generator, *((depth, height) if transposed else (height, depth)))
    steps = (4, left.rows.stride) if transposed else (left.rows.stride, 4)
    product = (left.before.T if transposed else left.before) @ right.before
    for adding, expected in ((True, out.before + product), (False, product)):
        _multiply(
            out.rows[:2],
            (left.rows.address, *steps),
            right.rows[:2],
            height,
            depth,
            out.rows.size,
            adding,
        )
        out.check(expected)


@pytest.mark.parametrize(("height", "width"), [(1, 1), (3, 17), (64, 9)])
def test_transpose(height, width):
    generator = np.random.default_rng(0)
    source, out = Guarded(generator, height, width), Guarded(generator, width, height)
    _transpose(out.rows[:2], source.rows[:2], height, width)
    out.check(source.before.T, 0)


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
        merge_rows(start.rows, addresses, due, updates, 0.1, 3, Rows.of(sums), squares, phase)

    changes = np.array([replica.before - start.before for replica in replicas])[:, due]
    total = changes.sum(axis=0)
    x = CURVATURE * 0.1 * updates[due]
    floors = (1 - np.exp(-3 * x)) / (3 * (1 - np.exp(-x)))
    factors = np.clip((changes**2).sum(axis=(0, 2)) / (total**2).sum(axis=1), floors, 1)
    for matrix in (start, *replicas):
        expected = matrix.before.copy()
        expected[due] = start.before[due] + factors[:, None] * total
        matrix.check(expected)
