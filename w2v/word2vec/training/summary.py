"""What a run says of itself: the corpus, the plan, and each epoch."""

import numpy as np

from w2v.config.catalogue import LOSSES
from w2v.config.settings import Config
from w2v.corpus.raw_text import describe_raw_text, describe_wrapping
from w2v.corpus.reader import Corpus
from w2v.runtime.errors import warn
from w2v.runtime.progress import log
from w2v.tokens import MAX_TOKEN_BYTES
from w2v.word2vec.training.network import Network

_SLOW_SECONDS = 120
_MULTIPLY_ADDS_PER_SECOND = 25e9  # of one core in a matrix product, roughly
_FEW_WINDOWS = 20_000  # in a whole run


def describe_corpus(corpus: Corpus, config: Config) -> None:
    stats, lines = corpus.stats, "paragraphs" if config.paragraphs else "lines"
    too_long = f", and {stats.too_long:,} over {MAX_TOKEN_BYTES} bytes long"
    log.info(
        f"Read {stats.lines:,} {lines}, {stats.tokens:,} tokens, {stats.distinct:,} distinct. "
        f"Vocabulary: {len(corpus.vocabulary):,} words. Dropped {stats.tokens - corpus.tokens:,} "
        f"tokens of other words{too_long if stats.too_long else ''}."
    )
    describe_raw_text(corpus.vocabulary.words, config)
    describe_wrapping(corpus, config)


def describe_plan(network: Network, cores: int) -> None:
    """Say what will be trained, and warn if it will be slow or learn little."""
    config, corpus, words = network.config, network.corpus, network.inputs.words
    arch = f"{config.arch} by positions" if config.positions else config.arch
    arch += ", forward," if config.direction == "forward" else ""
    sampled = f" ({config.max_context} sampled)" if config.max_context else ""
    decay = f", weight decay {config.weight_decay:g}" if config.weight_decay else ""
    log.info(
        f"Training {arch} with {config.loss}: dim {config.dim}, window {config.window}{sampled}, "
        f"epochs {config.epochs}, lr {config.lr:g}{decay}, sample {config.sample:g} (keeps "
        f"{network.kept_fraction:.0%} of tokens), threads {config.threads}, seed {config.seed}"
    )
    if description := network.loss.describe():
        log.info(description)
    windows = corpus.tokens * network.kept_fraction * config.epochs
    seconds = 3 * network.cost * windows / (_MULTIPLY_ADDS_PER_SECOND * cores)
    if LOSSES[config.loss].is_baseline and seconds > _SLOW_SECONDS:
        minutes = seconds / 60
        estimate = f"{minutes:.0f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"
        warn(
            f"the full softmax over {words:,} words is slow: this will take about {estimate}. "
            "--loss adaptive also gives exact probabilities, far sooner."
        )
    if windows < max(_FEW_WINDOWS, 10 * int(np.count_nonzero(corpus.vocabulary.counts))):
        remedy = "lower subsampling with --sample 0, " if network.kept_fraction < 0.5 else ""
        warn(
            f"only about {windows:,.0f} tokens will be trained on, too few for useful vectors. "
            f"Give more text, {remedy}or raise --epochs."
        )


def describe_epoch(number: int, epochs: int, record: dict[str, float]) -> None:
    line = f"Epoch {number}/{epochs}: loss {record['loss']:.4f}"
    if "valid_loss" in record:
        line += f", held-out loss {record['valid_loss']:.4f}"
    if "valid_perplexity" in record:
        line += f" (perplexity {record['valid_perplexity']:,.1f})"
    if "valid_precision" in record:
        line += f", held-out precision {record['valid_precision']:.2%}"
    log.info(f"{line}, {record['seconds']:.2f} s")
