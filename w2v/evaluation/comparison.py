"""Every loss on one corpus, with the same settings and the same held-out text."""

import math
import time
import tracemalloc
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from w2v.config import LOSSES, OWN_SETTINGS, Config, refuse_settings
from w2v.corpus.idfile import IdFile
from w2v.corpus.reader import Corpus, CountedText
from w2v.corpus.sources import Source
from w2v.errors import SettingsError, W2VError, warn
from w2v.evaluation import datasets
from w2v.evaluation.analogies import evaluate_analogies
from w2v.evaluation.questions import read_questions
from w2v.files import StrPath
from w2v.kernels.interning import LINE_END
from w2v.machine import usable_cores
from w2v.progress import Progress, log, silenced
from w2v.training import preparing
from w2v.training.chunks import epoch_chunks
from w2v.training.heldout import NO_PAIRS, HeldOut
from w2v.training.network import Network
from w2v.training.run import Run, State
from w2v.training.worker import Totals

_HOLD_ONE_IN, _MOST_HELD_OUT, _LONGEST_STRETCH = 20, 200_000, 500
_SLICE_SECONDS = 5.0
_POINTS = 8  # of a curve


@dataclass(frozen=True)
class Scores:
    """Quality after `seconds` of training. None where a loss has no such score."""

    seconds: float
    perplexity: float | None = None
    held_out_loss: float | None = None
    analogies: float | None = None


@dataclass(frozen=True)
class LossResult(Scores):
    """If `estimated`, the loss was timed on a slice and not trained to the end."""

    loss: str = ""
    memory: int = 0  # bytes of weights, tables and scratch
    parameters: int = 0
    estimated: bool = False
    curve: list[Scores] = field(default_factory=list)


def compare(
    corpus: Source,
    *,
    losses: Sequence[str] = LOSSES,
    valid: Source | None = None,
    questions: StrPath = datasets.BUILT_IN,
    softmax_seconds: float = 120.0,
    temp_dir: StrPath | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> list[LossResult]:
    """Train each loss under `train`'s `settings`, and score it on `valid` or on 5% held out.

    A full softmax that would take over `softmax_seconds` is only timed, on a slice.
    """
    losses = losses.replace(",", " ").split() if isinstance(losses, str) else losses
    refuse_settings("compare", settings, "early_stop", "freeze")
    if not losses:
        raise SettingsError("--losses names no loss")
    configs = [_config_for(loss, losses, settings) for loss in dict.fromkeys(losses)]
    read_questions(datasets.locate(questions, datasets.ANALOGY_SETS))  # fail before the long work
    text = CountedText(corpus, configs[0], temp_dir, progress)
    vocabulary = preparing.choose_vocabulary(text, configs[0], None)
    training = preparing.encode_for_training(text, vocabulary, configs[0])
    if valid is None:
        training, held_out = _hold_out(training)
    else:
        held_out = CountedText(valid, configs[0], temp_dir).encode(vocabulary)
    log.info(f"Training on {training.tokens:,} tokens, with {held_out.tokens:,} held out")
    configs = [c.for_corpus(training.tokens, len(vocabulary), usable_cores()) for c in configs]
    epochs, results = min(config.epochs or 1 for config in configs), []
    if held_out.longest_line < 2:
        raise W2VError(NO_PAIRS)
    for network in [Network(replace(config, epochs=epochs), training) for config in configs]:
        trial = _Trial(network, training, held_out, questions)
        results.append(trial.result(softmax_seconds, progress or Progress()))
    if all(result.analogies is None for result in results if not result.estimated):
        warn(f"this corpus can answer no question of {questions}; name a set with --questions")
    return results


def _config_for(loss: str, losses: Sequence[str], settings: dict[str, Any]) -> Config:
    """A setting of another of the losses is left to that one."""
    others = [name for other in losses if other != loss for name in OWN_SETTINGS.get(other, ())]
    return Config.from_options(
        {k: v for k, v in settings.items() if k not in others} | {"loss": loss}
    )


def _hold_out(corpus: Corpus) -> tuple[Corpus, Corpus]:
    """Evenly spaced stretches, so that it also works for a corpus on one line."""
    length = corpus.ids.length
    stretch = int(np.clip(length // (10 * _HOLD_ONE_IN), 10, _LONGEST_STRETCH))
    period = stretch * max(_HOLD_ONE_IN, length // _MOST_HELD_OUT)
    training, held_out = IdFile(corpus.ids.folder), IdFile(corpus.ids.folder)
    for start in range(0, length, period):
        ids = corpus.ids.read(start, start + period)
        for file, part in ((held_out, ids[:stretch]), (training, ids[stretch:])):
            file.append(np.append(part, np.int32(LINE_END)))
    return replace(corpus, ids=training), replace(corpus, ids=held_out)


class _Trial:
    def __init__(
        self, network: Network, training: Corpus, held_out: Corpus, questions: StrPath
    ) -> None:
        self.held_out, self.questions = held_out, questions
        self.curve: list[Scores] = []
        network.check_memory(1)
        Run(
            network, training, State(network.new_weights())
        )  # compiles, which is not to be measured
        tracemalloc.start()
        network = Network(network.config, training)
        self.run = Run(network, training, State(network.new_weights()))
        self.memory = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()

    def result(self, softmax_seconds: float, progress: Progress) -> LossResult:
        network, corpus, loss = self.run.network, self.run.corpus, self.run.network.config.loss
        parameters = sum(math.prod(shape) for shape in network.shapes.values())
        facts: dict[str, Any] = {"loss": loss, "memory": self.memory, "parameters": parameters}
        if loss == "softmax":
            if (seconds := self._estimate_seconds()) > softmax_seconds:
                log.info(f"softmax: about {seconds:,.0f} s, estimated from a slice")
                return LossResult(seconds, estimated=True, **facts)
            self.run = Run(network, corpus, State(network.new_weights()))
        preparing.announce(network, corpus, self.run.threads)
        self.run.progress = progress
        with silenced():
            self.run.finish(self._score)
        return LossResult(**vars(self.curve[-1]), curve=self.curve, **facts)

    def _estimate_seconds(self) -> float:
        run, started = self.run, time.perf_counter()
        chunks = epoch_chunks(run.network, run.corpus, run.state.chunk_size, 0)
        done = run.team.run(
            chunks, Totals(), lambda: time.perf_counter() > started + _SLICE_SECONDS
        )
        tokens = max(totals.tokens for totals in done)
        return (
            (time.perf_counter() - started)
            * run.corpus.tokens
            * (run.network.config.epochs or 1)
            / tokens
        )

    def _score(self, run: Run) -> None:
        epochs = run.network.config.epochs or 1
        if (epochs - len(run.state.epochs)) % math.ceil(epochs / _POINTS):
            return
        scorer = HeldOut(run.network.config, self.held_out, run.network.loss.structure)
        totals = scorer.score(run.state.weights, run.threads)
        assert totals
        loss = totals.mean_loss
        vectors = run.model().vectors
        try:
            analogies = evaluate_analogies(vectors, self.questions).accuracy
        except W2VError:  # no question can be answered
            analogies = None
        seconds = sum(epoch["seconds"] for epoch in run.state.epochs)
        self.curve.append(
            Scores(
                seconds, math.exp(loss) if run.network.loss.is_normalised else None, loss, analogies
            )
        )
