"""The transport between the ranks of `mpiexec`."""

import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.errors import SettingsError, W2VError
from w2v.training.checkpoints import Stopped
from w2v.training.transport import Transport, Value

_NAP_SECONDS = 1e-4


class MpiTransport(Transport):
    def __init__(self) -> None:
        try:
            from mpi4py import MPI
            from mpi4py.util import pkl5
        except (ImportError, RuntimeError) as error:
            raise W2VError(
                "--mpi needs mpi4py and an MPI library: install w2v's [mpi] extra, and "
                f"`mpich` if the machine has no MPI ({str(error).splitlines()[0]})"
            ) from error
        self._in_place = MPI.IN_PLACE
        self._world = pkl5.Intracomm(MPI.COMM_WORLD)  # its messages may pass 2 GB
        self.rank, self.size = self._world.rank, self._world.size
        self.neighbours = self._world.Split_type(MPI.COMM_TYPE_SHARED).size

    def _meet(self) -> None:
        """Wait for all ranks asleep. MPI itself would spin, and take cores from those at work."""
        request = self._world.Ibarrier()
        while not request.Test():
            time.sleep(_NAP_SECONDS)

    def share(self, value: Value) -> Value:
        self._meet()
        return self._world.bcast(value)

    def collect(self, value: Value) -> list[Value]:
        self._meet()
        return self._world.allgather(value)

    def send_to_first(self, value: Value) -> list[Value]:
        return self._world.gather(value) or []

    def add_up(self, values: NDArray[np.float32]) -> None:
        self._world.Allreduce(self._in_place, values)

    @contextmanager
    def failing_together(self) -> Iterator[Any]:
        try:
            yield
        except BaseException as error:
            if self.size == 1 or isinstance(error, Stopped):  # no rank is left waiting
                raise
            if isinstance(error, W2VError):
                print(f"Error on rank {self.rank}: {error}", file=sys.stderr)
            elif isinstance(error, Exception):
                traceback.print_exc()
            sys.stderr.flush()
            time.sleep(0.2)  # lets mpiexec pass the message on before it kills the job
            interrupted = isinstance(error, KeyboardInterrupt)
            self._world.Abort(130 if interrupted else 2 if isinstance(error, SettingsError) else 1)
