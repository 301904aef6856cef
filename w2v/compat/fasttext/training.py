"""fastText's two training functions, and its names for their settings."""

from typing import Any

import w2v
from w2v.compat.fasttext.model import PREFIX, READING, _FastText
from w2v.compat.files import existing
from w2v.compat.refusals import Unsupported, require_defaults

_NAMES = {
    "lr": "lr", "dim": "dim", "epoch": "epochs", "minCount": "min_count", "thread": "threads",
    "seed": "seed", "bucket": "buckets", "loss": "loss", "pretrainedVectors": "init",
}  # fmt: skip
_OF_CLASSIFIERS = {"wordNgrams": "word_ngrams", "label_separator": "label_separator"}
_OF_WORDS = {"ws": "window", "neg": "negative", "t": "sample", "model": "arch"}
_SNAKE_CASE = {
    "min_count": "minCount", "word_ngrams": "wordNgrams", "lr_update_rate": "lrUpdateRate",
    "label_prefix": "label", "pretrained_vectors": "pretrainedVectors",
}  # fmt: skip
_WITHOUT_EFFECT = ("verbose", "lrUpdateRate")


def _settings(given: dict[str, Any], own: dict[str, str], ignored: Any = ()) -> dict[str, Any]:
    given = {_SNAKE_CASE.get(name, name): value for name, value in given.items()}
    require_defaults(minCountLabel=(max(1, given.pop("minCountLabel", 0)), 1))
    shortest, longest = given.pop("minn", 0), given.pop("maxn", None)
    names = _NAMES | own
    for name in given.keys() - {*names, *_WITHOUT_EFFECT, *ignored}:
        if name.startswith("autotune"):
            raise Unsupported(f"w2v.compat cannot honour {name}; its defaults follow the corpus")
        raise TypeError(f"unexpected keyword argument {name!r}")
    settings = {
        names[name]: value for name, value in given.items() if name in names and value != ""
    }
    if longest is not None:
        settings["subwords"] = (max(1, shortest), longest) if longest >= max(1, shortest) else None
    if not settings.get("buckets", 1):
        del settings["buckets"]
        settings["subwords"] = None
    return settings


def train_supervised(input: Any, **arguments: Any) -> _FastText:
    """`w2v.supervised`, with fastText's names."""
    prefix = arguments.pop("label", None) or arguments.pop("label_prefix", PREFIX)
    settings = _settings(arguments, _OF_CLASSIFIERS, ignored=_OF_WORDS)
    if settings.get("loss") in ("ns", "one-vs-all"):  # ns estimates what ova computes
        settings["loss"] = "ova"
    if settings.get("subwords", True) is None:
        settings["subwords"] = "none"
    return _FastText(w2v.supervised(existing(input), label_prefix=prefix, **READING | settings))


def train_unsupervised(input: Any, model: str = "skipgram", **arguments: Any) -> _FastText:
    """`w2v.train`, with fastText's names and its subwords."""
    settings = _settings(
        {"minn": 3, "maxn": 6, "model": model} | arguments, _OF_WORDS, ("wordNgrams", "label")
    )
    if not settings["subwords"]:
        settings.pop("buckets", None)
    if settings.get("loss", "ns") != "ns":
        settings.pop("negative", None)
    prefix = arguments.get("label") or arguments.get("label_prefix", PREFIX)
    counts = w2v.count_words(existing(input), min_count=settings.get("min_count"), **READING)
    words = {word: count for word, count in counts.items() if not word.startswith(prefix)}
    settings["read_vocab"] = words if len(words) < len(counts) else None
    return _FastText(w2v.train(input, center=False, **READING | settings))
