import numpy as np
import pytest

from w2v.vectors.io.decimals import format_rows, parse_rows


def parse(text, dim):
    matrix = np.empty((text.count(b"\n"), dim), np.float32)
    spans = np.empty((len(matrix), 3), np.int64)
    parse_rows(np.frombuffer(text, np.uint8), True, matrix, spans)
    return matrix, spans


def test_every_kind_of_float_reads_back_exactly():
    generator = np.random.default_rng(0)
    anything = generator.integers(2**32, size=100_000, dtype=np.uint32).view(np.float32)
    powers = (10.0 ** np.arange(-44, 39)).astype(np.float32)
    edges = [powers, np.nextafter(powers, 0), np.nextafter(powers, np.inf), [0, 3.4028235e38]]
    values = np.concatenate(
        [anything[np.isfinite(anything)], generator.normal(size=100_000), *edges]
    )
    matrix = values.astype(np.float32)[:, None]
    text = format_rows([b"k "] * len(matrix), matrix, " ")
    assert np.array_equal(
        np.array([float(f) for f in text.split()[1::2]], np.float32), matrix[:, 0]
    )
    assert np.array_equal(parse(text, 1)[0], matrix)


def test_short_decimals_stay_short():
    matrix = np.array([[0.418, -12.5, 1, 0, 0.00012]], np.float32)
    assert format_rows([b"the "], matrix, " ") == b"the 0.418 -12.5 1.0 0 0.00012\n"


@pytest.mark.parametrize(
    "number", ["1", "-0.5", "1.", "2E3", "1e+02", "-3.141592653589793238e-05", "1" * 25]
)
def test_numbers_parse_as_python_parses_them(number):
    matrix, spans = parse(f"key\t{number}  2 \n".encode(), 2)
    assert matrix.tolist() == [[np.float32(float(number)), 2]]
    assert spans[0, 1] == 3


@pytest.mark.parametrize(
    "line", ["k 1", "k 1 2 3", "k 1,5 2", "k nan 2", "k 1e 2", "k - 2", "k 1-2", "", " 1 2"]
)
def test_an_unusual_line_is_flagged_and_the_next_still_parses(line):
    matrix, spans = parse(f"{line}\nnext 3 4\n".encode(), 2)
    assert spans[0, 1] == -1
    assert matrix[1].tolist() == [3, 4]
