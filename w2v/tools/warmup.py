"""Compiling loops ahead of their use, by training each kind of model on a few words."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from w2v.classify.train import supervised
from w2v.config.catalogue import LABEL_LOSSES, LOSSES
from w2v.kernels.compiler import cache
from w2v.runtime.errors import W2VError
from w2v.runtime.progress import Progress, log, silenced
from w2v.runtime.threads import map_in_order
from w2v.training import train
from w2v.vectors.embedding import Embedder
from w2v.vectors.io.decimals import parse_rows
from w2v.word2vec.models.loading import load_model

Settings = dict[str, Any]

# A loop is compiled for a loss, a kind of input row, and CBOW's weighting. One loop serves both
# architectures.
USUAL: list[Settings] = [{}, {"subwords": "3-6"}]
_ROWS = [*USUAL, {"adaptive_input": True}]
_EVERY = [*_ROWS, *({**rows, "arch": "cbow", "positions": True} for rows in _ROWS)]
_LINES = [list("abcdefgh"), list("hgfedcba")] * 200


def warm_up(loss: str, kinds: list[Settings] = _EVERY) -> None:
    """Compile these kinds of model, and what reads a corpus, merges replicas and keeps vectors."""
    quick: Settings = {"loss": loss, "dim": 4, "epochs": 1, "sample": 0, "threads": 2}
    others: list[Settings] = [{"items": True}, {"deterministic": True}]
    if loss == "hs" and kinds is _EVERY:
        others.append({"tree": "learned"})
    with silenced(), tempfile.TemporaryDirectory() as folder:
        for kind in kinds + others:
            train(_LINES, output=Path(folder, "vectors.vec"), **quick, **kind)
    row, spans = np.empty((1, 1), np.float32), np.empty((1, 3), np.int64)
    Embedder(1, lambda tokens: (row, np.ones(1, np.intp))).means(["a"])
    parse_rows(np.frombuffer(b"a 1\n", np.uint8), True, row, spans)


def warm_up_classifiers(losses: Sequence[str] = tuple(LABEL_LOSSES)) -> None:
    """Compile the training of these classifiers, and what serves any."""
    documents = [(" ".join(line), line[0]) for line in _LINES]
    with silenced(), tempfile.TemporaryDirectory() as folder:
        for loss in losses:
            path = Path(folder, f"{loss}.w2v")
            supervised(documents, loss=loss, epochs=1, output=path)
            load_model(path).predict("a")
        supervised(documents, loss=losses[0], epochs=1, output=Path(folder, "quantised.ftz"))


def compile_all(progress: Progress) -> None:
    """Each loss has a process of its own, since Numba compiles one function at a time."""
    if not cache.folder():
        raise W2VError("there is nowhere to keep the code: set W2V_CACHE_DIR to a writable folder")

    calls = {f"--loss {loss}": f"warm_up({loss!r})" for loss in LOSSES}
    calls["classifiers"] = "warm_up_classifiers()"

    def compile_one(name: str) -> None:
        # `python -c` would look in the current folder first, and run a user's own tokenize.py.
        code = f"import sys; sys.path[:] = {[*map(str, sys.path)]!a}\n"
        code += f"import {__name__} as warmup; warmup.{calls[name]}"
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
        if done.returncode:
            raise W2VError(f"compiling {name} failed: {done.stderr[-500:]}")

    progress.start("compiling", len(calls), "kinds")
    for count, _ in enumerate(map_in_order(compile_one, calls), 1):
        progress.update(count)
    progress.finish()
    log.info(f"Every training loop is ready for this CPU, in {cache.folder()}")
