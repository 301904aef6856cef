"""`w2v compare` and `w2v diff`"""

import sys
from dataclasses import asdict
from typing import Any

import click

import w2v
from w2v import config, files
from w2v.catalogue import COMPARED
from w2v.cli import options
from w2v.cli.display import percent, print_json, print_rows, progress_display
from w2v.cli.options import PATH, POSITIVE
from w2v.progress import format_bytes, log

_ROWS_ON_A_TERMINAL = 20


@click.command(epilog="Example: w2v compare corpus.txt --epochs 3 --plot losses.png")
@options.corpus
@click.option("--losses", default=",".join(COMPARED), metavar="LOSS,...", help="Those to train.")
@click.option("--valid", type=PATH, show_default="5% of the corpus", help="Held-out text.")
@click.option("--questions", type=PATH, default="builtin", help="The analogy file or named set.")
@click.option(
    "--softmax-seconds", default=120.0, help="Only estimate a full softmax that would take longer."
)
@click.option("--plot", type=PATH, help="Draw quality against time to this .png, .svg or .pdf.")
@options.settings(*config.LEARNING, "positions", "weight_decay", "tree", "cutoffs", "div")
@options.settings(*config.COUNTING, *config.READING, "phrases")
@options.settings(*config.LOG_COLUMNS, "threads", "seed")
@options.temp_dir
@options.as_json
@options.quiet
def compare(
    corpus: tuple[str, ...], losses: str, plot: str | None, as_json: bool, **chosen: Any
) -> None:
    """Train every loss on one corpus, and tabulate cost and quality."""
    from w2v.figures import check_figure_path

    paths, names = options.or_stdin(corpus), losses.replace(",", " ").split()
    if plot is not None:
        check_figure_path(plot)
        files.check_outputs([plot], [*files.expand_folders(paths), chosen["valid"]])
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


@click.command(
    epilog="Example: w2v diff speeches/1950s speeches/2000s --tokenize words --lowercase"
)
@click.argument("corpus_a", type=PATH)
@click.argument("corpus_b", type=PATH)
@click.option(
    "--top",
    type=POSITIVE,
    show_default="20 on a terminal, else all",
    help="How many words to list.",
)
@click.option(
    "--min-shared",
    type=POSITIVE,
    default=25,
    help="Compare only words seen this often in each corpus.",
)
@click.option("--controls", default=10, help="Random splits that measure the noise.")
@click.option("--fdr", default=0.05, help="The false-discovery rate that `significant` keeps to.")
@options.settings("loss", *config.LEARNING, *config.COUNTING, *config.READING, "phrases")
@options.settings("threads", "seed", "deterministic")
@options.as_json
@options.quiet
def diff(corpus_a: str, corpus_b: str, top: int | None, as_json: bool, **chosen: Any) -> None:
    """The words whose use differs between two corpora.

    Noise is measured by dealing documents into random halves. A document is a file when a folder
    is given, otherwise a line.
    """
    changes = w2v.diff(corpus_a, corpus_b, progress=progress_display(), **options.given(chosen))
    flagged = sum(change.significant for change in changes)
    if as_json:
        print_json(
            {"compared": len(changes), "words": [asdict(change) for change in changes[:top]]}
        )
    else:
        header = (
            "word",
            "score",
            "significant",
            "count A",
            "count B",
            "neighbours in A",
            "neighbours in B",
        )
        rows = [
            (
                c.word,
                f"{c.score:.1f}",
                "yes" if c.significant else "no",
                c.count_a,
                c.count_b,
                " ".join(c.neighbours_a[:5]),
                " ".join(c.neighbours_b[:5]),
            )
            for c in changes[: top or (_ROWS_ON_A_TERMINAL if sys.stdout.isatty() else None)]
        ]
        print_rows(header, rows)
    log.info(f"{flagged:,} of {len(changes):,} words changed (--fdr {chosen['fdr']:g})")
