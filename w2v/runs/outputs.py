"""The files of a run: checked before it, and written after it."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from w2v import files
from w2v.config.request import Request
from w2v.corpus import sources
from w2v.corpus.vocabulary import write_vocabulary
from w2v.files import StrPath
from w2v.runtime.errors import W2VError
from w2v.runtime.progress import log
from w2v.vectors.formats import input_paths, output_paths
from w2v.word2vec.models.model import Model


def find_files(corpus: Any, request: Request, phrases: object = None) -> tuple[Any, Request]:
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


@contextmanager
def sole_writer(path: StrPath | None) -> Iterator[None]:
    """Refuse to be a second run that saves to this checkpoint. A killed run's lock dies with it."""
    if not path:
        yield
        return
    import filelock

    marker = files.hidden_beside(path, "lock")
    try:
        lock = filelock.FileLock(marker).acquire(timeout=0)
    except filelock.Timeout:
        raise W2VError(f"another run is saving to {path}; name another --checkpoint") from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows removes it on release
                marker.unlink()


def deliver(model: Model, request: Request, what: str, save: Callable[[StrPath], object]) -> None:
    """Write the model, of which the summary says `what`, and then the side outputs."""

    def write(path: StrPath) -> None:
        save(path)
        log.info(f"Wrote {what} to {'standard output' if path == '-' else path}")

    report = [json.dumps(model.report(), indent=2), "\n"]
    counts = zip(model.words, map(int, model.counts), strict=True)
    files.write_each(
        (request.output, write),
        (request.report, lambda path: files.write_text(path, report)),
        (request.save_vocab, lambda path: write_vocabulary(path, counts)),
    )
