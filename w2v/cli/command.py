"""What all commands share: help in sections, --quiet, and checking outputs before any work."""

import os
from collections import UserDict
from collections.abc import Callable
from typing import Any

import click

from w2v import files
from w2v.cli.display import show_messages
from w2v.config.catalogue import reach
from w2v.config.declarations import Group

# A parameter's type tells `check_outputs` what the command does with the path.
PATH = click.Path(allow_dash=True, readable=False)  # any other file
CORPUS, VECTORS, OUTPUT, VECTORS_OUTPUT, PLOT = (
    click.Path(allow_dash=True, readable=False) for _ in range(5)
)
_LONGEST_UNGROUPED_HELP = 12  # options


class Commands(UserDict[str, Any]):
    """Commands by name. Each is given as "module:function", and imported only if it is run."""

    def __getitem__(self, name: str) -> click.Command:
        return reach(f"w2v.cli.{self.data[name]}")


class SettingOption(click.Option):
    def __init__(self, *args: Any, group: Group, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.group = group


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the command's own options, and then its settings by group."""
        sections: dict[str, list[Any]] = {"Options": []} | {group.value: [] for group in Group}
        is_long = len(self.params) > _LONGEST_UNGROUPED_HELP
        for param in self.get_params(ctx):
            title = param.group.value if is_long and isinstance(param, SettingOption) else "Options"
            if isinstance(param, click.Option):
                sections[title].append(param.get_help_record(ctx))
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        check_outputs(ctx)
        return super().invoke(ctx)


def check_outputs(ctx: click.Context) -> None:
    """Refuse an output that cannot be written, or that is one of the command's inputs."""

    def paths(kind: click.Path) -> list[Any]:
        found: list[Any] = []
        for param in ctx.command.params:
            if param.type is kind and (value := ctx.params[str(param.name)]) is not None:
                found += value if isinstance(value, tuple) else [value]
        return found

    outputs, inputs = paths(OUTPUT) + paths(PLOT), paths(PATH) + paths(VECTORS)
    for plot in paths(PLOT):
        from w2v.tools.figures import check_figure_path

        check_figure_path(plot)
    for output in paths(VECTORS_OUTPUT):  # some formats are a pair of files
        from w2v.vectors.formats import input_paths, output_paths

        outputs += output_paths(output, ctx.params["format"])
        inputs += [file for path in paths(VECTORS) for file in input_paths(path)]
    if outputs:
        corpus = ["-"] if ctx.params.get("corpus") == () else paths(CORPUS)
        for path in corpus:
            inputs += files.expand_folders([path]) if os.path.isdir(path) else [path]
        files.check_outputs(outputs, inputs)


def _be_quiet(_: click.Context, __: click.Parameter, is_given: bool) -> None:
    if is_given:
        show_messages(quiet=True)


def command(example: str, name: str | None = None) -> Callable[[Callable[..., Any]], Command]:
    """Make a function a command, whose help ends with the example."""
    help = "Print only warnings and errors on stderr."
    quiet = click.option(
        "-q", "--quiet", is_flag=True, expose_value=False, callback=_be_quiet, help=help
    )
    create = click.command(name, cls=Command, epilog=f"Example: {example}")
    return lambda function: quiet(create(function))
