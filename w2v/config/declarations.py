"""How a setting is declared: once, with its default, its kind of value, its help and its needs.

The option, the check, the keyword and its line in `help()` all follow from the declaration.
A keyword that is gensim's or fastText's is refused with the name that it has here.
"""

import inspect
import numbers
import operator
import re
import textwrap
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import datetime, timezone
from enum import Enum
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

from w2v.runtime.errors import SettingsError

Function = TypeVar("Function", bound=Callable[..., Any])
Columns = str | tuple[str, ...]
# What to use here, and the keywords of theirs that it replaces.
_REPLACES = {
    "the first argument": ["sentences", "corpus_file", "corpus_iterable"],
    "dim": ["vector_size", "size"],
    'arch="skipgram" or arch="cbow"': ["sg"],
    "arch": ["model"],
    'loss="hs" or loss="hs+ns"': ["hs"],
    "lr": ["alpha", "start_alpha"],
    "min_lr": ["min_alpha", "end_alpha"],
    "threads": ["workers", "thread"],
    "epochs": ["iter", "epoch"],
    "max_vocab": ["max_final_vocab", "max_vocab_size"],
    'subwords="3-6"': ["min_n", "max_n", "minn", "maxn"],
    "buckets": ["bucket"],
    "on_epoch": ["callbacks"],
    "nothing: model.epochs always has the loss": ["compute_loss"],
    "window": ["ws"],
    "negative": ["neg"],
    "min_count": ["minCount"],
    "sample": ["t"],
    "init": ["pretrainedVectors"],
}
_UNMATCHED = ("cbow_mean", "hashfxn", "trim_rule", "sorted_vocab", "batch_words")
_COMPAT = "w2v.compat takes gensim's own arguments."


class Group(Enum):
    """The sections of `--help`, in order."""

    COMMON = "Common settings"
    MODEL = "Model and optimisation"
    LOSS = "Settings of one loss"
    TEXT = "Reading text"
    ITEMS = "Items and logs (item2vec)"
    RUN = "Files and long runs"


COMMON, MODEL, LOSS, TEXT, ITEMS, RUN = Group


class Kind(NamedTuple):
    """The type of a setting: how its value is parsed, and how it is described."""

    parse: Callable[[Any], Any]  # gives the value in its standard form, or None if it is invalid
    allowed: str | Collection[str]  # a description for error messages, or the choices
    annotation: str  # for __init__.pyi
    option_type: Any = str
    metavar: str | None = None
    repeatable: bool = False  # its option may be given several times, and every value counts


class Need(NamedTuple):
    """What a setting requires of the others in order to have any effect."""

    is_met: Callable[[Any], object]  # takes the Config
    what: str


@dataclass(frozen=True)
class Setting:
    group: Group
    default: Any
    kind: Kind
    help: str
    shown: str | None = None  # the default in words, where it is chosen at run time
    need: Need | None = None

    def check(self, name: str, value: Any) -> Any:
        """The value in its standard form, or a SettingsError that says what is allowed."""
        if value is None:
            return self.default
        if (standard := self.kind.parse(value)) is None:
            allowed = self.kind.allowed
            allowed = allowed if isinstance(allowed, str) else "one of " + ", ".join(allowed)
            raise SettingsError(f"{flag(name)} must be {allowed}, not {value!r}")
        return standard


def setting(group: Group, default: Any, *details: Any, need: Need | None = None) -> Any:
    """A dataclass field that carries a Setting. `details` are its kind, help and shown default."""
    declaration = replace(Setting(group, default, *details), need=need)
    return field(default=default, metadata={Setting: declaration})


def declared(holder: Any) -> dict[str, Setting]:
    return {each.name: each.metadata[Setting] for each in fields(holder) if each.metadata}


