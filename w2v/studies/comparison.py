"""Every loss on one corpus, with the same settings and the same held-out text."""

import math
import threading
import time
import tracemalloc
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from w2v.config.catalogue import COMPARED, LOSSES, VARIANTS
from w2v.config.declarations import takes
from w2v.config.settings import SETTINGS, Config, refuse_settings
from w2v.corpus.idfile import IdFile
from w2v.corpus.interning import LINE_END
from w2v.corpus.reader import Corpus, CountedText
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import Vocabulary
from w2v.evaluate import datasets
from w2v.evaluate.analogies import evaluate_analogies
from w2v.evaluate.questions import read_questions
from w2v.files import StrPath
from w2v.runs import starts
from w2v.runs.pilot import with_tree
from w2v.runs.transport import team_for
from w2v.runtime.errors import SettingsError, W2VError, warn
from w2v.runtime.progress import Progress, log, silenced
from w2v.studies.ns_perplexity import estimated_loss
from w2v.word2vec.models.predicting import NoisePredictor, predictor_of
from w2v.word2vec.training import summary
from w2v.word2vec.training.chunks import Totals, epoch_chunks
from w2v.word2vec.training.heldout import HeldOut, for_perplexity, perplexity_of, require_pairs
from w2v.word2vec.training.trainer import Trainer
from w2v.word2vec.training.word_task import WordTask

_HOLD_ONE_IN, _MAX_HELD_OUT, _LONGEST_STRETCH = 20, 200_000, 500
_SLICE_SECONDS = 5.0
_POINTS = 8  # of a curve
_tracing = threading.Lock()  # tracemalloc counts for the whole process


@dataclass(frozen=True)
class Scores:
    """Quality after `seconds` of training. The perplexity of ns is an estimate."""

    seconds: float
    perplexity: float | None = None
    held_out_loss: float | None = None
    analogies: float | None = None


@dataclass(frozen=True, kw_only=True)
class LossResult(Scores):
    """One row of `compare`: a loss's cost, its final scores, and its scores along the way."""

    loss: str
    vocabulary: int  # words
    seconds_per_pair: float  # to train one prediction: the cost that grows with the vocabulary
    memory: int  # bytes of weights, tables and scratch
    parameters: int
    curve: list[Scores]
    estimated: bool = False  # if so, it was timed on a slice and not trained to the end
    unigram_perplexity: float | None = None  # the baseline: that of the training counts alone


