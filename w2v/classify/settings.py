"""The settings of a classifier. docs/classifying.md gives the reasons for the defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from w2v.config import declarations as kinds
from w2v.config.catalogue import LABEL_LOSSES
from w2v.config.declarations import (
    COMMON,
    LOSS,
    MODEL,
    TEXT,
    Columns,
    Need,
    choice,
    real,
    setting,
    whole,
)
from w2v.config.reading import LAYOUT, READING, Reading
from w2v.config.request import REQUESTS
from w2v.config.settings import MAX_DIM, SETTINGS, Config
from w2v.runtime.errors import SettingsError
from w2v.tokens import VERBATIM

LABEL_PREFIX = "__label__"
MISSING = ("NULL", r"\N", "N/A", "#N/A", "NaN")  # NA, nan and None are also names of things

_SUBWORDS = kinds.or_word(kinds.LENGTHS, "none", "MIN-MAX|none")
_PREFIX = kinds.Kind(
    lambda text: text if isinstance(text, str) and text.split() == [text] else None,
    "text with no space in it",
    "str",
    metavar="P",
)
_TEXT = Need(lambda config: config.text, "--text")
_NO_TABLE = Need(lambda config: not config.text, "lines or files, and not a table")
_VALUES = kinds.COLUMNS._replace(allowed="a cell's text, or a list of them", metavar="VALUE")
_HS = Need(lambda config: config.loss and "tree" in LABEL_LOSSES[config.loss].settings, "--loss hs")


def _as_in_train(name: str, **changes: Any) -> Any:
    declaration = replace(SETTINGS[name], **changes)
    return field(default=declaration.default, metadata={kinds.Setting: declaration})


@dataclass(frozen=True, kw_only=True)
class ClassifierConfig(Reading):
    """Each setting is an option of `w2v supervised`. None means chosen from the corpus."""

    loss: Any = setting(
        COMMON,
        None,
        choice(LABEL_LOSSES),
        "Full, hierarchical or adaptive softmax, or one-vs-all.",
        "ova if a document has several labels or none; else softmax, or adaptive past 2,000 labels",
    )
    dim: Any = setting(
        COMMON, None, whole(1, MAX_DIM), "Dimension of a document's vector.", "by the labels"
    )
    epochs: Any = setting(
        COMMON, None, whole(1, 1_000_000), "Passes over the corpus.", "4 to 20, by corpus size"
    )
    lr: Any = setting(COMMON, None, real(1e-12, 1e6), "Initial learning rate.", "0.5")
    word_ngrams: int = setting(COMMON, 2, whole(1, 32), "Also use runs of up to so many words.")
    subwords: Any = setting(
        COMMON,
        None,
        _SUBWORDS,
        "Also use character n-grams of these lengths.",
        "3-4, for the rarer words; 1-4 in a file for fastText",
    )
    balance: float = setting(
        COMMON, 0.0, real(0, 1), "From 0 to 1: how far to treat the labels as equally common."
    )
    max_size: Any = setting(
        COMMON, None, kinds.SIZE, "Make the best classifier whose file fits, such as 2MB."
    )
    threads: int | None = _as_in_train("threads")
    seed: int = _as_in_train("seed")
    max_vocab: int | None = _as_in_train("max_vocab")
    min_count: int = setting(
        MODEL, 1, whole(0, 2**63 - 1), "Ignore words and n-grams with a lower count."
    )
    buckets: int = setting(MODEL, 1 << 24, whole(1, 1 << 30), "Hash buckets for the n-grams.")
    tree: str = setting(
        LOSS,
        "learned",
        choice(("huffman", "learned")),
        "Hierarchical softmax's tree: built from the labels' counts, or from their documents.",
        need=_HS,
    )
    tokenize: str = _as_in_train("tokenize", default="wordpunct")
    lowercase: bool = _as_in_train("lowercase", default=True)
    label: Columns | None = setting(
        TEXT,
        None,
        kinds.COLUMNS,
        "A table's label column; repeated, each is a label, with 0 or 1.",
        need=_TEXT,
    )
    label_prefix: str = setting(TEXT, LABEL_PREFIX, _PREFIX, "What a label's token starts with.")
    label_separator: str | None = setting(
        TEXT,
        None,
        kinds.DELIMITER._replace(metavar="SEP"),
        "What separates the labels in a cell, such as , or |. With none, a cell is one label.",
    )
    label_from: str | None = setting(
        TEXT,
        None,
        choice(("first-word", "folder")),
        "A line's first word is its label; or each file is a document, labelled by its folder.",
        need=_NO_TABLE,
    )
    missing: Columns | None = setting(
        TEXT,
        None,
        _VALUES,
        "A label cell that counts as empty; repeatable.",
        " ".join(MISSING),
        need=_TEXT,
    )
    # Whether `dim` was given, and so stays the width of a vector. The rows may be narrower.
    keeps_dim: bool = False
    sums_subwords: bool = False  # into their word's row. Format version 3 does not.
    learns_none: bool = False  # from the documents that have no label

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "ClassifierConfig":
        """The settings that a user gave; one that would have no effect is refused."""
        config = cls(**options)
        if config.text and not config.label:
            raise SettingsError("--text needs --label: the table's column of labels")
        if config.text and config.paragraphs:
            raise SettingsError("--paragraphs does not go with --text: a row is one document")
        config.refuse_without_effect(options)
        return config

    @property
    def takes_mean(self) -> bool:
        """Whether it is in fastText's form, which has fastText's tokens too."""
        return self.rules == VERBATIM

    @property
    def has_ngrams(self) -> bool:
        """Whether there are any features but words."""
        return self.word_ngrams > 1 or bool(self.subwords) or self.tokenizer.symbols

    @property
    def width(self) -> int:
        """The dimensions that a row may use. In fastText's form, one holds the biases."""
        return self.dim - self.takes_mean

    def as_config(self, **more: Any) -> Config:
        """The settings by which the core reads the text, and with `more`, trains on it."""
        shared = (*READING, "rules", "threads", "seed")
        return Config(**{name: getattr(self, name) for name in shared} | more)


CLASSIFIER_SETTINGS = kinds.declared(ClassifierConfig)
LABELLING = ("label", "label_prefix", "label_separator", "label_from", "missing")
LABELLED_LAYOUT = ("paragraphs", *LAYOUT, *LABELLING)

_HELP = {
    "output": "The classifier's file: .w2v, or for fastText to run, .ftz or .bin.",
    "valid": "Labelled documents, scored after each epoch and used to calibrate.",
    "init": "Word vectors, which let it use words that the corpus lacks.",
    "temp_dir": "Folder for the encoded corpus (8 bytes a feature).",
}
CLASSIFIER_REQUESTS = {
    name: replace(REQUESTS[name], help=_HELP.get(name, REQUESTS[name].help))
    for name in (*_HELP, "report", "checkpoint", "checkpoint_every", "resume")
}
_LABELLED = kinds.source("LabelledSource")
CLASSIFIER_REQUESTS["valid"] = replace(CLASSIFIER_REQUESTS["valid"], kind=_LABELLED)
