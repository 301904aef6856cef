"""Prefetching rows, a cache line at a time in between the arithmetic.

A row that another core wrote last takes as long to arrive as a window takes to train. A core can
wait for only a few lines at a time, so prefetching whole rows at once would stall it just the same.
"""

from typing import NamedTuple

from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined
from w2v.kernels.rows import prefetch_row
from w2v.kernels.simd import ADDRESS_BYTES


class Fetches(NamedTuple):
    """The part of a list of row addresses to prefetch now. The entry at `stop` must be readable."""

    start: int
    stop: int


@inlined
def next_row(fetches: Fetches) -> tuple[int, Fetches]:
    """At the end of the list it gives the same row again, which costs less than a branch."""
    start = min(fetches.start + ADDRESS_BYTES, fetches.stop)
    return simd.pick(fetches.start, 0), Fetches(start, fetches.stop)


@inlined
def catch_up(start: int, overdue: int, size: int) -> int:
    """Prefetch at once the rows that are nearly needed. Returns where the list goes on."""
    while start < overdue:
        prefetch_row(simd.pick(start, 0), size)
        start += ADDRESS_BYTES
    return start
