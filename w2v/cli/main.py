"""The `w2v` command, and how each kind of failure ends it."""

import gc
import os
import signal
import sys
from typing import Any

import click

import w2v
from w2v.cli import (
    classic,
    compare,
    corpus,
    evaluate,
    options,
    query,
    recommend,
    streams,
    studies,
    train,
    vectors,
)
from w2v.cli.display import show_messages
from w2v.files.writing import is_closed_pipe
from w2v.runtime.errors import SettingsError, W2VError

_SIGNAL_EXIT = 128  # plus the signal's number, as shells report it


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["w2v.arguments"] = list(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            options.check_repeats(self, ctx.meta["w2v.arguments"])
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
    cls=_Commands,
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


for _command in (
    train.train,
    evaluate.evaluate,
    query.similar,
    query.similarity,
    query.analogy,
    query.embed,
    recommend.recommend,
    vectors.convert,
    vectors.info,
    vectors.cluster,
    vectors.plot,
    vectors.align,
    vectors.blend,
    corpus.tokenize,
    corpus.vocab,
    corpus.phrases,
    compare.compare,
    studies.measure,
    studies.diff,
    classic.classic,
):
    cli.add_command(_command)


def main() -> None:
    # A short run would spend a fifth of its time collecting Numba's modules, which hold no garbage.
    gc.set_threshold(200_000)
    os.environ.setdefault(
        "OPENBLAS_THREAD_TIMEOUT", "18"
    )  # its idle threads would spin on our cores
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(_SIGNAL_EXIT + number))
    streams.prepare()
    try:
        cli(prog_name="w2v", windows_expand_args=False)  # a query may be * or ~
    finally:
        gc.freeze()
