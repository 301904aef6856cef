"""The settings of a training run: their defaults and their checks, for the shell and for Python."""

import numbers
import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from w2v.errors import SettingsError
from w2v.tokens import Tokenizer

ARCHITECTURES = ("skipgram", "cbow")
LOSSES = ("ns", "hs", "adaptive", "softmax")
OWN_SETTINGS = {"ns": ("negative", "ns_exponent"), "adaptive": ("cutoffs", "div")}
TOKENIZERS = ("whitespace", "words")
ENCODING_ERRORS = ("strict", "replace")
FORMATS = ("text", "binary", "w2v", "glove", "npy", "projector")
VECTOR_SETS = ("input", "output", "sum")
ANALOGY_METHODS = ("add", "mul")
PHRASE_THRESHOLDS = {"word2phrase": 100.0, "npmi": 0.5}
EVALUATED_WORDS = 300_000
CHECKPOINT_SECONDS = 300.0

MAX_DIM = 10_000
MAX_WINDOW = 10_000
_CHOICES = {
    "arch": ARCHITECTURES,
    "loss": LOSSES,
    "tokenize": TOKENIZERS,
    "encoding_errors": ENCODING_ERRORS,
}
_WHOLE_RANGES = {
    "dim": (1, MAX_DIM),
    "window": (1, MAX_WINDOW),
    "negative": (1, 1_000),
    "min_count": (0, 2**63 - 1),
    "epochs": (1, 1_000_000),
    "threads": (1, 1_024),
    "seed": (0, 2**64 - 1),
    "max_vocab": (2, 2**31 - 1),
    "buckets": (1, 2**31 - 1),
}
_REAL_RANGES = {"lr": (1e-12, 1e6), "sample": (0, 1), "ns_exponent": (-10, 10), "div": (1, 1e6)}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True)
class Config:
    """Each field is an option of `w2v train`. None is chosen from the corpus, or is off."""

    arch: str = "skipgram"
    loss: str = "ns"
    dim: int = 100
    window: int | str | None = None
    negative: int = 5
    ns_exponent: float | None = None
    min_count: int = 5
    max_vocab: int | None = None
    epochs: int | None = None
    lr: float | None = None
    sample: float | None = None
    threads: int | None = None
    seed: int = 1
    center: bool = True
    tokenize: str = "whitespace"
    lowercase: bool = False
    encoding: str = "utf-8"
    encoding_errors: str = "strict"
    cutoffs: tuple[int, ...] | str = "auto"
    div: float | None = None
    adaptive_input: bool = False
    subwords: tuple[int, int] | None = None
    buckets: int = 2_000_000
    group_by: str | None = None
    item: str | None = None
    order_by: str | None = None
    early_stop: bool = False
    freeze: bool = False
    deterministic: bool = False

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            value = field.default if value is None else _checked(field.name, value)
            object.__setattr__(self, field.name, value)

    @property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.tokenize == "words", self.lowercase)

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> "Config":
        """The settings that a user gave; one that would have no effect is refused."""
        config = cls(**options)
        banded = config.loss == "adaptive" or config.adaptive_input
        needs = {
            "negative": (config.loss == "ns", "--loss ns"),
            "ns_exponent": (config.loss == "ns", "--loss ns"),
            "cutoffs": (banded, "--loss adaptive or --adaptive-input"),
            "div": (banded, "--loss adaptive or --adaptive-input"),
            "buckets": (config.subwords, "--subwords"),
            "group_by": (config.item, "--item"),
            "item": (config.group_by, "--group-by"),
            "order_by": (config.group_by, "--group-by and --item"),
        }
        for name, (satisfied, other) in needs.items():
            if options.get(name) is not None and not satisfied:
                raise SettingsError(f"{flag(name)} needs {other}")
        if config.subwords and config.adaptive_input:
            raise SettingsError("--subwords and --adaptive-input do not go together")
        if config.group_by and config.tokenize == "words":
            raise SettingsError("--tokenize words does not go with --group-by: a cell is one item")
        if config.freeze and options.get("center"):
            raise SettingsError("--center would move the vectors that --freeze keeps fixed")
        return config

    @classmethod
    def for_reading(cls, options: Mapping[str, Any], *others: str) -> "Config":
        """The settings of work that only reads a corpus."""
        allowed = {"tokenize", "lowercase", "encoding", "encoding_errors", *others}
        if unknown := options.keys() - allowed:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        return cls(**options)

    def for_corpus(self, tokens: int, words: int, threads: int) -> "Config":
        """These settings with every open choice made. docs/training.md gives the reasons."""
        items = self.group_by is not None
        epochs = 10 * (7e6 / tokens) ** 0.25 / (1 if self.loss in ("ns", "hs") else 2)
        chosen = {
            "window": "all" if items and not self.order_by else 5,
            "ns_exponent": 0.0 if items else 0.75,
            "epochs": min(50, max(5, round(epochs))),
            "lr": 0.05,
            "sample": 0.0 if items else float(f"{max(3e-4, 1 / words):.1g}"),
            "threads": threads,
        }
        changes: dict[str, Any] = {k: v for k, v in chosen.items() if getattr(self, k) is None}
        return replace(self, center=self.center and not self.freeze, **changes)