@takes({name: each for name, each in SETTINGS.items() if name != "max_vocab"})
def compare(
    corpus: Source,
    *,
    losses: Sequence[str] = COMPARED,
    max_vocab: int | Sequence[int] | None = None,
    valid: Source | None = None,
    questions: StrPath = datasets.BUILT_IN,
    softmax_seconds: float = 120.0,
    temp_dir: StrPath | None = None,
    progress: Progress | None = None,
    on_result: Callable[[LossResult], object] = lambda _: None,
    **settings: Any,
) -> list[LossResult]:
    """Train each loss under the same settings, and score it on `valid` or on 5% held out.

    "hs-learned" is hs with a learned tree, and its seconds include the pilot run. A full
    softmax that would take over `softmax_seconds` is only timed, on a slice. With several
    `max_vocab`, the losses are compared at each size, the smallest first. `on_result` is
    given each result as soon as it is ready.
    """
    losses = losses.replace(",", " ").split() if isinstance(losses, str) else losses
    if settings.get("tree"):
        raise SettingsError("compare takes no --tree: name hs or hs-learned in --losses")
    refuse_settings("compare", settings, "early_stop", "freeze", "preset")
    if not losses:
        raise SettingsError("--losses names no loss")
    listed = (
        [*max_vocab] if np.iterable(max_vocab) and not isinstance(max_vocab, str) else [max_vocab]
    )
    limits = [SETTINGS["max_vocab"].check("max_vocab", limit) for limit in listed or [None]]
    settings["max_vocab"] = None if None in limits else max(limits)
    configs = [_config_for(loss, losses, settings) for loss in dict.fromkeys(losses)]
    read_questions(datasets.locate(questions, datasets.ANALOGY_SETS))  # fail before the long work
    training, held_out = _read(corpus, valid, configs[0], temp_dir, progress)
    epochs = min(WordTask.of(config, training).config.epochs for config in configs)
    words = len(training.vocabulary)
    if any(predictor_of(LOSSES[config.loss]) is NoisePredictor for config in configs):
        log.info("The perplexity of ns is an estimate, from its scores and its noise distribution")
    results = []
    for size in sorted({min(limit or words, words) for limit in limits}):
        trained, scored = _top(training, size), _top(held_out, size)
        log.info(
            f"Training {size:,} words on {trained.tokens:,} tokens, with {scored.tokens:,} held out"
        )
        require_pairs(scored)
        alike = [WordTask.of(replace(config, epochs=epochs), trained) for config in configs]
        for task in alike:
            _ = task.network  # which refuses bad cut-offs before any loss is trained
        unigram = HeldOut(alike[0].config, scored, {}).unigram_perplexity()
        log.info(f"The unigram model, which knows only counts, has a perplexity of {unigram:,.1f}")
        for task in alike:
            result = _trial(task, scored, questions, softmax_seconds, progress or Progress())
            results.append(replace(result, unigram_perplexity=unigram))
            on_result(results[-1])
    if all(result.analogies is None for result in results if not result.estimated):
        warn(f"this corpus can answer no question of {questions}; name a set with --questions")
    return results


def _read(
    corpus: Source,
    valid: Source | None,
    config: Config,
    temp_dir: StrPath | None,
    progress: Progress | None,
) -> tuple[Corpus, Corpus]:
    """The text to train on, and the text to score."""
    text = CountedText(corpus, config, temp_dir, progress)
    vocabulary = starts.choose_vocabulary(text, config, None)
    whole = starts.encode_for_training(text, vocabulary, config)
    WordTask.of(config, whole)  # which refuses a corpus with nothing to learn
    summary.describe_corpus(whole, config)
    if valid is None:
        return _hold_out(whole)
    return whole, CountedText(valid, config, temp_dir).encode(vocabulary)


def _top(corpus: Corpus, size: int) -> Corpus:
    """With only so many of the most frequent words, which have the lowest ids."""
    if size == len(corpus.vocabulary):
        return corpus
    kept = IdFile(corpus.ids.folder)
    for ids in corpus.ids.blocks():
        kept.append(ids[ids < size])  # a line's end is negative
    vocabulary = Vocabulary(corpus.vocabulary.words[:size], corpus.vocabulary.counts[:size])
    return replace(corpus, ids=kept, vocabulary=vocabulary)


def _config_for(loss: str, losses: Sequence[str], settings: dict[str, Any]) -> Config:
    """A setting of another of the losses is left to that one."""
    own = VARIANTS.get(loss, {"loss": loss})
    kinds = {VARIANTS.get(name, {}).get("loss", name) for name in losses} & LOSSES.keys()
    others = {name for kind in kinds for name in LOSSES[kind].settings}
    others -= {*LOSSES[Config.from_options(own).loss].settings}
    return Config.from_options({k: v for k, v in settings.items() if k not in others} | own)


