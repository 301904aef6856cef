"""gensim's arguments as the keywords of `w2v.train`."""

import math
import re
from typing import Any

import w2v
from w2v.compat.refusals import Unsupported, require_defaults

_THEIRS = {
    "dim": "vector_size",
    "lr": "alpha",
    "min-lr": "min_alpha",
    "threads": "workers",
    "subwords": "min_n and max_n",
    "buckets": "bucket",
    "ns-exponent": "ns_exponent",
    "min-count": "min_count",
}


def settings_of(model: Any, tokens: int) -> dict[str, Any]:
    """From the model's attributes as they are now, since scripts change them between calls."""
    require_defaults(
        cbow_mean=(model.cbow_mean or model.sg, 1),
        max_vocab_size=(model.max_vocab_size, None),
        null_word=(model.null_word, 0),
        sorted_vocab=(model.sorted_vocab, 1),
        shrink_windows=(model.shrink_windows, True),
        hashfxn=(model.hashfxn, hash),
    )
    if bool(model.hs) == (model.negative > 0):
        raise Unsupported(
            f"w2v.compat trains one loss, so it cannot honour hs={model.hs} with negative="
            f"{model.negative}. Pass hs=1, negative=0; or hs=0 with some negatives."
        )
    sample = model.sample or 0
    if sample >= 1:  # a count, above which words are thinned out
        sample = min(1, int(sample * (3 + math.sqrt(5)) / 2) / max(tokens, 1))
    noise = {"negative": model.negative, "ns_exponent": model.ns_exponent}
    settings = {
        "arch": "skipgram" if model.sg else "cbow",
        **({"loss": "hs"} if model.hs else {"loss": "ns", **noise}),
        **model._subwords(),
        "dim": model.vector_size,
        "window": model.window,
        "epochs": model.epochs,
        "lr": model.alpha,
        "min_lr": max(model.min_alpha, 0),
        "sample": sample,
        "threads": model.workers,
        "seed": model.seed + model.train_count,
        "min_count": 0,  # the vocabulary is already chosen
        "center": False,
        "weight_decay": 0,
    }
    try:
        w2v.Config(**settings)
    except w2v.SettingsError as error:
        named = re.sub(r"--([\w-]+)", lambda flag: _THEIRS.get(flag[1], flag[1]), str(error))
        raise Unsupported(named) from None
    return settings
