"""Compiling the training loop while the corpus is read.

Another process does it, and hands the code over through the cache. A thread would hold Numba's
one lock, which the reader needs for its own loops.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from w2v.config.settings import Config
from w2v.corpus.idfile import IdFile
from w2v.corpus.reader import Corpus, CorpusStats
from w2v.corpus.vocabulary import Vocabulary
from w2v.kernels.compiler import jit
from w2v.kernels.compiler.cache import folder
from w2v.runtime.machine import usable_cores
from w2v.training.decay import Decaying
from w2v.training.network import Network
from w2v.training.parallel.hogwild import Worker

Kind = tuple[str, bool, bool, bool]  # a loop's loss, and its subwords, bands and position weights


def toy_worker(kind: Kind) -> Worker:
    """One for a few words, whose arguments have the same types as for any corpus."""
    loss, has_subwords, has_bands, has_positions = kind
    ids, words = IdFile(), list("abcdefgh")
    ids.append(np.arange(len(words), dtype=np.int32))
    corpus = Corpus(ids, Vocabulary(words, np.ones(len(words), np.int64)), CorpusStats())
    rows: dict[str, Any] = {
        "subwords": (3, 3) if has_subwords else None,
        "adaptive_input": has_bands,
    }
    config = Config(loss=loss, arch="cbow", dim=4, positions=has_positions, **rows)
    network = Network(config.for_corpus(len(words), len(words), 1), corpus)
    return Worker(network, network.new_weights(), corpus, len(words), Decaying.of({}))


@cache
def _is_worth_a_process(kind: Kind) -> bool:
    can_help = usable_cores() > 1 and sys.executable and not getattr(sys, "frozen", False)
    return bool(can_help and folder()) and not toy_worker(kind).is_compiled()


@contextmanager
def compiling_meanwhile(config: Config) -> Iterator[None]:
    """Should that process fail, the run compiles the loop when it needs it."""
    has_subwords = bool(config.subwords or config.freeze)
    kind = config.loss, has_subwords, config.adaptive_input and not has_subwords, config.positions
    if not _is_worth_a_process(kind):
        yield
        return
    _is_worth_a_process.cache_clear()
    jit.announce_compiling()
    code = (
        f"import gc; gc.disable(); from {__name__} import toy_worker; toy_worker({kind}).compile()"
    )
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        [sys.executable, "-c", code], stdin=quiet, stdout=quiet, stderr=quiet
    ) as process:
        try:
            yield
            process.wait()
        finally:
            process.kill()
