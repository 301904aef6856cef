"""Threads for work that releases the GIL: compiled kernels and large NumPy calls."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from w2v.runtime.machine import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_in_order(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int | None = None,
    halt: Callable[[], None] = lambda: None,
) -> Iterator[Result]:
    """Like `map` on threads, but reading only a few items ahead, so memory stays bounded.

    Each call sees the caller's context variables, so the workers of silenced work are silent.
    `halt` is called on any exit, before waiting for the running calls, so it can stop them.
    """
    threads = threads or usable_cores()
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        try:
            for item in items:
                pending.append(pool.submit(copy_context().run, function, item))
                if len(pending) > threads + threads // 2:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            halt()


def pipe_in_order(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    sink: Callable[[Result], object],
    threads: int | None = None,
) -> None:
    """Give `sink` each result in turn once it is ready, even while `items` waits for input."""
    threads = min(threads or usable_cores(), usable_cores())
    pending: deque[Future[object]] = deque()
    with ThreadPoolExecutor(threads) as pool, ThreadPoolExecutor(1) as writer:
        for item in items:
            result = pool.submit(copy_context().run, function, item)
            pending.append(writer.submit(lambda ready: sink(ready.result()), result))
            while pending and (len(pending) > 2 * threads or pending[0].done()):
                pending.popleft().result()
        for future in pending:
            future.result()
