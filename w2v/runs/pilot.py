"""The short run whose vectors shape a learned tree."""

import math
import time
from dataclasses import replace

import numpy as np

from w2v.config.settings import Config
from w2v.runs.transport import team_for
from w2v.runtime.progress import Progress, log, silenced
from w2v.vectors.search import unit_rows
from w2v.word2vec.losses.hierarchical.learned_trees import learn_tree
from w2v.word2vec.models.parts import with_parts
from w2v.word2vec.training.trainer import Trainer
from w2v.word2vec.training.word_task import WordTask

_DIM, _FRACTION_OF_EPOCHS = 48, 0.3


def with_tree(task: WordTask, progress: Progress | None = None) -> tuple[WordTask, float]:
    """The task with its tree, if it is to learn one and has none yet; and the seconds taken."""
    config = task.config
    if config.tree != "learned" or "tree" in task.parts:
        return task, 0.0
    alike = ("window", "sample", "threads", "seed", "deterministic")
    pilot = Config(
        dim=_DIM,
        epochs=math.ceil(_FRACTION_OF_EPOCHS * config.epochs),
        **{name: getattr(config, name) for name in alike},
    )
    with silenced():
        short = WordTask.of(pilot, task.corpus)
        trainer = Trainer(short, team_for(short.config))
        # Compiling is not to be counted: that of the team's loop, and of the tree's.
        _ = trainer.crew, learn_tree(np.eye(3, dtype=np.float32), np.full(3, 1 / 3), 0)
        started = time.perf_counter()
        vectors = unit_rows(trainer.train(progress).vectors.matrix)
    tree = learn_tree(vectors, trainer.network.targets.frequencies, config.seed)
    seconds = time.perf_counter() - started
    log.info(f"Learned the tree from {pilot.epochs} epoch(s) of ns, in {seconds:.1f} s")
    return replace(task, parts=with_parts(task.parts, tree=tree)), seconds
