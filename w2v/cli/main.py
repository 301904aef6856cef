"""The `w2v` command, and how each kind of failure ends it."""

import os
import signal
import sys
from typing import Any

import click

import w2v
from w2v.cli import quickly, streams
from w2v.cli.command import Commands
from w2v.cli.display import show_messages
from w2v.cli.from_fasttext import check_spellings
from w2v.cli.options import check_repeats
from w2v.files.writing import is_closed_pipe
from w2v.runtime.errors import SettingsError, W2VError

_SIGNAL_EXIT = 128  # plus the signal's number, as shells report it
_SECTIONS = {
    "Train and evaluate": "train:train classify:supervised evaluate:eval classic:classic "
    "train:compile",
    "Query": "query:similar query:similarity query:analogy query:embed predict:predict "
    "recommend:recommend",
    "Inspect vectors": "vectors:info vectors:cluster vectors:plot",
    "Transform vectors": "vectors:convert vectors:align vectors:blend",
    "Prepare a corpus": "corpus:tokenize corpus:vocab corpus:phrases",
    "Run experiments": "studies:compare studies:measure studies:diff",
}


def _commands(places: str) -> Commands:
    return Commands({place.partition(":")[2]: place for place in places.split()})


class _Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, places in _SECTIONS.items():
            commands = _commands(places).values()
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:10}", c.get_short_help_str(80)) for c in commands])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["w2v.arguments"] = list(args)
        check_spellings(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            check_repeats(self, ctx.meta["w2v.arguments"])
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except SettingsError as error:
            raise click.UsageError(streams.escape_controls(str(error))) from error
        except W2VError as error:
            streams.settle_stdout()
            raise click.ClickException(streams.escape_controls(str(error))) from error
        except KeyboardInterrupt as stop:
            sys.exit(_SIGNAL_EXIT + getattr(stop, "signal_number", signal.SIGINT))
        except MemoryError as error:
            raise click.ClickException(f"out of memory. {error}") from error
        except OSError as error:
            streams.discard(1)
            if is_closed_pipe(error):
                sys.exit(0)
            raise click.ClickException(streams.escape_controls(str(error))) from error


@click.group(
    cls=_Program,
    commands=_commands(" ".join(_SECTIONS.values())),
    context_settings={
        "help_option_names": ["-h", "--help"],
        "show_default": True,
        "max_content_width": 100,
    },
    epilog="Example: w2v train corpus.txt && w2v similar vectors.vec king",
)
@click.version_option(w2v.__version__, message="w2v %(version)s")
@click.option("-q", "--quiet", is_flag=True, help="Print only warnings and errors on stderr.")
def cli(quiet: bool) -> None:
    """Train, query and evaluate word2vec embeddings."""
    show_messages(quiet)


def main() -> None:
    # OpenBLAS's idle threads would otherwise spin on the cores that training needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(_SIGNAL_EXIT + number))
    streams.prepare()
    with quickly.whole_process():
        cli(prog_name="w2v", windows_expand_args=False)  # a query may be * or ~
