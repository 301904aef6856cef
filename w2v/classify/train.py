"""`supervised`: check the request, read the documents, train, and write the classifier."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from w2v import files
from w2v.classify import pilots, starts
from w2v.classify.choices import Features
from w2v.classify.labelled import LabelledSource
from w2v.classify.model import Classifier, is_for_fasttext
from w2v.classify.settings import CLASSIFIER_REQUESTS, CLASSIFIER_SETTINGS
from w2v.classify.shipping.budget import Target
from w2v.config.declarations import takes
from w2v.config.request import Request
from w2v.runs.checkpoints import Checkpointer
from w2v.runs.outputs import deliver, find_files, sole_writer
from w2v.runs.transport import Transport
from w2v.runtime.errors import DivergedError, SettingsError
from w2v.runtime.progress import Progress, log

_HALVINGS = 3  # of the learning rate, before a run that diverges is given up


@takes(CLASSIFIER_SETTINGS | CLASSIFIER_REQUESTS)
def supervised(
    corpus: LabelledSource, *, progress: Progress | None = None, **keywords: Any
) -> Classifier:
    """Train a text classifier on fastText's lines, on a table, or on (text, labels) pairs.

    The corpus is read once, and may be in any order. Nothing is written unless a keyword names a
    file. The keywords are the options of `w2v supervised`.
    """
    output: Any = keywords.get("output")
    suffix = files.plain_suffix(output) if output else ""
    if suffix == ".vec":
        raise SettingsError(
            f"a classifier is a .w2v, .ftz or .bin file, so it is not written to {output}"
        )
    target = Target(
        is_fasttext=bool(suffix) and is_for_fasttext(output), is_quantised=suffix == ".ftz"
    )
    return train_for(target, corpus, keywords, progress or Progress())


def train_for(
    target: Target, corpus: LabelledSource, keywords: Mapping[str, Any], progress: Progress
) -> Classifier:
    """`supervised`, for a kind of file that it need not write."""
    given = {k: v for k, v in keywords.items() if k in CLASSIFIER_SETTINGS and v is not None}
    format = "fasttext" if target.is_fasttext else "w2v"
    request = Request(
        format=format, **{k: v for k, v in keywords.items() if k in CLASSIFIER_REQUESTS}
    )
    request.check({})
    resolved, request = find_files(corpus, request)
    checkpointer = Checkpointer(request, Transport())
    with sole_writer(checkpointer.path):
        if request.resume:
            task = starts.resumed(resolved, given, request, target, progress)
            model = task.finished(checkpointer.run(task, progress))
        else:
            start, features = starts.fresh(resolved, given, request, target, progress)
            model = _train_steadily(start, features, checkpointer, progress)
    what = f"a classifier of {len(model.labels):,} labels"
    deliver(model, request, what, partial(model.save, format=format))
    if checkpointer.failure:  # the result is safe, but a file that was named is not written
        raise checkpointer.failure
    return model


def _train_steadily(
    start: starts.Start, features: Features, checkpointer: Checkpointer, progress: Progress
) -> Classifier:
    """Many labels in few dimensions pull on each other's rows, and need a lower learning rate."""

    def train() -> Classifier:
        task, rest = pilots.prepare(start, features, progress)
        return task.finished(checkpointer.run(task, rest))

    try:
        return train()
    except DivergedError:
        for _ in range(_HALVINGS):
            start.config = replace(start.config, lr=start.config.lr / 2)
            log.info(
                f"Training diverged, and starts again at a learning rate of {start.config.lr:g}"
            )
            with suppress(DivergedError):
                return train()
        raise