def _hold_out(corpus: Corpus) -> tuple[Corpus, Corpus]:
    """Evenly spaced stretches, so that it also works for a corpus on one line."""
    length = corpus.ids.length
    stretch = int(np.clip(length // (10 * _HOLD_ONE_IN), 10, _LONGEST_STRETCH))
    period = stretch * max(_HOLD_ONE_IN, length // _MAX_HELD_OUT)
    training, held_out = IdFile(corpus.ids.folder), IdFile(corpus.ids.folder)
    for start in range(0, length, period):
        ids = corpus.ids.read(start, start + period)
        for file, part in ((held_out, ids[:stretch]), (training, ids[stretch:])):
            file.append(np.append(part, np.int32(LINE_END)))
    return replace(corpus, ids=training), replace(corpus, ids=held_out)


def _trial(
    task: WordTask, held_out: Corpus, questions: StrPath, most_seconds: float, progress: Progress
) -> LossResult:
    loss = task.config.loss
    epochs = task.config.epochs
    task, head_start = with_tree(task, progress)
    name = f"{loss}-learned" if task.config.tree == "learned" else loss
    trainer, memory = _measured_trainer(task)
    parameters = sum(math.prod(shape) for shape in trainer.network.shapes.values())
    facts: dict[str, Any] = {"loss": name, "memory": memory, "parameters": parameters}
    facts["vocabulary"] = len(task.corpus.vocabulary)
    if LOSSES[loss].is_baseline:
        seconds, per_pair = _estimate_seconds(trainer)
        if seconds > most_seconds:
            log.info(f"{loss}: about {seconds:,.0f} s, estimated from a slice")
            return LossResult(seconds, seconds_per_pair=per_pair, estimated=True, curve=[], **facts)
        trainer = Trainer(replace(task), team_for(task.config))
    scorer = HeldOut(for_perplexity(task.config), held_out, trainer.network.layout)
    curve: list[Scores] = []

    def score_some_epochs() -> None:
        if (epochs - len(trainer.state.epochs)) % math.ceil(epochs / _POINTS) == 0:
            curve.append(_score(trainer, scorer, questions, head_start))

    trainer.announce()
    with silenced():
        trainer.train(progress, score_some_epochs)
    per_pair = curve[-1].seconds / max(1, sum(epoch["pairs"] for epoch in trainer.state.epochs))
    return LossResult(**vars(curve[-1]), seconds_per_pair=per_pair, curve=curve, **facts)


def _measured_trainer(task: WordTask) -> tuple[Trainer, int]:
    """A trainer, and the bytes that it and its team take."""
    _ = Trainer(task, team_for(task.config)).crew  # compiles, which is not to be measured
    with _tracing:
        was_tracing = tracemalloc.is_tracing()
        tracemalloc.start()
        before = tracemalloc.get_traced_memory()[0]
        trainer = Trainer(replace(task), team_for(task.config))
        _ = trainer.crew  # allocates the threads' buffers
        memory = tracemalloc.get_traced_memory()[0] - before
        if not was_tracing:
            tracemalloc.stop()
    return trainer, memory


def _estimate_seconds(trainer: Trainer) -> tuple[float, float]:
    """Those of the whole run, and of one pair, from a slice."""
    chunks = epoch_chunks(trainer.network, trainer.state.chunk_size, 0, (0, 0))
    started = time.perf_counter()
    deadline = started + _SLICE_SECONDS
    *_, done = trainer.crew.run(chunks, Totals(), lambda: time.perf_counter() > deadline)
    seconds, all_tokens = (
        time.perf_counter() - started,
        trainer.corpus.tokens * trainer.config.epochs,
    )
    return seconds * all_tokens / done.tokens, seconds / max(1, done.pairs)


def _score(trainer: Trainer, scorer: HeldOut, questions: StrPath, head_start: float) -> Scores:
    totals = scorer.score(trainer.state.weights, trainer.config.threads)
    assert totals
    model = trainer.model()
    analogies = None
    with suppress(W2VError):  # no question can be answered
        analogies = evaluate_analogies(model, questions).accuracy
    seconds = head_start + sum(epoch["seconds"] for epoch in trainer.state.epochs)
    loss = totals.mean_loss
    perplexity = perplexity_of(loss) if LOSSES[scorer.network.config.loss].is_normalised else None
    if isinstance(model.predictor, NoisePredictor):
        perplexity = perplexity_of(estimated_loss(scorer, model))
    return Scores(seconds, perplexity, loss, analogies)
