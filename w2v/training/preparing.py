"""From a corpus as the user gave it to one that can be trained on, and a summary of the way."""

from dataclasses import replace

import numpy as np

from w2v.config import Config
from w2v.corpus.idfile import IdFile
from w2v.corpus.reader import Corpus, CountedText
from w2v.corpus.vocabulary import Vocabulary, read_vocabulary
from w2v.errors import W2VError, warn
from w2v.files import StrPath
from w2v.progress import log
from w2v.tokens import MAX_TOKEN_BYTES
from w2v.training.network import Network
from w2v.training.transport import Transport

_SLOW_SECONDS = 120
_MULTIPLY_ADDS_PER_SECOND = 25e9  # of one core in a matrix product, roughly
_FEW_WINDOWS = 20_000  # in a whole run


def choose_vocabulary(text: CountedText, config: Config, read_vocab: StrPath | None) -> Vocabulary:
    if read_vocab is None:
        return text.vocabulary(config.min_count, config.max_vocab)
    counts = read_vocabulary(read_vocab, config.tokenizer)
    return Vocabulary.ranked(
        list(counts), list(counts.values()), config.min_count, config.max_vocab
    )


def encode_for_training(text: CountedText, vocabulary: Vocabulary, config: Config) -> Corpus:
    """The encoded corpus, or an error that says why nothing could be learned from it."""
    tally = text.tally
    if not tally.tokens:
        skipped = f" of {MAX_TOKEN_BYTES} bytes or fewer" if tally.too_long else ""
        raise W2VError(f"the corpus is empty: it has no tokens{skipped}")
    if np.count_nonzero(vocabulary.counts) < 2:
        raise W2VError(
            f"fewer than two words reach --min-count {config.min_count} (the corpus has "
            f"{tally.tokens:,} tokens, {tally.distinct:,} distinct). Lower it, or give more text."
        )
    corpus = text.encode(vocabulary)
    if not corpus.tokens:
        raise W2VError("no word of the given vocabulary is in the corpus; is it tokenized alike?")
    if corpus.longest_line < 2:
        raise W2VError(
            "no line has two words of the vocabulary, and windows never cross lines. Put each "
            "sentence or sequence on one line, with spaces between its words, or lower --min-count."
        )
    skipped = (
        f", and {tally.too_long:,} over {MAX_TOKEN_BYTES} bytes long" if tally.too_long else ""
    )
    log.info(
        f"Read {tally.lines:,} lines, {tally.tokens:,} tokens, {tally.distinct:,} distinct. "
        f"Vocabulary: {len(vocabulary):,} words. Dropped {tally.tokens - corpus.tokens:,} tokens "
        f"of other words{skipped}."
    )
    return corpus


def share_corpus(corpus: Corpus | None, transport: Transport, temp_dir: StrPath | None) -> Corpus:
    """Rank 0's corpus, in a temporary file on every rank: they need no common disk."""
    if transport.size == 1 and corpus:
        return corpus
    shell = transport.share(corpus and replace(corpus, ids=None))  # type: ignore[arg-type]
    assert shell
    ids, blocks = IdFile(temp_dir), corpus.ids.blocks() if corpus else iter(())
    while (block := transport.share(next(blocks, None))) is not None:
        if not corpus:
            ids.append(block)
    return corpus or replace(shell, ids=ids)


def announce(network: Network, corpus: Corpus, workers: int) -> None:
    """Say what will be trained, and warn if it will be slow or learn little."""
    config, words = network.config, len(network.vocabulary)
    log.info(
        f"Training {config.arch} with {config.loss}: dim {config.dim}, window {config.window}, "
        f"epochs {config.epochs}, lr {config.lr:g}, sample {config.sample:g} (keeps "
        f"{network.kept_share:.0%} of tokens), threads {config.threads}, seed {config.seed}"
    )
    if description := network.loss.describe():
        log.info(description)
    windows = corpus.tokens * network.kept_share * (config.epochs or 1)
    seconds = 3 * network.cost * windows / (_MULTIPLY_ADDS_PER_SECOND * workers)
    if config.loss == "softmax" and seconds > _SLOW_SECONDS:
        estimate = (
            f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.0f} hours"
        )
        warn(
            f"the full softmax over {words:,} words is slow: this will take about {estimate}. "
            "--loss adaptive also gives exact probabilities, far sooner."
        )
    if windows < max(_FEW_WINDOWS, 10 * int(np.count_nonzero(network.vocabulary.counts))):
        remedy = "lower subsampling with --sample 0, " if network.kept_share < 0.5 else ""
        warn(
            f"only about {windows:,.0f} tokens will be trained on, too few for useful vectors. "
            f"Give more text, {remedy}or raise --epochs."
        )
