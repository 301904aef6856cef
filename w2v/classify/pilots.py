"""Short runs before the real one, which find the features worth keeping and the calibration.

The calibration is fitted on the documents of --valid, if there are any. Otherwise, up to about
50,000 documents, a fifth of them, at most 1,000, are held out of a pilot run; a small corpus gets
up to five such runs. A larger corpus keeps 1,000 out of the real run, and has a pilot only if most
of those have copies among the rest. A pilot never scores a label that it has not seen.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from w2v.classify import starts
from w2v.classify.bags import Bags
from w2v.classify.choices import Features, work_of
from w2v.classify.holding_out import folds
from w2v.classify.task import LabelTask, calibration_of
from w2v.runtime.arrays import Weights
from w2v.runtime.progress import Progress, halves, silenced
from w2v.word2vec.models.parts import with_parts
from w2v.word2vec.training.trainer import Trainer

Split = tuple[Bags, Bags]  # the documents to train on, and those to score

_PILOT_EPOCHS, _MOST_HASTE = 8, 3  # a pilot run has no fewer, nor under a third of them
_PILOT_WORK = 3e8  # within which a small corpus gets several


def prepare(
    start: starts.Start, features: Features, progress: Progress
) -> tuple[LabelTask, Progress]:
    """The task, and what is left of the progress for training it."""
    task, splits = start.task(features), list[Split]()
    start.describe(features)
    if not task.holds_every_feature():
        scouting, progress = halves(progress)
        with silenced():
            task, splits = _with_fewer_features(start, features, task, scouting)
    return (task, progress) if task.valid else _with_calibration(task, splits, progress)


def _with_fewer_features(
    start: starts.Start, features: Features, task: LabelTask, progress: Progress
) -> tuple[LabelTask, list[Split]]:
    """Features that are trained without the others make up for them, as pruned ones do not.

    The documents that will calibrate take no part in the choice, which would flatter them.
    """
    trained, held_out = next(
        iter(() if task.valid else folds(task.corpus, 1)[1]), (task.corpus, None)
    )
    epochs = math.ceil(task.config.epochs / _MOST_HASTE)
    config = replace(task.config, epochs=epochs)
    scout = replace(task, config=config, corpus=trained, valid=None, scored=None)
    kept = scout.worth_keeping(Trainer(scout).train(progress))
    task = start.task(features.keeping(kept, task.config.takes_mean))
    if held_out is None:
        return task, []
    split = task.corpus.among(trained), task.corpus.among(held_out)
    return task, [split] if split[0].lines and split[1].lines else []


def _with_calibration(
    task: LabelTask, splits: Iterable[Split], progress: Progress
) -> tuple[LabelTask, Progress]:
    """With no documents to spare, pilot runs on most of them find the calibration for all."""
    short = _shortened(task)
    if not splits:
        work = work_of(task.corpus.tokens, short.config.epochs, task.width)
        count, splits = folds(task.corpus, max(1, int(_PILOT_WORK / work)))
        if not count:
            return task, progress
    first_half, second_half = halves(progress)
    runs: list[tuple[LabelTask, Weights]] = []
    with silenced():
        for trained, held_out in splits:
            pilot = starts.with_tree(replace(short, corpus=trained, valid=held_out))
            runs.append((pilot, Trainer(pilot).train(Progress() if runs else first_half).weights))
    calibration = np.array(calibration_of(runs))
    return replace(task, parts=with_parts(task.parts, calibration=calibration)), second_half


def _shortened(task: LabelTask) -> LabelTask:
    """How sure a model grows depends mostly on its epochs times its learning rate."""
    config = task.config
    epochs = min(config.epochs, max(_PILOT_EPOCHS, config.epochs // _MOST_HASTE))
    return replace(task, config=replace(config, epochs=epochs), haste=config.epochs / epochs)
