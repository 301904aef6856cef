"""`supervised`: check the request, read the documents, train, and write the classifier."""

import json
import os
from dataclasses import replace
from typing import Any, cast

import numpy as np

from w2v import files
from w2v.classify import starts
from w2v.classify.labelled import LabelledSource
from w2v.classify.model import Classifier
from w2v.classify.settings import CLASSIFIER_REQUESTS, CLASSIFIER_SETTINGS
from w2v.classify.trainer import LabelStart, LabelTrainer
from w2v.config.declarations import takes
from w2v.config.request import Request
from w2v.files import StrPath
from w2v.runs.checkpoints import Checkpointer, sole_writer
from w2v.runtime.errors import SettingsError
from w2v.runtime.progress import Half, Progress, log, silenced
from w2v.training import find_files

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
    resolved, request = find_files(cast(Any, corpus), request, None)
    checkpointer = Checkpointer(request.checkpoint or request.resume, request.checkpoint_every)
    with sole_writer(checkpointer.path):
        progress = progress or Progress()
        start = starts.read(cast(Any, resolved), given, request, progress)
        model = _train(start, checkpointer, progress, is_resumed=bool(request.resume))

    def write(path: StrPath) -> None:
        model.save(path, "w2v")
        name = "standard output" if path == "-" else os.fspath(path)
        log.info(f"Wrote a classifier of {len(model.labels):,} labels to {name}")

    report = [json.dumps(model.report(), indent=2), "\n"]
    files.write_each(
        (request.output, write), (request.report, lambda path: files.write_text(path, report))
    )
    if checkpointer.failure:  # the result is safe, but a file that was named is not written
        raise checkpointer.failure
    return model


def _train(
    start: LabelStart, checkpointer: Checkpointer, progress: Progress, is_resumed: bool
) -> Classifier:
    """With no documents to spare, a pilot run on most of them finds the calibration for all."""
    split = start if start.valid or is_resumed else starts.with_some_held_out(start)
    if split is not start and start.parts.labelling:
        with silenced():
            pilot = LabelTrainer(starts.with_tree(_shortened(split)))
            pilot.train(Half(progress, False, False))
        labelling = start.parts.labelling._replace(calibration=np.array(pilot.calibration()))
        start = replace(start, parts=replace(start.parts, labelling=labelling))
        progress = Half(progress, True, True)
        del pilot  # and its weights
    trainer = LabelTrainer(start, checkpointer)
    trainer.announce()
    trainer.train(progress)
    return trainer.finished()


def _shortened(start: LabelStart) -> LabelStart:
    """How sure a model grows depends mostly on its epochs times its learning rate."""
    config = start.config
    epochs = min(config.epochs, max(_PILOT_EPOCHS, config.epochs // _MOST_HASTE))
    return replace(start, config=replace(config, epochs=epochs), haste=config.epochs / epochs)
