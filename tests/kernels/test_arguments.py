"""What Python hands to a kernel arrives whole, and what cannot is refused."""

from typing import NamedTuple

import numpy as np
import pytest

from w2v.kernels.compiler.jit import int64, kernel


class Options(NamedTuple):
    is_on: bool
    nothing: None
    pair: tuple


@kernel
def _copy(matrix, options, third, out):
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            out[row * matrix.shape[1] + column] = matrix[row, column]
    out[-1], out[-2] = options.pair[1], third * third
    return options.pair[0], int64(options.is_on)


MATRIX = np.arange(12, dtype=np.int16).reshape(3, 4)


@pytest.mark.parametrize("matrix", [MATRIX, MATRIX.T, MATRIX[::-1, 1::2], MATRIX[:0]])
@pytest.mark.parametrize("third", [1 / 3, np.float32(1 / 3)])
def test_numbers_tuples_and_any_view_of_an_array_arrive_whole(matrix, third):
    out = np.zeros(matrix.size + 2)
    assert _copy(matrix, Options(True, None, (-(2**62), 0.1)), third, out) == (-(2**62), 1)
    assert out.tolist() == [*matrix.ravel().tolist(), float(third * third), 0.1]


def test_a_bound_kernel_keeps_its_arguments_alive():
    bound, out = _copy.bind(MATRIX + 1, Options(np.False_, None, (np.int32(7), 0.1))), np.zeros(14)
    _ = [MATRIX * 0 for _ in range(9)]  # which would take their memory
    assert bound(0.5, out) == (7, 0)
    assert out[:12].tolist() == list(range(1, 13))


def test_what_a_kernel_cannot_take_or_give_is_refused():
    with pytest.raises(TypeError, match="cannot take a list"):
        kernel(lambda words: None)([1])
    with pytest.raises(TypeError, match="cannot return float64"):
        kernel(lambda x: x / 2)(1)
    with pytest.raises(Exception, match="readonly"):
        _copy(MATRIX, Options(True, None, (0, 0.1)), 0.5, np.frombuffer(bytes(8 * 14)))


def test_an_exception_in_a_kernel_is_not_lost():
    second = kernel(lambda pair, index: pair[index])
    assert second((3, 4), 1) == 4
    with pytest.raises(RuntimeError, match="raised an exception"):
        second((3, 4), 2)
