"""`train`: check the request, read the corpus, run the epochs, and write the results."""

import json
import math
import os
from typing import Any

from w2v import files
from w2v.config import CHECKPOINT_SECONDS, Config
from w2v.corpus import cooccurrence, sources
from w2v.corpus.reader import Corpus
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import write_vocabulary
from w2v.errors import SettingsError, W2VError, warn
from w2v.files import StrPath
from w2v.progress import Progress, log, silenced
from w2v.training import checkpoints
from w2v.training.job import Job
from w2v.training.transport import Transport
from w2v.vectors import health
from w2v.vectors.formats import output_format, output_paths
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
    given = {name: value for name, value in settings.items() if value is not None}
    transport = _mpi_transport() if mpi else Transport()
    is_first = transport.rank == 0
    checkpoint = checkpoint or resume
    with transport.failing_together(), silenced(not is_first):
        _check_request(given, valid, init, resume, checkpoint, checkpoint_every)
        progress = progress if progress and is_first else Progress()
        job = Job(temp_dir, transport, progress)
        if is_first:
            corpus, valid = (
                sources.resolve(corpus),
                None if valid is None else sources.resolve(valid),
            )
            outputs = output_paths(output, format) if output else []
            outputs = [*outputs, report, save_vocab, None if checkpoint in outputs else checkpoint]
            texts = [*sources.paths_of(corpus), *sources.paths_of(valid or []), read_vocab]
            files.check_outputs(
                outputs, [*texts, init if isinstance(init, str | os.PathLike) else None]
            )
            job.read(corpus, given, valid, read_vocab, init, resume)
            if save_vocab and job.corpus:
                write_vocabulary(save_vocab, job.corpus.vocabulary.items())
        model = job.start(checkpoints.Checkpointer(checkpoint, checkpoint_every)).finish()
    if is_first:
        assert job.corpus
        _deliver(model, job.corpus, output, format, report)
    return model


def _mpi_transport() -> Transport:
    from w2v.training.mpi import MpiTransport

    return MpiTransport()


def _check_request(
    given: dict[str, Any],
    valid: Any,
    init: Any,
    resume: Any,
    checkpoint: StrPath | None,
    every: float,
) -> None:
    Config(**given)
    if init is not None and resume:
        raise SettingsError(
            "--init and --resume do not go together: a checkpoint has its start in it"
        )
    if given.get("freeze") and init is None and not resume:
        raise SettingsError("--freeze needs --init")
    if given.get("early_stop") and valid is None:
        raise SettingsError("--early-stop needs --valid")
    if init is None and not resume:
        Config.from_options(given)
    if (
        checkpoint
        and (files.is_stream(checkpoint) or output_format(checkpoint, None) != "w2v")
        and not resume
    ):
        raise SettingsError(f"--checkpoint must name a .w2v file, not {checkpoint}")
    if not 0 < every < math.inf:
        raise SettingsError(f"--checkpoint-every must be a number of seconds above 0, not {every}")


def _deliver(
    model: Model, corpus: Corpus, output: StrPath | None, format: str | None, report: StrPath | None
) -> None:
    config = model.config
    if not any(epoch["loss"] for epoch in model.epochs):
        raise W2VError("subsampling left no two words in a line to learn from. Pass --sample 0.")
    if config.group_by or config.window == "all":
        model.tables["companions"] = cooccurrence.companions(corpus, config.window)
    cosine = health.mean_cosine(health.sample_rows(model.input_rows) - model.offset)
    if health.is_collapsed(cosine, config.dim):
        warn(health.describe_collapse(cosine))
    if output:
        model.save(output, format)
        name = "standard output" if output == "-" else output
        log.info(f"Wrote {len(model.words):,} vectors of dim {config.dim} to {name}")
    if report:
        files.write_text(report, [json.dumps(model.report(), indent=2), "\n"])
