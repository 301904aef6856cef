"""Fetching rows into the cache ahead of their use, a line at a time inside other work.

A row that another core wrote last takes as long to arrive as a window takes to train. Asked for all
at once, rows would fill the core's few slots for misses, and stall it just the same.
"""

from typing import NamedTuple

from w2v.kernels import simd
from w2v.kernels.compiler.jit import inlined
from w2v.kernels.rows import prefetch_row
from w2v.kernels.simd import ADDRESS_BYTES


class Fetches(NamedTuple):
    """The stretch of a list of row addresses that is due. The entry at `stop` must be readable."""

    start: int
    stop: int


@inlined
def next_row(fetches: Fetches) -> tuple[int, Fetches]:
    """Once none is left it gives the same row again, which costs less than asking."""
    start = min(fetches.start + ADDRESS_BYTES, fetches.stop)
    return simd.pick(fetches.start, 0), Fetches(start, fetches.stop)


@inlined
def catch_up(start: int, overdue: int, size: int) -> int:
    """Fetch at once what there was too little other work for. Returns where the list goes on."""
    while start < overdue:
        prefetch_row(simd.pick(start, 0), size)
        start += ADDRESS_BYTES
    return start
