"""fastText's two training functions, and its names for their settings."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import w2v
from w2v.compat.fasttext.model import _FastText
from w2v.compat.fasttext.reading import PREFIX, READING, as_pairs, opened, with_labels

_NAMES = {
    "lr": "lr", "dim": "dim", "epoch": "epochs", "minCount": "min_count", "thread": "threads",
    "seed": "seed", "bucket": "buckets", "loss": "loss", "pretrainedVectors": "init",
}  # fmt: skip
_OF_CLASSIFIERS = {
    "wordNgrams": "word_ngrams",
    "label_separator": "label_separator",
    "autotuneValidationFile": "valid",
    "autotuneModelSize": "max_size",
}
_OF_WORDS = {"ws": "window", "neg": "negative", "t": "sample", "model": "arch"}
_SNAKE_CASE = {
    "min_count": "minCount", "word_ngrams": "wordNgrams", "lr_update_rate": "lrUpdateRate",
    "label_prefix": "label", "pretrained_vectors": "pretrainedVectors",
}  # fmt: skip
_WITHOUT_EFFECT = ("verbose", "lrUpdateRate")
_OF_A_SEARCH = ("autotuneMetric", "autotunePredictions", "autotuneDuration")  # which we do not run
# What fastText takes by position, after the input and any model.
_IN_ORDER = """lr dim ws epoch minCount minCountLabel minn maxn neg wordNgrams loss bucket thread
    lrUpdateRate t label verbose pretrainedVectors seed autotuneValidationFile autotuneMetric
    autotunePredictions autotuneDuration autotuneModelSize""".split()  # noqa: SIM905


def _named(positional: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, Any]:
    if len(positional) > len(_IN_ORDER):
        raise TypeError("too many positional arguments")
    given = dict(zip(_IN_ORDER, positional, strict=False))
    for name, value in keywords.items():
        if (name := _SNAKE_CASE.get(name, name)) in given:
            raise TypeError(f"multiple values for argument {name!r}")
        given[name] = value
    return given


def _settings(given: dict[str, Any], own: dict[str, str], ignored: Any = ()) -> dict[str, Any]:
    shortest, longest = given.pop("minn", 0), given.pop("maxn", None)
    names = _NAMES | own
    for name in given.keys() - {*names, *_WITHOUT_EFFECT, *ignored}:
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


def train_supervised(input: Any, *positional: Any, **keywords: Any) -> _FastText:
    """`w2v.supervised` for a file that fastText runs, with fastText's names."""
    from w2v.classify.shipping.budget import Target
    from w2v.classify.train import train_for

    given = _named(positional, keywords)
    prefix, least = given.pop("label", None) or PREFIX, given.pop("minCountLabel", 0)
    settings = _settings(given, _OF_CLASSIFIERS, ignored=(*_OF_WORDS, *_OF_A_SEARCH))
    if settings.get("loss") in ("ns", "one-vs-all"):  # ns estimates what ova computes
        settings["loss"] = "ova"
    if settings.get("subwords", True) is None:
        settings["subwords"] = "none"
    if "valid" in settings:
        opened(settings["valid"], "validation")
    corpus, reading = opened(input, "training"), READING | {"label_prefix": prefix}
    if least > 1:
        corpus = _without_rare_labels(
            corpus, reading | {"label_separator": settings.get("label_separator")}, least
        )
    return _FastText(
        train_for(Target(is_fasttext=True), corpus, reading | settings, w2v.Progress())
    )


def _without_rare_labels(
    path: Any, reading: dict[str, Any], least: int
) -> Iterator[tuple[str, str]]:
    from w2v.classify.labelled import read_labelled
    from w2v.classify.settings import ClassifierConfig

    config = ClassifierConfig(**reading)
    counts = Counter(label for batch in read_labelled(path, config) for label in batch.labels)
    documents = with_labels(read_labelled(path, config), lambda label: counts[label] >= least)
    return as_pairs(documents, config.label_prefix)


def train_unsupervised(
    input: Any, model: str = "skipgram", *positional: Any, **keywords: Any
) -> _FastText:
    """`w2v.train`, with fastText's names and its subwords."""
    given: dict[str, Any] = {"minn": 3, "maxn": 6, "model": model} | _named(positional, keywords)
    prefix = given.pop("label", None) or PREFIX
    settings = _settings(given, _OF_WORDS, ("wordNgrams", "minCountLabel"))
    if not settings["subwords"]:
        settings.pop("buckets", None)
    if settings.get("loss", "ns") != "ns":
        settings.pop("negative", None)
    counts = w2v.count_words(
        opened(input, "training"), min_count=settings.get("min_count"), **READING
    )
    words = {word: count for word, count in counts.items() if not word.startswith(prefix)}
    settings["read_vocab"] = words if len(words) < len(counts) else None
    return _FastText(w2v.train(input, center=False, **READING | settings))
