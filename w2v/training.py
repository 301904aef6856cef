"""`train`: check the request, read the corpus, run the epochs, and write the results."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from w2v.config.declarations import takes
from w2v.config.request import REQUESTS, Request
from w2v.config.settings import SETTINGS, Config, parse_settings
from w2v.corpus.sources import Source
from w2v.runs import starts
from w2v.runs.checkpoints import Checkpointer
from w2v.runs.outputs import deliver, find_files, sole_writer
from w2v.runs.transport import Transport, refuse_several_ranks
from w2v.runtime.errors import NothingToLearnError, SettingsError, warn
from w2v.runtime.progress import Progress, silenced
from w2v.vectors.collapse import describe_collapse, is_collapsed, mean_cosine, spaced_rows
from w2v.vectors.formats import require_room
from w2v.vectors.search import unit_rows
from w2v.word2vec.models.parts import with_parts
from w2v.word2vec.models.words import WordModel
from w2v.word2vec.training.word_task import WordTask


@takes(SETTINGS | REQUESTS)
def train(
    corpus: Source,
    *,
    progress: Progress | None = None,
    on_epoch: Callable[[WordModel], object] | None = None,
    **keywords: Any,
) -> WordModel:
    """Train word vectors on a path, several paths, token lists, `Texts` or a DataFrame.

    The corpus is read once, so a generator will do. Nothing is written unless a keyword names a
    file. The keywords are the options of `w2v train`. After each epoch `on_epoch` is given the
    model so far, whose weights go on changing once it returns.
    """
    given = {k: v for k, v in keywords.items() if k in SETTINGS and v is not None}
    is_spelt = hasattr(type(corpus), "spelling")  # as a `PhraseText` is
    given = parse_settings((corpus.spelling if is_spelt else {}) | given)  # type: ignore[union-attr]
    request = Request(**{k: v for k, v in keywords.items() if k in REQUESTS})
    if request.freeze_words is not None:
        if "freeze" in given:
            raise SettingsError("give --freeze for all the earlier words, or --freeze-words")
        given["freeze"] = True
    request.check(given)
    transport = _transport(request)
    is_first = transport.rank == 0  # it alone reads, reports and writes
    progress = progress if progress and is_first else Progress()
    with transport.failing_together(), silenced(not is_first), ExitStack() as locks:
        task = None
        if is_first:
            corpus, request = find_files(corpus, request, keywords.get("phrases"))
            locks.enter_context(sole_writer(request.checkpoint or request.resume))
            task = starts.read(corpus, given, request, transport, progress)
            _check_format(task.config, request)
            if task.config.tree == "learned":
                from w2v.runs.pilot import with_tree

                task, _ = with_tree(task, progress)
        task = starts.share(task, transport, request.temp_dir)
        checkpointer = Checkpointer(request, transport)

        def run(task: WordTask, progress: Progress, is_last: bool = True) -> WordModel:
            return checkpointer.run(task, progress, on_epoch, is_last, task.valid)

        if task.config.preset:
            from w2v.runs.best import train_views

            model = train_views(task, progress, run)
        else:
            model = run(task, progress)
    if is_first:
        _finish(model)
        what = f"{len(model.words):,} vectors of dim {model.config.dim}"
        save = partial(model.save, format=request.format, center=given.get("center") or None)
        deliver(model, request, what, save)
    if checkpointer.failure:  # the result is safe, but a file that was named is not written
        raise checkpointer.failure
    return model


def _transport(request: Request) -> Transport:
    if request.mpi:
        from w2v.runs.mpi import MpiTransport

        return MpiTransport()
    if request.mpi is None and (request.output or request.checkpoint or request.resume):
        refuse_several_ranks(
            "Pass --mpi to train one model together, or --no-mpi if each has its own files."
        )
    return Transport()


def _check_format(config: Config, request: Request) -> None:
    """Before the training, which would be lost."""
    if request.output and request.format:
        held = {"n-grams": config.subwords, "phrases": config.phrases}
        held |= {"blended n-grams": config.subwords} if config.preset else {}
        require_room(request.format, [name for name, is_held in held.items() if is_held])


def _finish(model: WordModel) -> None:
    config = model.config
    if not any(epoch["loss"] for epoch in model.epochs):
        raise NothingToLearnError(
            "subsampling left no two words in a line to learn from. Pass --sample 0."
        )
    if config.keeps_counts and config.has_baskets:  # stored, so that processes can share them
        model.parts = with_parts(model.parts, units=unit_rows(model.vectors.matrix))
    cosine = mean_cosine(spaced_rows(model.input_rows) - model.offset)
    if is_collapsed(cosine, config.dim):
        warn(describe_collapse(cosine))
