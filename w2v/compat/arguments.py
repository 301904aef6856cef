"""gensim's arguments as the keywords of `w2v.train`."""

import math
import re
import secrets
from typing import Any

import numpy as np

import w2v
from w2v.compat.refusals import Unsupported, require_defaults
from w2v.foreign.fasttext.layout import NEGATIVE

MIN_LR = 1e-12  # the lowest learning rate that w2v accepts
_WIDEST_WINDOW = 10_000

_GENSIM_NAMES = {
    "dim": "vector_size",
    "lr": "alpha",
    "min-lr": "min_alpha",
    "threads": "workers",
    "subwords": "min_n and max_n",
    "buckets": "bucket",
    "ns-exponent": "ns_exponent",
    "min-count": "min_count",
}


def seed_of(model: Any) -> int:
    """The model's seed; or a random one, as gensim allows `seed=None`."""
    return secrets.randbits(32) if model.seed is None else model.seed


def settings_of(model: Any) -> dict[str, Any]:
    """`w2v.train`'s settings, read anew since a script may change the model's attributes."""
    require_defaults(cbow_mean=(model.cbow_mean or model.sg, 1), null_word=(model.null_word, 0))
    losses = [name for name, is_on in (("hs", model.hs), ("ns", model.negative > 0)) if is_on]
    if not losses:
        raise Unsupported("hs=0 with negative=0 would train nothing: pass hs=1, or some negatives")
    noise = {"negative": int(model.negative), "ns_exponent": model.ns_exponent}
    settings = {
        "arch": "skipgram" if model.sg else "cbow",
        "loss": "+".join(losses),
        **(noise if "ns" in losses else {}),
        **model._subwords(),
        "dim": model.vector_size,
        # No sentence of gensim's is longer than our widest window, so a wider one takes it all.
        "window": int(model.window) if model.window <= _WIDEST_WINDOW else "all",
        "shrink_windows": bool(model.shrink_windows),
        "epochs": model.epochs,
        "lr": model.alpha or MIN_LR,
        "min_lr": max(model.min_alpha, 0),
        "sample": min(model.sample or 0, 1),
        "threads": int(model.workers),
        "seed": seed_of(model) + model.train_count,
        "min_count": 0,  # the vocabulary is already chosen
        "center": False,
        "weight_decay": 0,
    }
    try:
        w2v.Config(**settings)
    except w2v.SettingsError as error:
        named = re.sub(r"--([\w-]+)", lambda flag: _GENSIM_NAMES.get(flag[1], flag[1]), str(error))
        raise Unsupported(named) from None
    return settings


def attributes_for(model: w2v.WordModel) -> dict[str, Any] | None:
    """gensim's attributes for a model from elsewhere; None if it has what gensim's cannot."""
    config = model.config
    is_tokenized = config.tokenizer.words or config.lowercase or config.phrases
    has_more = config.positions or config.adaptive_input or config.has_items or model.offset.any()
    if config.loss not in ("hs", "ns", "hs+ns") or is_tokenized or has_more or config.preset:
        return None
    same = ("ns_exponent", "epochs", "min_count", "shrink_windows")
    attributes = {name: getattr(config, name) for name in same} | {
        "sg": int(config.arch == "skipgram"),
        "hs": int("hs" in config.loss),
        "negative": config.negative if "ns" in config.loss else model.notes.get(NEGATIVE, 0),
        "window": _WIDEST_WINDOW + 1 if config.window == "all" else config.window,
        "sample": 0 if config.sample == 1 else config.sample,  # gensim takes 1 for a count
        "corpus_count": model.corpus["lines"] or 0,
        "corpus_total_words": model.corpus["tokens"],
    }
    if config.subwords:
        attributes |= {"min_n": config.subwords[0], "max_n": config.subwords[1]}
    return attributes | ({"bucket": config.buckets} if config.subwords else {})


def learning_rates(model: Any, epochs: range, pace: float, words: int) -> dict[str, float]:
    """The initial and final learning rates for these epochs of gensim's schedule.

    gensim measures an epoch's progress against the total that it was told. `pace` is the true size
    over that total, so at 2 the learning rate falls twice as fast. gensim's falls after each batch
    and stops at `min_alpha`; w2v's falls in a straight line, which is given the same mean.
    """
    if pace == 1:
        done = np.array([epochs.start, epochs.stop])
    else:
        batches = max(1, math.ceil(words / model.batch_words))
        done = epochs.start + pace * np.arange(batches) / batches
    rates = model.alpha - (model.alpha - model.min_alpha) * done / model.epochs
    rates = np.maximum(rates, max(model.min_alpha, MIN_LR))
    mean = rates.mean()
    reach = min(rates[0] - mean, mean - rates[-1])
    first, last = rates if pace == 1 else (mean + reach, mean - reach)
    return {"lr": max(float(first), MIN_LR), "min_lr": float(last)}
