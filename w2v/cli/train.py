"""`w2v train`"""

from typing import Any

import click

import w2v
from w2v.cli import options
from w2v.cli.display import progress_display
from w2v.cli.options import PATH
from w2v.config import CHECKPOINT_SECONDS


@click.command(epilog="Example: w2v train --tokenize words --lowercase books/ -o model.w2v")
@options.corpus
@click.option(
    "-o",
    "--output",
    type=PATH,
    default=options.DEFAULT_VECTORS,
    help="A .vec, .txt, .bin or .w2v file; - is stdout.",
)
@options.format
@options.settings(
    "loss", *options.LEARNING, "cutoffs", "div", "adaptive_input", "subwords", "buckets"
)
@click.option(
    "--center/--no-center", default=True, help="Subtract the mean vector from what is exported."
)
@options.settings(*options.COUNTING, *options.READING, *options.TABLES)
@click.option("--save-vocab", type=PATH, help="Write `word count` lines.")
@click.option("--read-vocab", type=PATH, help="Take the words and counts from such a file.")
@click.option("--report", type=PATH, help="Write the settings and each epoch's figures as JSON.")
@click.option("--valid", type=PATH, help="Held-out text to score after each epoch.")
@options.settings("early_stop")
@click.option("--checkpoint", type=PATH, help="A .w2v file to save the run in as it goes.")
@click.option(
    "--checkpoint-every",
    default=CHECKPOINT_SECONDS,
    metavar="SECONDS",
    help="How often, within an epoch.",
)
@click.option("--resume", type=PATH, help="Finish the run in this checkpoint.")
@click.option("--init", type=PATH, help="Start from this model or these vectors.")
@options.settings("freeze", "threads", "seed", "deterministic")
@click.option("--mpi", is_flag=True, help="Be one rank of `mpiexec -n N w2v train --mpi ...`.")
@options.temp_dir
@options.quiet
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
