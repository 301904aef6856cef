"""`w2v compare`"""

from dataclasses import asdict
from typing import Any

import click

import w2v
from w2v.cli import options
from w2v.cli.display import percent, print_json, print_rows, progress_display
from w2v.cli.options import PATH
from w2v.config import settings
from w2v.config.catalogue import COMPARED
from w2v.runtime.progress import format_bytes


@click.command(epilog="Example: w2v compare corpus.txt --epochs 3 --plot losses.png")
@options.corpus
@click.option("--losses", default=",".join(COMPARED), metavar="LOSS,...", help="Those to train.")
@click.option("--valid", type=PATH, show_default="5% of the corpus", help="Held-out text.")
@click.option("--questions", type=PATH, default="builtin", help="The analogy file or named set.")
@click.option(
    "--softmax-seconds", default=120.0, help="Only estimate a full softmax that would take longer."
)
@click.option("--plot", type=PATH, help="Draw quality against time to this .png, .svg or .pdf.")
@options.settings(*settings.LEARNING, "positions", "weight_decay", "tree", "cutoffs", "div")
@options.settings(*settings.COUNTING, *settings.READING, "phrases")
@options.settings(*settings.LOG_COLUMNS, "threads", "seed")
@options.temp_dir
@options.as_json
@options.quiet
def compare(
    corpus: tuple[str, ...], losses: str, plot: str | None, as_json: bool, **chosen: Any
) -> None:
    """Train every loss on one corpus, and tabulate cost and quality."""
    paths, names = options.or_stdin(corpus), losses.replace(",", " ").split()
    options.check_plot(plot, paths, chosen["valid"])
    results = w2v.compare(paths, losses=names, progress=progress_display(), **options.given(chosen))
    try:
        _print_losses(results, as_json)
    finally:  # also if stdout is closed
        if plot:
            w2v.plot_comparison(results, plot)


def _print_losses(results: list[Any], as_json: bool) -> None:
    if as_json:
        print_json({"losses": [asdict(result) for result in results]})
    else:
        rows = [
            (
                result.loss,
                f"~{result.seconds:.0f} (estimate)"
                if result.estimated
                else f"{result.seconds:.1f}",
                format_bytes(result.memory),
                result.parameters,
                result.perplexity and f"{result.perplexity:.1f}",
                percent(result.analogies),
            )
            for result in results
        ]
        print_rows(("loss", "seconds", "memory", "parameters", "perplexity", "analogies"), rows)
