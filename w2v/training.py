"""`train`: check the request, read the corpus, run the epochs, and write the results."""

import json
import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from w2v import files
from w2v.config.declarations import takes
from w2v.config.request import REQUESTS, Request
from w2v.config.settings import SETTINGS, Config, parse_settings
from w2v.corpus import sources
from w2v.corpus.reader import Corpus
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import write_vocabulary
from w2v.files import StrPath
from w2v.phrases.text import PhraseText
from w2v.recommend.counts import add_unit_rows
from w2v.runs import starts
from w2v.runs.best import train_views
from w2v.runs.checkpoints import Checkpointer, sole_writer
from w2v.runs.pilot import with_tree
from w2v.runs.starts import Start
from w2v.runs.transport import Transport, refuse_several_ranks
from w2v.runtime.errors import NothingToLearnError, SettingsError, warn
from w2v.runtime.progress import Progress, log, silenced
from w2v.tools import health
from w2v.vectors.io.formats import input_paths, output_paths, require_room
from w2v.word2vec.models.model import Model
from w2v.word2vec.training.trainer import Trainer


@takes(SETTINGS | REQUESTS)
def train(
    corpus: Source,
    *,
    progress: Progress | None = None,
    on_epoch: Callable[[Model], object] | None = None,
    **keywords: Any,
) -> Model:
    """Train word vectors on a path, several paths, token lists, `Texts` or a DataFrame.

    The corpus is read once, so a generator will do. Nothing is written unless a keyword names a
    file. The keywords are the options of `w2v train`. After each epoch `on_epoch` is given the
    model so far, whose weights go on changing once it returns.
    """
    given = {k: v for k, v in keywords.items() if k in SETTINGS and v is not None}
    given = parse_settings((corpus.spelling if isinstance(corpus, PhraseText) else {}) | given)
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
        start = None
        if is_first:
            corpus, request = find_files(corpus, request, keywords.get("phrases"))
            locks.enter_context(sole_writer(request.checkpoint or request.resume))
            start = starts.read(corpus, given, request, transport, progress)
            _check_format(start.config, request)
            start = with_tree(start, progress)
        start = starts.share(start, transport, request.temp_dir)
        checkpointer = Checkpointer(request.checkpoint or request.resume, request.checkpoint_every)

        def run(kind: type[Trainer], start: Start, progress: Progress) -> Model:
            trainer = kind(start, checkpointer, transport)
            trainer.announce()
            return trainer.train(progress, lambda: on_epoch and on_epoch(trainer.model()))

        is_best = start.config.preset == "best"
        model = train_views(start, progress, run) if is_best else run(Trainer, start, progress)
    if is_first:
        _deliver(model, start.corpus, request, given.get("center"))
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


def find_files(corpus: Source, request: Request, phrases: object) -> tuple[Source, Request]:
    """Expand the folders, and refuse an output that cannot be written or is an input."""
    corpus = sources.resolve(corpus)
    valid = None if request.valid is None else sources.resolve(request.valid)
    inputs = [*sources.paths_of(corpus), *sources.paths_of(valid)]
    word_lists = request.read_vocab, request.freeze_words, phrases
    inputs += [each for each in word_lists if isinstance(each, str | os.PathLike)]
    inputs += input_paths(request.init) if isinstance(request.init, str | os.PathLike) else []
    results = output_paths(request.output, request.format) if request.output else []
    sides, checkpoint = [request.report, request.save_vocab], request.checkpoint or request.resume
    becomes_the_model = checkpoint in results and request.format in (None, "w2v")
    outputs = [*results, *sides, None if becomes_the_model else checkpoint]
    files.check_outputs(outputs, inputs, own_run=request.resume)
    files.check_outputs([*sides, *results[1:]])  # not even the run's own checkpoint is theirs
    return corpus, replace(request, valid=valid)


def _check_format(config: Config, request: Request) -> None:
    """Before the training, which would be lost."""
    if request.output and request.format:
        held = {"n-grams": config.subwords, "phrases": config.phrases}
        held |= {"blended n-grams": config.subwords} if config.preset else {}
        require_room(request.format, [name for name, is_held in held.items() if is_held])


def _deliver(model: Model, corpus: Corpus, request: Request, center: bool | None) -> None:
    config = model.config
    if not any(epoch["loss"] for epoch in model.epochs):
        raise NothingToLearnError(
            "subsampling left no two words in a line to learn from. Pass --sample 0."
        )
    add_unit_rows(model)
    cosine = health.mean_cosine(health.sample_rows(model.input_rows) - model.offset)
    if health.is_collapsed(cosine, config.dim):
        warn(health.describe_collapse(cosine))

    def write_vectors(path: StrPath) -> None:
        model.save(path, request.format, center=center or None)
        name = "standard output" if path == "-" else path
        log.info(f"Wrote {len(model.words):,} vectors of dim {config.dim} to {name}")

    report = [json.dumps(model.report(), indent=2), "\n"]
    files.write_each(
        (request.output, write_vectors),
        (request.report, lambda path: files.write_text(path, report)),
        (request.save_vocab, lambda path: write_vocabulary(path, corpus.vocabulary.items())),
    )