def standardise(holder: Any) -> None:
    for name, declaration in declared(holder).items():
        object.__setattr__(holder, name, declaration.check(name, getattr(holder, name)))


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def takes(settings: Mapping[str, Setting]) -> Callable[[Function], Function]:
    """Spell out a function's `**settings` in its signature and its docstring, and refuse others."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
        names = {*settings, *(parameter.name for parameter in own)}

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            if unknown := keywords.keys() - names:
                named = (f"{name!r}{advice(name, names)}" for name in sorted(unknown))
                raise TypeError("\n".join(f"unexpected keyword argument {each}" for each in named))
            return function(*arguments, **keywords)

        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=each.default)
            for name, each in settings.items()
        ]
        spelt_out = signature.replace(parameters=own + added)
        checked.__dict__.update(__signature__=spelt_out, settings=settings)
        lines = "\n".join(_describe(name, each) for name, each in settings.items())
        checked.__doc__ = f"{inspect.cleandoc(function.__doc__ or '')}\n\nKeywords:\n{lines}\n"
        return cast(Function, checked)

    return decorate


def _describe(name: str, declaration: Setting) -> str:
    text = f"{name}: {declaration.help}"
    if declaration.shown:
        text += f" Default: {declaration.shown}."
    return textwrap.fill(text, 88, initial_indent="    ", subsequent_indent="        ")


def _whole_numbers(values: Any) -> tuple[int, ...]:
    """The integers given as numbers or as digits; empty if any is neither."""
    texts = [str(value).strip() for value in values] if hasattr(values, "__iter__") else []
    return tuple(map(int, texts)) if all(re.fullmatch(r"-?\d{1,30}", t) for t in texts) else ()


def choice(choices: Collection[str]) -> Kind:
    return Kind(lambda v: str(v) if isinstance(v, str) and v in choices else None, choices, "str")


def whole(least: int, most: int) -> Kind:
    def standard(value: Any) -> int | None:
        return next((n for n in _whole_numbers([value]) if least <= n <= most), None)

    limits = f"from {least} to {most:,}" if most < 2**62 else f"of at least {least}"
    return Kind(standard, f"a whole number {limits}", "int", int)


def real(low: float, high: float) -> Kind:
    def standard(value: Any) -> float | None:
        is_allowed = isinstance(value, numbers.Real) and low <= float(value) <= high
        return float(value) if is_allowed else None

    return Kind(standard, f"a number from {low:g} to {high:g}", "float", float)


def or_word(kind: Kind, word: str, metavar: str) -> Kind:
    def standard(value: Any) -> Any:
        return word if isinstance(value, str) and value == word else kind.parse(value)

    return Kind(standard, f"{kind.allowed}, or {word}", f"{kind.annotation} | str", str, metavar)


def _switch(value: Any) -> bool | None:
    """A bool, a NumPy bool, 0 or 1. Text such as "false" is refused."""
    return None if hasattr(value, "__len__") or value not in (0, 1) else bool(value)


def _ranks(value: Any) -> tuple[int, ...] | None:
    ranks = _whole_numbers(value.split(",") if isinstance(value, str) else value)
    return ranks if ranks and all(map(operator.lt, (0, *ranks), (*ranks, 2**31))) else None


def _lengths(value: Any) -> tuple[int, int] | None:
    sizes = _whole_numbers(value.split("-") if isinstance(value, str) else value)
    is_range = len(sizes) in (1, 2) and 1 <= sizes[0] <= sizes[-1] <= 32
    return (sizes[0], sizes[-1]) if is_range else None


def _bytes(value: Any) -> int | None:
    """A number, or text such as 2MB. The units are decimal, but for KiB, MiB and GiB."""
    found = re.fullmatch(r"(?i)\s*(\d{1,15}(?:\.\d*)?|\.\d+)\s*(?:([kmg])(i?))?b?\s*", str(value))
    if not found:
        return None
    power = 1 + "kmg".index(found[2].lower()) if found[2] else 0
    return round(float(found[1]) * (1024 if found[3] else 1000) ** power) or None


def _encoding(value: Any) -> str | None:
    try:
        "".encode(value)
    except (LookupError, TypeError, ValueError):
        return None
    return str(value)


def _date_format(value: Any) -> str | None:
    """One that reads back a date that it wrote, and has no slip that would misorder dates."""
    try:
        datetime.strptime(datetime(2001, 2, 3, tzinfo=timezone.utc).strftime(value), value)
    except (TypeError, ValueError, re.error):
        return None
    codes = set(re.findall("%(.)", value))
    lacks_month, ignores_pm = "d" in codes and not codes & {*"mbB"}, codes & {*"Ip"} == {"p"}
    return value if codes and not lacks_month and not ignores_pm else None


def _delimiter(value: Any) -> str | None:
    is_text = isinstance(value, str) and re.fullmatch(r"[^\r\n\0]+", value)
    return {"tab": "\t", r"\t": "\t", "space": " "}.get(value, value) if is_text else None


def _quote(value: Any) -> str | None:
    return value if isinstance(value, str) and re.fullmatch(r"none|[^\s\0]", value) else None


def _column(value: Any) -> str | None:
    return str(value) if isinstance(value, str | numbers.Integral) else None


def _columns(value: Any) -> Columns | None:
    """A tuple of distinct names; or a plain name if there is one, as model files store it."""
    names = [_column(each) for each in (value if isinstance(value, list | tuple) else [value])]
    if not names or None in names:
        return None
    distinct = tuple(dict.fromkeys(map(str, names)))
    return distinct[0] if len(distinct) == 1 else distinct


def column_names(columns: Columns | None) -> list[str]:
    """The value of --text, --group-by or --order-by as a list."""
    return [columns] if isinstance(columns, str) else list(columns or ())


def source(annotation: str = "StrPath") -> Kind:
    """A path, or an object given in its place. It is checked only when it is opened."""
    allowed = "a name that is not empty"
    return Kind(lambda v: None if isinstance(v, str) and not v else v, allowed, annotation, "path")


SWITCH = Kind(_switch, "True or False", "bool", bool)
RANKS = Kind(_ranks, "increasing ranks from 1 to 2^31, such as 2000,10000", "Sequence[int]")
LENGTHS = Kind(
    _lengths, "a range of lengths from 1 to 32, like 3-6", "tuple[int, int] | str", str, "MIN-MAX"
)
SIZE = Kind(_bytes, "a size such as 500kB or 2MB", "int | str", str, "SIZE")
CODEC = Kind(_encoding, "a text encoding such as utf-8, utf-16 or cp1252", "str", str, "NAME")
_CODES = "in strptime's codes, such as %d/%m/%Y %H:%M, where %m is the month and %p needs %I"
DATE_FORMAT = Kind(_date_format, _CODES, "str", str, "FORMAT")
DELIMITER = Kind(_delimiter, "characters such as ; or ::, or tab, space or none", "str", str, "X")
QUOTE = Kind(_quote, "one character, or none", "str", str, "C")
COLUMN = Kind(_column, "a column's name", "str", str, "COL")
COLUMNS = Kind(
    _columns, "a column's name, or a list of names", "str | Sequence[str]", str, "COL", True
)


def as_switch(name: str, value: Any) -> bool:
    return bool(Setting(Group.COMMON, False, SWITCH, "").check(name, value))


def advice(keyword: str, known: set[str]) -> str:
    """What to tell someone who gave a keyword that is not among those known."""
    from difflib import get_close_matches

    for ours, theirs in _REPLACES.items():
        if keyword in theirs:
            return f". Here, use {ours}; {_COMPAT}"
    if keyword in _UNMATCHED:
        return f". It has no counterpart here; {_COMPAT}"
    close = get_close_matches(keyword, known, 1)
    return f". Did you mean {close[0]!r}?" if close else ""
