"""How the processes of a job exchange data. A job of one process has nothing to exchange."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from w2v.config.catalogue import reach
from w2v.config.settings import ResolvedConfig
from w2v.runtime.errors import SettingsError
from w2v.runtime.machine import usable_cores
from w2v.word2vec.training.trainer import Team

Value = TypeVar("Value")

_RANK_COUNTS = {
    "OMPI_COMM_WORLD_SIZE": "Open MPI's mpiexec",
    "PMI_SIZE": "MPICH's or Intel's mpiexec",
    "SLURM_STEP_NUM_TASKS": "srun",
}


def launched_ranks() -> tuple[str, int]:
    """What started this process as one of several, by its environment, and how many it started."""
    for name, launcher in _RANK_COUNTS.items():
        if os.environ.get(name, "").isdigit():
            return launcher, int(os.environ[name])
    return "a PMIx launcher", 1 + int(os.environ.get("PMIX_RANK", "0") != "0")


def refuse_several_ranks(remedy: str) -> None:
    launcher, ranks = launched_ranks()
    if ranks > 1:
        raise SettingsError(
            f"{launcher} started several ranks, and each would train alone and write the same "
            f"file. {remedy}"
        )


class Transport:
    rank, size = 0, 1
    neighbours = 1  # processes of the job on this machine

    def __init__(self) -> None:
        self.cores = usable_cores()  # for each process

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


def team_for(config: ResolvedConfig, transport: Transport | None = None) -> Team:
    """Replicas, for several processes or deterministic threads; or else Hogwild."""
    transport = transport or Transport()
    if transport.size > 1 or (config.deterministic and config.threads > 1):
        return reach("w2v.runs.replicas:ReplicaTeam")(config, transport)
    return Team()
