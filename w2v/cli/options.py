"""Options that several commands share. Most follow from the declarations of settings."""

import re
import sys
from collections.abc import Callable, Mapping
from copy import copy
from functools import reduce
from glob import glob
from typing import Any

import click

from w2v.cli.command import CORPUS, OUTPUT, PATH, VECTORS, SettingOption
from w2v.cli.display import say
from w2v.config.declarations import Setting, flag
from w2v.config.request import REQUESTS
from w2v.config.settings import MIX, SETTINGS

Decorator = Callable[[Any], Any]


class _Positive(click.IntRange):
    def __init__(self) -> None:
        super().__init__(min=1)

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        return min(super().convert(value, param, ctx), 2**62)  # so that it fits an int64


POSITIVE = _Positive()
DEFAULT_VECTORS = "vectors.vec"


def _option(name: str, declared: Setting) -> Decorator:
    kind, spelling = declared.kind, flag(name)
    details: dict[str, Any] = {"default": declared.default, "help": declared.help}
    if kind.option_type is bool:
        details["is_flag"] = True
        if declared.default is not False:
            spelling += f"/--no-{spelling[2:]}"
    else:
        details["type"] = PATH if kind.option_type == "path" else kind.option_type
        if not isinstance(kind.allowed, str):
            details["type"] = click.Choice([*kind.allowed])
        details.update(metavar=kind.metavar, multiple=kind.repeatable)
        details["show_default"] = declared.shown or True
    return click.option(spelling, cls=SettingOption, group=declared.group, **details)


def stack(*options: Decorator) -> Decorator:
    """Several options as one decorator."""
    return lambda command: reduce(lambda so_far, option: option(so_far), options[::-1], command)


def settings(*names: str, of: Mapping[str, Setting] = SETTINGS | REQUESTS) -> Decorator:
    """The options of these declared settings."""
    return stack(*(_option(name, of[name]) for name in names))


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user typed. The library knows the defaults of the rest."""
    source = click.get_current_context().get_parameter_source
    return {k: v for k, v in options.items() if source(k) == click.core.ParameterSource.COMMANDLINE}


def check_repeats(command: click.Command, arguments: list[str]) -> None:
    """Report an option that was given two different values, of which click would keep the last.

    For a setting this is a warning, since scripts override settings that way. For a file or a
    column it is an error, since data would be left out. To see every value, the arguments are
    parsed by a copy of the command whose options are all repeatable.
    """
    probe = copy(command)
    probe.params = [copy(param) for param in command.params]
    singles = [p for p in probe.params if isinstance(p, click.Option) and not p.multiple]
    for option in singles:
        option.multiple = True
    context = click.Context(probe, resilient_parsing=True)  # the real parse reports other errors
    typed, rest, _ = probe.make_parser(context).parse_args(list(arguments))
    for option in singles:
        if len(texts := typed.get(option.name or "", ())) < 2:
            continue
        first, *others = option.type_cast_value(context, texts)
        if any(other != first for other in others):
            given = " and ".join(map(repr, texts))
            problem = f"{max(option.opts, key=len)} takes one value, but was given {given}"
            if isinstance(option.type, click.Path) or option.metavar == "COL":
                raise click.UsageError(problem)
            say(f"Warning: {problem}. The last one holds.")
    if isinstance(command, click.Group) and rest and rest[0] in command.commands:
        check_repeats(command.commands[rest[0]], rest[1:])


def or_stdin(corpus: tuple[str, ...]) -> list[str]:
    if not corpus and sys.stdin.isatty():
        raise click.UsageError("name a corpus, or pipe one in")
    paths: list[str] = []
    for path in corpus:  # Windows shells leave wildcards to the program
        is_pattern = sys.platform == "win32" and re.search("[*?]", path)
        paths += sorted(glob(path)) if is_pattern and glob(path) else [path]
    return paths or ["-"]


serving = stack(
    click.option("--mix", default=MIX, help="Weight of co-occurrence (or basket similarity)."),
    click.option(
        "--recency",
        type=float,
        show_default="as training chose",
        help="Decay for each step back in the history.",
    ),
    click.option("--keep-seen", is_flag=True, help="Also recommend items in the history."),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
vector_encoding = click.option(
    "--encoding", default="utf-8", metavar="NAME", help="Character encoding of the vector file."
)
k = click.option("-k", type=POSITIVE, default=10, help="Number of results.")
threshold = click.option(
    "--threshold", type=float, metavar="P", help="Only targets that are at least this likely."
)
top = click.option("--top", type=POSITIVE, help="Use only the first N words.")
loading = stack(top, vector_encoding)
corpus = click.argument("corpus", nargs=-1, type=CORPUS)
vectors = click.argument("vectors", type=VECTORS)
text_output = click.option("-o", "--output", type=OUTPUT, default="-", help="Output; - is stdout.")
model = click.argument("model", type=PATH)
held_out = click.argument("corpus", type=PATH, nargs=-1, required=True)
