"""The three ways to start a run: afresh, from earlier vectors, or from a checkpoint."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from w2v.config.request import Request
from w2v.config.settings import Config, ResolvedConfig
from w2v.corpus.idfile import IdFile
from w2v.corpus.reader import Corpus, CountedText
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import Counts, Vocabulary, read_vocabulary
from w2v.files import StrPath
from w2v.recommend.counts import with_item_counts
from w2v.runs.checkpoints import Checkpoint
from w2v.runs.transport import Transport
from w2v.runs.warm_start import Earlier
from w2v.runtime.errors import NothingToLearnError
from w2v.runtime.machine import usable_cores
from w2v.runtime.progress import Progress
from w2v.tokens import MAX_TOKEN_BYTES
from w2v.word2vec.models.parts import Parts
from w2v.word2vec.training import summary
from w2v.word2vec.training.heldout import require_pairs
from w2v.word2vec.training.state import Origin


@dataclass(frozen=True)
class Start:
    """All that a trainer needs."""

    config: ResolvedConfig
    corpus: Corpus
    origin: Origin = field(default_factory=Origin)
    valid: Corpus | None = None  # on rank 0
    parts: Parts = field(default_factory=Parts)  # from the origin, and from the stages before
    pilot_seconds: float = 0.0


def fresh(config: Config, corpus: Corpus, cores: int | None = None) -> Start:
    if corpus.longest_line < 2:
        raise NothingToLearnError(
            "no line has two words of the vocabulary, and windows never cross lines. Put each "
            "sentence or sequence on one line, with spaces between its words, or lower --min-count."
        )
    resolved = config.for_corpus(corpus.tokens, len(corpus.vocabulary), cores or usable_cores())
    return Start(resolved, corpus)


def read(
    corpus: Source,
    given: Mapping[str, Any],
    request: Request,
    transport: Transport,
    progress: Progress,
) -> Start:
    """Read what the request names, and start as it asks."""

    origin = Origin()
    if request.resume:
        origin = checkpoint = Checkpoint(request.resume)
        config = checkpoint.config(given, transport.size, request.valid is not None)
        encoded = checkpoint.encode(CountedText(corpus, config, request.temp_dir, progress))
    else:
        earlier = None if request.init is None else Earlier(request.init, given, corpus)
        if earlier and request.freeze_words is not None:
            earlier.freeze_only(request.freeze_words)
        config = earlier.config if earlier else Config.from_options(given)
        text = CountedText(corpus, config, request.temp_dir, progress)
        vocabulary = choose_vocabulary(text, config, request.read_vocab)
        if earlier:
            origin = earlier
            vocabulary = earlier.extend(vocabulary, text, request.read_vocab is not None)
        encoded = encode_for_training(text, vocabulary, config)
    start = fresh(config, encoded, transport.cores)
    parts = with_item_counts(origin.parts(), encoded, start.config)
    start = replace(start, origin=origin, parts=parts)
    if not request.resume:
        summary.describe_corpus(encoded, config)
    if request.valid is None:
        return start
    valid = CountedText(request.valid, config, request.temp_dir).encode(encoded.vocabulary)
    require_pairs(valid)
    if isinstance(origin, Checkpoint):
        origin.check_valid(valid)
    return replace(start, valid=valid)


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


def share(start: Start | None, transport: Transport, temp_dir: StrPath | None) -> Start:
    """Rank 0's start, with a copy of the corpus on each rank: they need no common disk."""
    if start and transport.size == 1:
        return start
    header: Any = None
    if start:
        needed = replace(start.parts, items=None)  # only rank 0 saves the model
        header = start.config, start.origin, needed, start.corpus.vocabulary, start.corpus.stats
    config, origin, parts, vocabulary, stats = transport.share(header)
    ids, blocks = IdFile(temp_dir), start.corpus.ids.blocks() if start else iter(())
    while (block := transport.share(next(blocks, None))) is not None:
        if not start:
            ids.append(block)
    return start or Start(config, Corpus(ids, vocabulary, stats), origin, parts=parts)
