"""fastText's models of words, whole, so that they predict and can be trained further."""

from dataclasses import replace

import numpy as np

from w2v.config.settings import MAX_WINDOW, Config
from w2v.foreign.fasttext.layout import LOSS_CODES, MODEL_CODES, tree_of
from w2v.foreign.fasttext.vectors import FastTextVectors
from w2v.runtime.errors import SettingsError
from w2v.vectors.store import Vectors
from w2v.word2vec.models.model import Model
from w2v.word2vec.models.parts import Parts
from w2v.word2vec.models.writing import FASTTEXT_NEGATIVE

_NS_EXPONENT = 0.5


def whole_model(vectors: FastTextVectors) -> Model | Vectors:
    """The vectors alone, if the file has no output side, or settings that no run of ours has."""
    settings, weights = vectors.settings, dict(vectors.weights)
    try:
        config = Config(
            arch="skipgram" if settings.model == MODEL_CODES["skipgram"] else "cbow",
            loss={code: name for name, code in LOSS_CODES.items()}.get(settings.loss, ""),
            dim=settings.dim,
            window=settings.window if settings.window <= MAX_WINDOW else "all",
            epochs=settings.epochs,
            lr=0.05,  # fastText's default: a file does not say
            negative=settings.negative or 5,
            ns_exponent=_NS_EXPONENT,
            sample=settings.sample,
            min_count=settings.min_count,
            subwords=settings.lengths,
            buckets=settings.buckets if settings.lengths else Config.buckets,
            weight_decay=0,
            center=False,
            rules=vectors.tokenizer.rules,
        )
    except SettingsError:
        return vectors
    if "output" not in weights or vectors.counts is None:
        return vectors
    words, parts = vectors.words, Parts()
    if config.subwords:
        parts = Parts(buckets=np.arange(config.buckets, dtype=np.int32), composed=vectors.matrix)
    else:
        weights["input"] = weights["input"][: len(words)]
    if config.loss == "hs":
        parts = replace(parts, tree=tree_of(vectors.counts))
        weights["nodes"] = weights.pop("output")[:-1][::-1]
    corpus = {"lines": None, "tokens": vectors.tokens, "vocabulary": len(words)}
    notes = {FASTTEXT_NEGATIVE: settings.negative}
    return Model(config, words, vectors.counts, weights, parts, corpus, epochs=[], notes=notes)
