"""`w2v compare`, `w2v measure` and `w2v diff`"""

import os
import sys
from contextlib import nullcontext, suppress
from dataclasses import asdict
from typing import Any

import click

import w2v
from w2v.cli import options
from w2v.cli.command import PATH, PLOT, command
from w2v.cli.display import percent, print_json, print_result, print_row_now, progress_display
from w2v.cli.options import POSITIVE
from w2v.config import settings
from w2v.config.catalogue import COMPARED
from w2v.config.reading import READING
from w2v.runtime.progress import format_bytes, log

_ROWS_ON_A_TERMINAL = 20
# With their widths on a terminal.
_LOSS_COLUMNS = {
    "loss": 10,
    "seconds": 18,
    "memory": 8,
    "parameters": 11,
    "perplexity": 10,
    "analogies": 9,
}
_SIZE_COLUMNS = {"vocabulary": 10, "us_per_pair": 11}  # added for several --max-vocab

_by = click.option("--by", metavar="COL", help="Each value of this column of a table is a corpus.")
_training = options.settings(
    *settings.LEARNING, "positions", "weight_decay", "min_count", *READING,
    "subwords", "buckets", "phrases", "threads", "seed",
)  # fmt: skip


@command("w2v compare corpus.txt --epochs 3 --plot losses.png")
@options.corpus
@click.option("--losses", default=",".join(COMPARED), metavar="LOSS,...", help="Losses to train.")
@click.option("--valid", type=PATH, show_default="5% of the corpus", help="Validation text.")
@click.option("--questions", type=PATH, default="builtin", help="The analogy file or named set.")
@click.option(
    "--softmax-seconds", default=120.0, help="Only estimate a full softmax that would take longer."
)
@click.option(
    "--max-vocab",
    type=int,
    multiple=True,
    help="Maximum vocabulary size; repeat it to compare sizes.",
)
@click.option(
    "--plot",
    type=PLOT,
    help="Plot quality against time, or cost against several sizes, to this .png, .svg or .pdf.",
)
@_training
@options.settings("cutoffs", "div", *settings.LOG_COLUMNS, "temp_dir")
@options.as_json
def compare(
    corpus: tuple[str, ...], losses: str, plot: str | None, as_json: bool, **chosen: Any
) -> None:
    """Train every loss on one corpus, and tabulate cost and quality."""
    paths = options.or_stdin(corpus)
    names = losses.replace(",", " ").split()
    results: list[w2v.LossResult] = []
    columns = _LOSS_COLUMNS | (_SIZE_COLUMNS if len(chosen["max_vocab"]) > 1 else {})

    def show(result: "w2v.LossResult") -> None:
        results.append(result)
        with suppress(BrokenPipeError) if plot else nullcontext():  # the plot is still wanted
            if not as_json:
                print_row_now(
                    columns, _loss_row(result)[: len(columns)], is_first=len(results) == 1
                )

    try:
        progress, given = progress_display(), options.given(chosen)
        w2v.compare(paths, losses=names, progress=progress, on_result=show, **given)
        if plot:
            w2v.plot_comparison(results, plot)
    finally:  # after Ctrl-C too
        if as_json and results:
            print_json({"losses": [*map(asdict, results)]})


def _loss_row(result: Any) -> list[object]:
    seconds = f"~{result.seconds:.0f} (estimate)" if result.estimated else f"{result.seconds:.1f}"
    cost = [seconds, format_bytes(result.memory), result.parameters]
    quality = [result.perplexity and f"{result.perplexity:.1f}", percent(result.analogies)]
    return [result.loss, *cost, *quality, result.vocabulary, f"{1e6 * result.seconds_per_pair:.3f}"]


