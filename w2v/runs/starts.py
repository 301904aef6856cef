"""The three ways to start a run: afresh, from earlier vectors, or from a checkpoint."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from w2v.config.catalogue import ITEM_COUNTS, reach
from w2v.config.request import Request
from w2v.config.settings import Config, parse_settings
from w2v.corpus.idfile import IdFile
from w2v.corpus.reader import Corpus, CountedText
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import Counts, Vocabulary, read_vocabulary
from w2v.files import StrPath
from w2v.runs.checkpoints import Checkpoint
from w2v.runs.transport import Transport
from w2v.runtime.errors import NothingToLearnError
from w2v.runtime.progress import Progress
from w2v.tokens import MAX_TOKEN_BYTES
from w2v.word2vec.models.parts import without
from w2v.word2vec.models.words import WordModel
from w2v.word2vec.training import summary
from w2v.word2vec.training.heldout import require_pairs
from w2v.word2vec.training.trainer import Origin
from w2v.word2vec.training.word_task import WordTask


def read(
    corpus: Source,
    given: Mapping[str, Any],
    request: Request,
    transport: Transport,
    progress: Progress,
) -> WordTask:
    """Read what the request names, and start as it asks."""

    origin = Origin()
    if request.resume:
        origin = checkpoint = Checkpoint(request.resume)
        config = checkpoint.config(given, transport.size, request.valid is not None)
        encoded = checkpoint.encode(CountedText(corpus, config, request.temp_dir, progress))
    else:
        earlier = None
        if request.init is not None:
            from w2v.runs.warm_start import Earlier

            earlier = Earlier(request.init, given, corpus)
            if request.freeze_words is not None:
                earlier.freeze_only(request.freeze_words)
        config = earlier.config if earlier else Config.from_options(given)
        text = CountedText(corpus, config, request.temp_dir, progress)
        vocabulary = choose_vocabulary(text, config, request.read_vocab)
        if earlier:
            origin = earlier
            vocabulary = earlier.extend(vocabulary, text, request.read_vocab is not None)
        encoded = encode_for_training(text, vocabulary, config)
    task, parts = WordTask.of(config, encoded, transport.cores), origin.parts()
    if config.keeps_counts:
        parts = reach(ITEM_COUNTS).with_item_counts(parts, encoded, task.config)
    task = replace(task, origin=origin, parts=parts)
    if not request.resume:
        summary.describe_corpus(encoded, config)
    if request.valid is None:
        return task
    valid = CountedText(request.valid, config, request.temp_dir).encode(encoded.vocabulary)
    require_pairs(valid)
    if isinstance(origin, Checkpoint):
        origin.check_valid(valid)
    return replace(task, valid=valid)


def choose_vocabulary(text: CountedText, config: Config, read_vocab: Counts | None) -> Vocabulary:
    if read_vocab is None:
        return text.vocabulary(config.min_count, config.max_vocab)
    counts = read_vocabulary(read_vocab, config.tokenizer)
    return Vocabulary.ranked([*counts], [*counts.values()], config.min_count, config.max_vocab)


def encode_for_training(text: CountedText, vocabulary: Vocabulary, config: Config) -> Corpus:
    """The encoded corpus, or an error that says why nothing could be learned from it."""
    stats = text.stats
    if not stats.tokens:
        limit = f" of {MAX_TOKEN_BYTES} bytes or fewer" if stats.too_long else ""
        raise NothingToLearnError(f"the corpus is empty: it has no tokens{limit}")
    if np.count_nonzero(vocabulary.counts) < 2:
        raise NothingToLearnError(
            f"fewer than two words reach --min-count {config.min_count} (the corpus has "
            f"{stats.tokens:,} tokens, {stats.distinct:,} distinct). Lower it, or give more text."
        )
    corpus = text.encode(vocabulary)
    if not corpus.tokens:
        raise NothingToLearnError(
            "no word of the given vocabulary is in the corpus; is it tokenized alike?"
        )
    return corpus


def share(task: WordTask | None, transport: Transport, temp_dir: StrPath | None) -> WordTask:
    """Rank 0's task, with a copy of the corpus on each rank: they need no common disk."""
    if task and transport.size == 1:
        return task
    header: Any = None
    if task:
        needed = without(task.parts, "companion", "follower")  # only rank 0 saves the model
        header = task.config, task.origin, needed, task.corpus.vocabulary, task.corpus.stats
    config, origin, parts, vocabulary, stats = transport.share(header)
    ids, blocks = IdFile(temp_dir), task.corpus.ids.blocks() if task else iter(())
    while (block := transport.share(next(blocks, None))) is not None:
        if not task:
            ids.append(block)
    return task or WordTask(config, Corpus(ids, vocabulary, stats), origin, parts=parts)


def untrained_model(counts: Mapping[str, int], init: Any, given: Mapping[str, Any]) -> WordModel:
    """The model that a run with this vocabulary, and with any `init`, would start from."""
    request = Request(init=init, read_vocab=counts)
    task = read([list(counts)], parse_settings(given), request, Transport(), Progress())
    return task.model(task.origin.state(task.network))
