"""The transport between the ranks of `mpiexec`.

Ranks that share cores divide them, and all take the smallest such count unless --threads is given.
A rank's threads share one replica, or with --deterministic have one each. A signal to any rank
checkpoints the job.
"""

import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.runs.transport import Transport, Value, launched_ranks
from w2v.runtime.errors import SettingsError, Stopped, W2VError
from w2v.runtime.machine import allowed_cores, cpu_quota
from w2v.runtime.progress import log

_NAP_SECONDS = 1e-4


def share_of_cores(own: set[int], every: list[set[int]], quota: float) -> int:
    """A rank's threads. A core is divided only among those of the machine's ranks that have it."""
    share = sum(Fraction(1, sum(core in cores for cores in every)) for core in own)
    return max(1, int(min(share, quota / len(every))))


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
        launcher, started = launched_ranks()
        if self.size == 1 and started > 1:
            raise W2VError(
                f"{launcher} started several ranks, but {MPI.get_vendor()[0]}, which mpi4py uses, "
                "sees each alone. Use that library's own mpiexec, or srun --mpi=pmi2 or pmix."
            )
        machine = self._world.Split_type(MPI.COMM_TYPE_SHARED)
        own = allowed_cores()
        every = machine.allgather(own)
        self.neighbours = machine.size
        self.cores = min(self._world.allgather(share_of_cores(own, every, cpu_quota())))
        given, present = len(set().union(*every)), os.cpu_count() or 1
        if self.rank == 0 and 2 * given <= present and "Open MPI" in launcher:
            log.info(
                f"The ranks on this machine are bound to {given} of its {present} cores. To use "
                "the rest, start them with mpiexec --bind-to none."
            )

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