@command("w2v measure speeches.csv --text body --by era --pair health care")
@options.corpus
@click.option("--pair", nargs=2, multiple=True, metavar="A B", help="Their cosine; repeatable.")
@click.option("--neighbours", multiple=True, metavar="WORD", help="Its nearest words; repeatable.")
@click.option("--weat", type=PATH, help="WEAT effect size for this file's four word lists.")
@_by
@click.option(
    "--runs", default=settings.BOOTSTRAP_RUNS, help="Bootstrap replicates for each corpus."
)
@options.k
@click.option("--plot", type=PLOT, help="Plot the intervals to this .png, .svg or .pdf.")
@_training
@options.settings("max_vocab")
@options.settings("loss", "deterministic")
@options.as_json
def measure(corpus: tuple[str, ...], plot: str | None, as_json: bool, **chosen: Any) -> None:
    """Cosines, neighbours and bias scores, with 95% bootstrap intervals.

    Each CORPUS is measured separately. The bootstrap resamples its documents: a document is a
    file among several, a row of a table, or else a line.
    """
    paths = options.or_stdin(corpus)
    rows = w2v.measure(paths, progress=progress_display(), **options.given(chosen))
    records = list(map(asdict, rows))
    names = ["corpus", "query", "mean", "low", "high", "neighbour", "share", "reason"]
    if sys.stdout.isatty():  # leave out empty columns
        names = [name for name in names if any(record[name] is not None for record in records)]
    try:
        print_result(as_json, {"rows": records}, names, ([r[n] for n in names] for r in records))
    finally:  # also if stdout is closed
        if plot:
            w2v.plot_measurements(rows, plot, by=chosen["by"])


@command("w2v diff speeches/1950s speeches/2000s --tokenize words --lowercase")
@click.argument("corpus_a", type=PATH)
@click.argument("corpus_b", type=PATH, required=False)
@_by
@click.option("--words", multiple=True, metavar="W,W,...|FILE", help="Test only these words.")
@click.option("--top", type=POSITIVE, show_default="20; all in a pipe", help="Words to list.")
@click.option("--min-shared", type=POSITIVE, default=25, help="Minimum count in each corpus.")
@click.option(
    "--controls", type=int, show_default="10; 20 if small", help="Number of permutations."
)
@click.option("--fdr", default=0.05, help="False discovery rate for the `significant` column.")
@_training
@options.settings("max_vocab")
@options.settings("loss", "deterministic")
@options.as_json
def diff(
    corpus_a: str,
    corpus_b: str | None,
    words: tuple[str, ...],
    top: int | None,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Find the words whose use differs between two corpora, or two values of --by.

    Significance comes from a permutation test, which splits the documents at random. A document is
    a file among several, a row of a table, or else a line.
    """
    listed = [word for each in words for word in _listed(each)] if words else None
    changes = w2v.diff(
        corpus_a, corpus_b, words=listed, progress=progress_display(), **options.given(chosen)
    )
    facts = {"signal": changes.signal, "mostly_noise": changes.is_mostly_noise}
    document = {"compared": len(changes), **facts, "words": [*map(asdict, changes[:top])]}
    shown = changes[: top or (_ROWS_ON_A_TERMINAL if sys.stdout.isatty() else None)]
    header = ["word", "score", "significant", "count A", "count B"]
    header += ["neighbours in A", "neighbours in B", "q-value"]
    print_result(as_json, document, header, map(_change_row, shown))
    flagged = sum(change.significant for change in changes)
    log.info(f"{flagged:,} of {len(changes):,} words changed (--fdr {chosen['fdr']:g})")


def _change_row(change: Any) -> list[object]:
    verdict = [f"{change.score:.1f}", "yes" if change.significant else "no"]
    neighbours = [" ".join(change.neighbours_a[:5]), " ".join(change.neighbours_b[:5])]
    return [
        change.word,
        *verdict,
        change.count_a,
        change.count_b,
        *neighbours,
        f"{change.q_value:.3g}",
    ]


def _listed(words: str) -> list[str]:
    from w2v.tables.word_lists import read_words

    if os.path.isfile(words) or words == "-" or words.endswith((".txt", ".csv", ".tsv")):
        return read_words(words, ())
    return [*filter(None, map(str.strip, words.split("," if "," in words else None)))]
