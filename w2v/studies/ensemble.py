"""Many trainings, each on its own choice of documents.

A small corpus cannot keep many threads busy, so small ones train side by side, on a thread each.
That also makes their results depend on the seed alone.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from numpy.typing import NDArray

from w2v.config.settings import ResolvedConfig
from w2v.runs.pilot import with_tree
from w2v.runs.transport import team_for
from w2v.runtime.machine import usable_cores
from w2v.runtime.progress import Progress, silenced
from w2v.runtime.threads import map_in_order
from w2v.studies.documents import Documents
from w2v.word2vec.models.words import WordModel
from w2v.word2vec.training.trainer import Trainer
from w2v.word2vec.training.word_task import WordTask

Result = TypeVar("Result")

_MAX_IDS_ON_A_THREAD = 4_000_000
_MODELS_HELD = 3  # beside those in training


class Job(NamedTuple):
    """One training, on a resample or a subset of the documents."""

    documents: Documents
    times: NDArray[Any]  # how many times each document is taken
    config: ResolvedConfig


class _Halting(Progress):
    """Ends a training whose result is no longer awaited."""

    def __init__(self) -> None:
        self.is_over = threading.Event()

    def update(self, done: int, **figures: float) -> None:
        if self.is_over.is_set():
            raise KeyboardInterrupt


def train_each(
    jobs: Sequence[Job], reduce: Callable[[Job, WordModel], Result], progress: Progress
) -> Iterator[Result]:
    """What `reduce` makes of each job's model, in order. It runs on the job's thread."""
    if not jobs:
        return
    largest = max(jobs, key=lambda job: job.times @ job.documents.lengths)
    is_small = largest.times @ largest.documents.lengths <= _MAX_IDS_ON_A_THREAD
    together = min(largest.config.threads, usable_cores(), len(jobs)) if is_small else 1

    def trainer_for(job: Job) -> Trainer:
        config = replace(job.config, threads=1) if is_small else job.config
        task, _ = with_tree(WordTask.of(config, job.documents.corpus(job.times)))
        return Trainer(task, team_for(task.config))

    def run(job: Job) -> Result:
        with silenced():
            return reduce(job, trainer_for(job).train(halting))

    halting = _Halting()
    with silenced():
        trial = trainer_for(largest)
        trial.network.check_memory(together + _MODELS_HELD)
        _ = trial.crew  # compiles here, where Ctrl-C can stop it
        del trial, _
    progress.start("training", len(jobs), "models")
    for done, result in enumerate(map_in_order(run, jobs, together, halting.is_over.set), 1):
        progress.update(done)
        yield result
    progress.finish()
