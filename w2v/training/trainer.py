"""`train`: check the request, read the corpus, run the epochs, and write the results."""

import json
from typing import Any

from w2v import files
from w2v.config import CHECKPOINT_SECONDS, as_switch
from w2v.corpus import cooccurrence
from w2v.corpus.reader import Corpus
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import write_vocabulary
from w2v.errors import W2VError, warn
from w2v.files import StrPath
from w2v.progress import Progress, log, silenced
from w2v.training.job import Job
from w2v.training.request import Request
from w2v.training.transport import Transport, launched_ranks
from w2v.vectors import health
from w2v.vectors.model import Model
from w2v.vectors.store import Vectors


def train(
    corpus: Source,
    *,
    output: StrPath | None = None,
    format: str | None = None,
    report: StrPath | None = None,
    save_vocab: StrPath | None = None,
    read_vocab: StrPath | None = None,
    valid: Source | None = None,
    init: StrPath | Model | Vectors | None = None,
    checkpoint: StrPath | None = None,
    checkpoint_every: float = CHECKPOINT_SECONDS,
    resume: StrPath | None = None,
    temp_dir: StrPath | None = None,
    mpi: bool = False,
    progress: Progress | None = None,
    **settings: Any,
) -> Model:
    """Train word vectors on a path, several paths, or an iterable of token lists.

    Keywords are the options of `w2v train`; `settings` are the fields of `Config`. The corpus is
    read once, so a generator will do. Nothing is written unless a keyword names a file.
    """
    request = Request(
        corpus=corpus,
        settings={name: value for name, value in settings.items() if value is not None},
        output=output,
        format=format,
        report=report,
        save_vocab=save_vocab,
        read_vocab=read_vocab,
        valid=valid,
        init=init,
        checkpoint=checkpoint,
        checkpoint_every=checkpoint_every,
        resume=resume,
        temp_dir=temp_dir,
    )
    request.check_settings()
    if not as_switch("mpi", mpi) and launched_ranks()[1] > 1:
        warn("this is one of several MPI ranks, but without --mpi each trains a model of its own")
    transport = _mpi_transport() if mpi else Transport()
    is_first = transport.rank == 0
    with transport.failing_together(), silenced(not is_first):
        job = Job(request, transport, progress if progress and is_first else Progress())
        if is_first:
            request.find_files()
            job.read()
        run = job.start()
        model = run.finish()
    if is_first:
        _deliver(model, run.corpus, request)
    return model


def _mpi_transport() -> Transport:
    from w2v.training.mpi import MpiTransport

    return MpiTransport()


def _deliver(model: Model, corpus: Corpus, request: Request) -> None:
    config = model.config
    if not any(epoch["loss"] for epoch in model.epochs):
        raise W2VError("subsampling left no two words in a line to learn from. Pass --sample 0.")
    if config.group_by or config.window == "all":
        model.tables["companions"] = cooccurrence.companions(corpus, config.window)
    cosine = health.mean_cosine(health.sample_rows(model.input_rows) - model.offset)
    if health.is_collapsed(cosine, config.dim):
        warn(health.describe_collapse(cosine))

    def write_vectors(path: StrPath) -> None:
        model.save(path, request.format)
        name = "standard output" if path == "-" else path
        log.info(f"Wrote {len(model.words):,} vectors of dim {config.dim} to {name}")

    report = [json.dumps(model.report(), indent=2), "\n"]
    files.write_each(
        (request.output, write_vectors),
        (request.report, lambda path: files.write_text(path, report)),
        (request.save_vocab, lambda path: write_vocabulary(path, corpus.vocabulary.items())),
    )
