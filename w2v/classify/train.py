"""`supervised`: check the request, read the documents, train, and write the classifier."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from w2v import files
from w2v.classify import starts
from w2v.classify.choices import work_of
from w2v.classify.holding_out import folds
from w2v.classify.labelled import LabelledSource
from w2v.classify.model import Classifier
from w2v.classify.settings import CLASSIFIER_REQUESTS, CLASSIFIER_SETTINGS
from w2v.classify.task import LabelTask, calibration_of
from w2v.config.declarations import takes
from w2v.config.request import Request
from w2v.runs.checkpoints import Checkpointer
from w2v.runs.outputs import deliver, find_files, sole_writer
from w2v.runs.transport import Transport
from w2v.runtime.arrays import Weights
from w2v.runtime.errors import SettingsError
from w2v.runtime.progress import Progress, halves, silenced
from w2v.word2vec.models.parts import with_parts
from w2v.word2vec.training.trainer import Trainer

_PILOT_EPOCHS, _MOST_HASTE = 8, 3  # a pilot run has no fewer, nor under a third of them
_PILOT_WORK = 3e8  # within which a small corpus gets several


@takes(CLASSIFIER_SETTINGS | CLASSIFIER_REQUESTS)
def supervised(
    corpus: LabelledSource, *, progress: Progress | None = None, **keywords: Any
) -> Classifier:
    """Train a text classifier on fastText's lines, on a table, or on (text, labels) pairs.

    The corpus is read once, and may be in any order. Nothing is written unless a keyword names a
    file. The keywords are the options of `w2v supervised`.
    """
    given = {k: v for k, v in keywords.items() if k in CLASSIFIER_SETTINGS and v is not None}
    request = Request(
        format="w2v", **{k: v for k, v in keywords.items() if k in CLASSIFIER_REQUESTS}
    )
    request.check({})
    if request.output and files.plain_suffix(request.output) in (".bin", ".ftz", ".vec"):
        raise SettingsError(
            f"a classifier is a .w2v file, so it is not written to {request.output}"
        )
    resolved, request = find_files(corpus, request)
    checkpointer, progress = Checkpointer(request, Transport()), progress or Progress()
    with sole_writer(checkpointer.path):
        task = starts.read(resolved, given, request, progress)
        if not request.resume:
            task, progress = _with_calibration(task, progress)
        model = task.finished(checkpointer.run(task, progress))
    what = f"a classifier of {len(model.labels):,} labels"
    deliver(model, request, what, partial(model.save, format="w2v"))
    if checkpointer.failure:  # the result is safe, but a file that was named is not written
        raise checkpointer.failure
    return model


def _with_calibration(task: LabelTask, progress: Progress) -> tuple[LabelTask, Progress]:
    """With no documents to spare, pilot runs on most of them find the calibration for all."""
    if task.valid:
        return task, progress
    short = _shortened(task)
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
