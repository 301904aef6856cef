"""A model's perplexity on held-out text."""

from dataclasses import dataclass, replace
from typing import Any

from w2v.config.catalogue import LOSSES
from w2v.config.declarations import column_names, takes
from w2v.config.reading import READING
from w2v.config.settings import LOG_COLUMNS, only
from w2v.corpus import sources
from w2v.corpus.reader import Corpus, CountedText
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import Vocabulary
from w2v.files import StrPath
from w2v.runtime.errors import W2VError
from w2v.runtime.machine import usable_cores
from w2v.runtime.progress import Progress
from w2v.word2vec.models.loading import as_word_model
from w2v.word2vec.models.model import Model
from w2v.word2vec.training.heldout import HeldOut, for_perplexity, perplexity_of

HELD_OUT_SETTINGS = only(*READING, *LOG_COLUMNS, "threads")


@dataclass(frozen=True)
class Perplexity:
    """A score on held-out text: `perplexity` is e^`loss`, the mean -log P(target) of `pairs`."""

    perplexity: float
    loss: float
    pairs: int
    tokens: int
    unknown_tokens: int
    unigram_perplexity: float  # the baseline to beat: that of the training counts alone


def count_as_trained(
    model: Model, corpus: Source, settings: dict[str, Any], progress: Progress | None = None
) -> CountedText:
    """Other text, tokenized as the model's was. A column of text is sought only in a table."""
    corpus = sources.resolve(corpus)
    config = model.config.for_other_text(settings)
    if not (
        settings.get("text") or sources.is_table(corpus, column_names(config.text), config.layout)
    ):
        config = replace(config, text=None)
    return CountedText(corpus, config, progress=progress)


def read_as_trained(
    model: Model, corpus: Source, settings: dict[str, Any], progress: Progress | None = None
) -> Corpus:
    """Other text, as the ids of the model's vocabulary."""
    text = count_as_trained(model, corpus, settings, progress)
    return text.encode(Vocabulary(model.words, model.counts))


@takes(HELD_OUT_SETTINGS)
def evaluate_perplexity(
    model: Model | StrPath, corpus: Source, *, progress: Progress | None = None, **settings: Any
) -> Perplexity:
    """The exact perplexity of a model trained with hs, hs+ns, adaptive or softmax.

    Out-of-vocabulary words are dropped, the rest are subsampled as in training with a fixed seed,
    and every pair within the whole window is scored.
    """
    model = as_word_model(model, "eval perplexity")
    config = for_perplexity(model.config.resolved())
    if not LOSSES[config.loss].is_normalised:
        raise W2VError(
            f"--loss {config.loss} gives no exact probabilities, so it has no perplexity. `w2v "
            "train --valid` reports its held-out loss, and for ns `w2v compare` estimates one."
        )
    held_out = read_as_trained(model, corpus, settings, progress)
    scorer = HeldOut(config, held_out, model.parts)
    threads = settings.get("threads") or usable_cores()
    others = {*LOSSES[model.config.loss].arrays} - {*LOSSES[config.loss].arrays}
    weights = {
        name: rows for name, rows in model.weights.items() if f"weights/{name}" not in others
    }
    totals = scorer.score(scorer.network.adopt(weights), threads, progress)
    assert totals
    tokens = held_out.stats.tokens
    return Perplexity(
        perplexity_of(totals.mean_loss),
        totals.mean_loss,
        totals.pairs,
        tokens,
        tokens - held_out.tokens,
        scorer.unigram_perplexity(),
    )
