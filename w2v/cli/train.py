"""`w2v train` and `w2v compile`"""

from typing import Any

import click

import w2v
from w2v.cli import options
from w2v.cli.command import PATH, command
from w2v.cli.display import progress_display
from w2v.config.request import REQUESTS
from w2v.config.settings import SETTINGS


@command("w2v train --tokenize words --lowercase books/ -o model.w2v")
@options.corpus
@click.option(
    "-o", "--output", type=PATH, default=options.DEFAULT_VECTORS, help=REQUESTS["output"].help
)
@options.settings(*SETTINGS, *(name for name in REQUESTS if name != "output"))
def train(corpus: tuple[str, ...], output: str, **chosen: Any) -> None:
    """Train vectors on files, folders or piped text.

    A line is a sequence: windows never cross lines. Files may be compressed.
    """
    w2v.train(
        options.or_stdin(corpus),
        output=output,
        progress=progress_display(),
        **options.given(chosen),
    )


@command("w2v compile")
def compile() -> None:
    """Compile every training loop for this CPU now, so that no later run waits."""
    from w2v.tools import warmup

    warmup.compile_all(progress_display())
