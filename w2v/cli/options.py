"""Options that several commands share. Their defaults and checks are Config's."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click

from w2v import config
from w2v.cli.display import show_messages
from w2v.config import Config, flag

Command = TypeVar("Command", bound=Callable[..., Any])


class _Positive(click.IntRange):
    def __init__(self) -> None:
        super().__init__(min=1)

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        return min(super().convert(value, param, ctx), 2**62)  # no count of anything is larger


PATH = click.Path(allow_dash=True, readable=False)
POSITIVE = _Positive()
DEFAULT_VECTORS = "vectors.vec"


def _chosen(
    kind: Any, help: str, default: str | None = None, metavar: str | None = None
) -> dict[str, Any]:
    return {
        "type": kind,
        "help": help,
        "metavar": metavar,
        **({"show_default": default} if default else {}),
    }


_SETTINGS: dict[str, dict[str, Any]] = {
    "arch": _chosen(
        click.Choice(config.ARCHITECTURES), "Predict from each context word, or from their mean."
    ),
    "loss": _chosen(
        click.Choice(config.LOSSES),
        "Negative sampling, or the hierarchical, adaptive or full softmax.",
    ),
    "dim": _chosen(int, "Numbers in a vector."),
    "window": _chosen(
        str,
        "Context words on each side, or all of the line.",
        "5; all for unordered items",
        "N|all",
    ),
    "epochs": _chosen(int, "Passes over the corpus.", "5 to 50, by corpus size"),
    "lr": _chosen(float, "Starting rate; it falls linearly to zero.", "0.05"),
    "sample": _chosen(
        float,
        "Thin out words above this frequency; 0 is off.",
        "0.0003, or more for few words; 0 for items",
    ),
    "negative": _chosen(int, "Noise words a window, for ns."),
    "ns_exponent": _chosen(float, "Draw noise words by count to this power.", "0.75; 0 for items"),
    "cutoffs": _chosen(str, "Ranks where adaptive clusters begin.", metavar="auto|N,N,..."),
    "div": _chosen(
        float, "Narrow each rarer cluster or band by this factor.", "4 with given cut-offs"
    ),
    "adaptive_input": {"is_flag": True, "help": "Give rarer words narrower input rows."},
    "subwords": _chosen(str, "Also learn character n-grams of these lengths.", metavar="MIN-MAX"),
    "buckets": _chosen(int, "Hash buckets for the n-grams."),
    "min_count": _chosen(int, "Drop words seen fewer times."),
    "max_vocab": _chosen(int, "Keep only this many of the commonest words."),
    "tokenize": _chosen(
        click.Choice(config.TOKENIZERS), "Split at whitespace, or cut words out of raw text."
    ),
    "lowercase": {"is_flag": True, "help": "Lower-case the text."},
    "encoding": _chosen(str, "The text's encoding.", metavar="NAME"),
    "encoding_errors": _chosen(
        click.Choice(config.ENCODING_ERRORS), "Refuse invalid bytes, or replace them."
    ),
    "group_by": _chosen(
        str, "Read a CSV or TSV log: this column names a row's sequence.", metavar="COL"
    ),
    "item": _chosen(str, "The log's column of items.", metavar="COL"),
    "order_by": _chosen(str, "The log's column of numbers or ISO dates.", metavar="COL"),
    "threads": _chosen(int, "Worker threads.", "the usable cores"),
    "seed": _chosen(int, "Seed of every random choice."),
    "deterministic": {"is_flag": True, "help": "The same bytes for the same seed and threads."},
    "early_stop": {
        "is_flag": True,
        "help": "Stop when the --valid loss stops falling; keep the best epoch.",
    },
    "freeze": {"is_flag": True, "help": "Keep the vectors of --init fixed."},
}
LEARNING = ("arch", "dim", "window", "epochs", "lr", "sample", "negative", "ns_exponent")
ENCODING = ("encoding", "encoding_errors")
READING = ("tokenize", "lowercase", *ENCODING)
COUNTING = ("min_count", "max_vocab")
TABLES = ("group_by", "item", "order_by")


def settings(*names: str) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for name in reversed(names):
            option = click.option(flag(name), default=getattr(Config, name), **_SETTINGS[name])
            command = option(command)
        return command

    return decorate


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user typed. The library knows the defaults of the rest."""
    source = click.get_current_context().get_parameter_source
    return {k: v for k, v in options.items() if source(k) == click.core.ParameterSource.COMMANDLINE}


def or_stdin(corpus: tuple[str, ...]) -> list[str]:
    if not corpus and sys.stdin.isatty():
        raise click.UsageError("name a corpus, or pipe one in")
    return list(corpus) or ["-"]


def _be_quiet(_: click.Context, __: click.Parameter, is_given: bool) -> None:
    if is_given:
        show_messages(quiet=True)


quiet = click.option(
    "-q",
    "--quiet",
    is_flag=True,
    expose_value=False,
    callback=_be_quiet,
    help="Print only warnings and errors on stderr.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
vector_encoding = click.option(
    "--encoding", default="utf-8", metavar="NAME", help="The encoding of a vector file's words."
)
top = click.option("--top", type=POSITIVE, help="Use only the first N words.")
corpus = click.argument("corpus", nargs=-1, type=PATH)
vectors = click.argument("vectors", type=PATH)
temp_dir = click.option(
    "--temp-dir", type=PATH, help="Where the encoded corpus waits (4 bytes a token)."
)
format = click.option(
    "--format", type=click.Choice(config.FORMATS), help="Overrides the output's extension."
)
text_output = click.option(
    "-o", "--output", type=PATH, default="-", help="Where to write; - is stdout."
)
