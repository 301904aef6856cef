"""Options that several commands share. Most follow from the declarations of settings."""

import re
import sys
from collections.abc import Callable
from copy import copy
from glob import glob
from typing import Any, TypeVar

import click

from w2v import files
from w2v.cli.display import say, show_messages
from w2v.config.declarations import Setting, flag
from w2v.config.request import REQUESTS
from w2v.config.settings import MIX, SETTINGS

Command = TypeVar("Command", bound=Callable[..., Any])


class _Positive(click.IntRange):
    def __init__(self) -> None:
        super().__init__(min=1)

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        return min(super().convert(value, param, ctx), 2**62)  # no count of anything is larger


PATH = click.Path(allow_dash=True, readable=False)
POSITIVE = _Positive()
DEFAULT_VECTORS = "vectors.vec"


def _option(name: str, declaration: Setting) -> Callable[[Command], Command]:
    kind, spelling = declaration.kind, flag(name)
    details: dict[str, Any] = {"default": declaration.default, "help": declaration.help}
    if kind.typed_as is bool:
        if declaration.default is not False:
            spelling += f"/--no-{spelling[2:]}"
        return click.option(spelling, is_flag=True, **details)
    typed_as = PATH if kind.typed_as == "path" else kind.typed_as
    details["type"] = typed_as if isinstance(kind.allowed, str) else click.Choice([*kind.allowed])
    return click.option(
        spelling,
        metavar=kind.metavar,
        multiple=kind.repeatable,
        show_default=declaration.shown or True,
        **details,
    )


def settings(*names: str) -> Callable[[Command], Command]:
    """The options of these declared settings."""

    def decorate(command: Command) -> Command:
        for name in reversed(names):
            command = _option(name, (SETTINGS | REQUESTS)[name])(command)
        return command

    return decorate


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user typed. The library knows the defaults of the rest."""
    source = click.get_current_context().get_parameter_source
    return {k: v for k, v in options.items() if source(k) == click.core.ParameterSource.COMMANDLINE}


def check_repeats(command: click.Command, arguments: list[str]) -> None:
    """Of two different values for an option that takes one, click keeps the last in silence.

    That is how a script overrides a setting, so it is only said. But a file or a column that was
    named and then left out would be lost data, so that is refused. The arguments are parsed by a
    copy of the command whose options collect every value.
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
    if sys.platform == "win32":  # whose shells leave patterns to the program
        is_pattern = re.compile("[*?]").search
        return [n for p in corpus for n in (is_pattern(p) and sorted(glob(p))) or [p]] or ["-"]
    return list(corpus) or ["-"]


def serving(command: Command) -> Command:
    """How recommendations are made."""
    for option in (
        click.option("--keep-seen", is_flag=True, help="The history's own items may be answers."),
        click.option(
            "--recency",
            type=float,
            show_default="as training chose",
            help="Each older item weighs this times the next.",
        ),
        click.option(
            "--mix",
            default=MIX,
            help="The weight of counts, or of likeness in a basket, beside input . output.",
        ),
    ):
        command = option(command)
    return command


def check_plot(plot: str | None, corpus: list[str], *other_inputs: str | None) -> None:
    from w2v.plots.figures import check_figure_path

    if plot is not None:
        check_figure_path(plot)
        files.check_outputs([plot], [*files.expand_folders(corpus), *other_inputs])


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
k = click.option("-k", type=POSITIVE, default=10, help="How many answers.")
top = click.option("--top", type=POSITIVE, help="Use only the first N words.")
corpus = click.argument("corpus", nargs=-1, type=PATH)
vectors = click.argument("vectors", type=PATH)
temp_dir, format = settings("temp_dir"), settings("format")
text_output = click.option(
    "-o", "--output", type=PATH, default="-", help="Where to write; - is stdout."
)