def refuse_settings(job: str, options: Mapping[str, Any], *names: str) -> None:
    """Refuse those of `train`'s settings that another job cannot honour."""
    if given := [name for name in names if options.get(name)]:
        raise SettingsError(f"{job} does not take {flag(given[0])}")


def as_switch(name: str, value: Any) -> bool:
    """True or False, also as NumPy or as 0 and 1 gives them. Text such as "false" is refused."""
    if hasattr(value, "__len__") or value not in (None, 0, 1):
        raise SettingsError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def _checked(name: str, value: Any) -> Any:
    """The value in its standard form, or a SettingsError that says what is allowed."""

    def refuse(allowed: str) -> SettingsError:
        return SettingsError(f"{flag(name)} must be {allowed}, not {value!r}")

    if (name, value if isinstance(value, str) else None) in (
        ("window", "all"),
        ("cutoffs", "auto"),
    ):
        return value
    if type(vars(Config)[name]) is bool:
        return as_switch(name, value)
    if name in _CHOICES and not (isinstance(value, str) and value in _CHOICES[name]):
        raise refuse("one of " + ", ".join(_CHOICES[name]))
    if name in _WHOLE_RANGES:
        least, most = _WHOLE_RANGES[name]
        number = _whole_numbers([value])
        if not number or not least <= number[0] <= most:
            limits = f"from {least} to {most:,}" if most < 2**30 else f"of at least {least}"
            raise refuse(f"a whole number {limits}" + (", or all" if name == "window" else ""))
        return number[0]
    if name in _REAL_RANGES:
        low, high = _REAL_RANGES[name]
        if not isinstance(value, numbers.Real) or not low <= float(value) <= high:
            raise refuse(f"a number from {low:g} to {high:g}")
        return float(value)
    if name == "cutoffs":
        cutoffs = _whole_numbers(value.split(",") if isinstance(value, str) else value)
        if not cutoffs or not all(map(operator.lt, (0, *cutoffs), (*cutoffs, 2**31))):
            raise refuse("auto, or increasing ranks from 1 to 2^31, such as 2000,10000")
        return cutoffs
    if name == "subwords":
        sizes = _whole_numbers(value.split("-") if isinstance(value, str) else value)
        if len(sizes) not in (1, 2) or not 1 <= sizes[0] <= sizes[-1] <= 32:
            raise refuse("a range of lengths from 1 to 32, such as 3-6")
        return sizes[0], sizes[-1]
    if name == "encoding":
        try:
            "".encode(value)
        except (LookupError, TypeError, ValueError):
            raise refuse("a text encoding such as utf-8, utf-16 or cp1252") from None
    if not isinstance(value, str | numbers.Integral):
        raise refuse("a column's name")
    return str(value)


def _whole_numbers(values: Any) -> tuple[int, ...]:
    """The integers given as numbers or as digits; empty if any is neither."""
    texts = [str(value).strip() for value in values] if hasattr(values, "__iter__") else []
    return (
        tuple(map(int, texts)) if all(re.fullmatch(r"-?\d{1,30}", text) for text in texts) else ()
    )
