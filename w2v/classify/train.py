"""`supervised`: check the request, read the documents, train, and write the classifier."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from w2v import files
from w2v.classify import starts
from w2v.classify.labelled import LabelledSource
from w2v.classify.model import Classifier
from w2v.classify.settings import CLASSIFIER_REQUESTS, CLASSIFIER_SETTINGS
from w2v.classify.task import LabelTask
from w2v.config.declarations import takes
from w2v.config.request import Request
from w2v.runs.checkpoints import Checkpointer
from w2v.runs.outputs import deliver, find_files, sole_writer
from w2v.runs.transport import Transport
from w2v.runtime.errors import SettingsError
from w2v.runtime.progress import Progress, halves, silenced
from w2v.word2vec.models.parts import with_parts
from w2v.word2vec.training.trainer import Trainer

_PILOT_EPOCHS, _MOST_HASTE = 8, 3  # a pilot run has no fewer, nor under a third of them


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
    """With no documents to spare, a pilot run on most of them finds the calibration for all."""
    if task.valid or (split := starts.with_some_held_out(task)) is task:
        return task, progress
    first_half, second_half = halves(progress)
    with silenced():
        pilot = starts.with_tree(_shortened(split))
        calibration = pilot.calibration(Trainer(pilot).train(first_half).weights)
    return replace(
        task, parts=with_parts(task.parts, calibration=np.array(calibration))
    ), second_half


def _shortened(task: LabelTask) -> LabelTask:
    """How sure a model grows depends mostly on its epochs times its learning rate."""
    config = task.config
    epochs = min(config.epochs, max(_PILOT_EPOCHS, config.epochs // _MOST_HASTE))
    return replace(task, config=replace(config, epochs=epochs), haste=config.epochs / epochs)
