"""Threads' own copies of the busiest rows, with the threads taking turns as if each had a core."""

import numba
import numpy as np
import pytest

from w2v.kernels import hot_rows
from w2v.kernels.hot_rows import HotRowPlan, HotRows
from w2v.kernels.rows import Rows, Scratch, new_matrix

DIM = 7


@numba.njit
def take_copies(hot):
    hot_rows.take_copies(hot)


@numba.njit
def publish(hot, closed):
    hot_rows.publish(hot, 1, True, closed)


class KeptScratch(Scratch):
    @property
    def copies(self):
        return self._matrices[0]


def merged(changes, closed):
    """A row of zeros, after each thread has made one of the changes to its copy."""
    shared, heat = new_matrix(1, DIM), HotRowPlan.of(np.ones(1), len(changes))
    scratches = [KeptScratch() for _ in changes]
    threads = [HotRows.allocate(scratch, Rows.of(shared), heat) for scratch in scratches]
    for hot, scratch, change in zip(threads, scratches, changes, strict=True):
        take_copies(hot)
        scratch.copies[0] += change
    for hot in threads:
        publish(hot, closed)
    return shared[0]


def test_unrelated_changes_add_up():
    assert merged(np.eye(DIM), closed=5.0) == pytest.approx(np.ones(DIM))


def test_the_same_small_step_adds_up():
    assert merged(np.full((32, DIM), 1e-5), closed=1e-5) == pytest.approx(32e-5, rel=1e-3)


def test_a_gap_that_every_thread_has_closed_is_not_closed_32_times():
    assert merged(np.ones((32, DIM)), closed=20.0) == pytest.approx(1 + 31 / 32)


@pytest.mark.parametrize(
    ("height", "threads", "copied"),
    [
        (1000, 1, 0),
        (1000, 2, 1000),
        (1000, 32, 62),
        (10, 64, 10),
        (10**5, 2, 2048),
        (10**5, 64, 256),
    ],
)
def test_many_threads_copy_little_of_a_small_vocabulary(height, threads, copied):
    assert len(HotRowPlan.of(1e3 / np.arange(1, height + 1), threads).rows) == copied
