"""How the processes of a job exchange data. A job of one process has nothing to exchange."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Value = TypeVar("Value")


class Transport:
    rank, size = 0, 1
    neighbours = 1  # processes of the job on this machine

    def share(self, value: Value) -> Value:
        """Rank 0's value."""
        return value

    def collect(self, value: Value) -> list[Value]:
        """Every rank's value, in order."""
        return [value]

    def send_to_first(self, value: Value) -> list[Value]:
        """On rank 0, every rank's value; on the others, nothing."""
        return [value]

    def add_up(self, values: NDArray[np.float32]) -> None:
        """Replace the values by their sum over the ranks."""

    @contextmanager
    def failing_together(self) -> Iterator[Any]:
        """An exception on one rank ends them all."""
        yield
