"""Refusing a corpus whose labels were plainly misread, before any time is spent on training."""

import unicodedata

from w2v.classify.bags import LabelledText
from w2v.classify.labelled import where_labels_are
from w2v.classify.settings import ClassifierConfig
from w2v.runtime.errors import NothingToLearnError, W2VError, warn

_IF_WHOLE = "If that is one label, pass --label-separator none."
# With each, how many labels it must join before that is plain. Names have spaces more often.
_SEPARATORS = {",": 1, "|": 1, ";": 1, " ": 3}


def check_labels(text: LabelledText, config: ClassifierConfig) -> None:
    labels = text.labels.words
    if not text.documents:
        raise NothingToLearnError("the corpus is empty")
    if not labels:
        raise NothingToLearnError(f"no document has a label. {where_labels_are(config)}")
    if len(labels) == 1 and len(text.taught) == text.labelled:
        raise NothingToLearnError(
            f"every label is {labels[0]!r}, and a classifier needs two or more. Give the other "
            "documents a label of their own."
        )
    _check_columns_are_not_swapped(text, config)
    if config.takes_mean:
        _check_fasttext_reads(labels)
    if config.label_separator is None:
        if not config.text:
            _check_tokens_end(labels, config.label_prefix)
        _check_are_single(labels)
    _warn_of_near_misses(labels)


def _check_columns_are_not_swapped(text: LabelledText, config: ClassifierConfig) -> None:
    """Labels that outnumber the words, and outrun the texts, can only be the texts themselves."""
    labels, tokens = text.labels, text.tokens
    label_words = sum(len(label.split()) * count for label, count in labels.items())
    if config.text and len(labels) > len(tokens) > 0 and label_words >= tokens.counts.sum():
        raise W2VError(
            f"--label {config.label} has {len(labels):,} different values, such as "
            f"{labels.words[0][:40]!r}, and --text has only {len(tokens):,} different words. Are "
            "the two swapped?"
        )


def _check_fasttext_reads(labels: list[str]) -> None:
    for label in labels:
        if "\0" in label or "\n" in label:
            raise W2VError(f"fastText's files cannot hold the label {label!r}")
    if spaced := [label for label in labels if " " in label or "\t" in label]:
        warn(
            f"fastText gives labels such as {spaced[0]!r} whole, but `fasttext test` cannot read "
            "one that has a space"
        )


def _check_tokens_end(labels: list[str], prefix: str) -> None:
    """A label's token runs on to the next space, through a comma or another label."""
    with_comma = [label for label in labels if "," in label]
    before_commas = {label.partition(",")[0] for label in with_comma}
    run_on = [
        label for label in labels if label[-1] in ",;" or (len(prefix) > 1 and prefix in label)
    ]
    if not run_on and 2 * len(before_commas) < len(with_comma) and not _joined(labels, ","):
        run_on = with_comma
    if run_on:
        raise W2VError(
            f"only a space ends a label, so {prefix + run_on[0][:60]!r} would be one. Put a space "
            f"after each label's name. {_IF_WHOLE}"
        )


def _check_are_single(labels: list[str]) -> None:
    for separator, fewest in _SEPARATORS.items():
        if len(joined := _joined(labels, separator)) >= fewest:
            spelt = "space" if separator == " " else repr(separator)
            raise W2VError(
                f"{joined[0][:60]!r} looks like several labels. If it is, pass --label-separator "
                f"{spelt}. {_IF_WHOLE}"
            )


def _joined(labels: list[str], separator: str) -> list[str]:
    """The labels that have a separator, if their parts plainly recur: alone, or in many others."""
    parts = {label: label.strip("[]{}").split(separator) for label in labels if separator in label}
    alone = {label.strip("[]{}") for label in labels}
    of_labels = [label for label, own in parts.items() if alone.issuperset(map(str.strip, own))]
    if 2 * len(of_labels) > len(parts):
        return of_labels
    distinct = {part.strip() for own in parts.values() for part in own}
    # In `country, city` a part keeps to its place. In a list of tags it does not.
    firsts = {own[0].strip() for own in parts.values()}
    later = {part.strip() for own in parts.values() for part in own[1:]}
    do_mix = separator != " " and 2 * len(firsts & later) >= len(firsts)
    return [*parts] if do_mix and len(distinct) < len(parts) else []


def _warn_of_near_misses(labels: list[str]) -> None:
    first_of: dict[str, str] = {}
    for label in labels:
        first = first_of.setdefault(unicodedata.normalize("NFKC", label).lower().rstrip("."), label)
        if first != label:
            return warn(
                f"{first!r} and {label!r} are two labels. If they are one, spell them alike."
            )
