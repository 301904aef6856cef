"""`w2v measure` and `w2v diff`"""

import os
import sys
from dataclasses import asdict
from typing import Any

import click

import w2v
from w2v.cli import options
from w2v.cli.display import print_json, print_rows, progress_display
from w2v.cli.options import PATH, POSITIVE
from w2v.config import settings
from w2v.runtime.progress import log

_ROWS_ON_A_TERMINAL = 20

_by = click.option("--by", metavar="COL", help="Each value of this column of a table is a corpus.")
_training = options.settings(
    "loss", *settings.LEARNING, "positions", "weight_decay", *settings.COUNTING, *settings.READING,
    "phrases", "threads", "seed", "deterministic",
)  # fmt: skip


@click.command(epilog="Example: w2v measure speeches.csv --text body --by era --pair health care")
@options.corpus
@click.option("--pair", nargs=2, multiple=True, metavar="A B", help="Their cosine; repeatable.")
@click.option("--neighbours", multiple=True, metavar="WORD", help="Its nearest words; repeatable.")
@click.option("--weat", type=PATH, help="The effect size of this file's four word lists.")
@_by
@click.option(
    "--runs", default=settings.RUNS, help="Trainings on resampled documents, for each corpus."
)
@options.k
@click.option("--plot", type=PATH, help="Draw the corpora's intervals to this .png, .svg or .pdf.")
@_training
@options.as_json
@options.quiet
def measure(corpus: tuple[str, ...], plot: str | None, as_json: bool, **chosen: Any) -> None:
    """Cosines, neighbours and bias scores, with 95% intervals.

    Each CORPUS is measured apart, in the order given. Its documents are resampled: a document is a
    file of a folder, a row of a table, or else a line.
    """
    paths = options.or_stdin(corpus)
    options.check_plot(plot, paths, chosen["weat"], chosen["phrases"])
    rows = w2v.measure(paths, progress=progress_display(), **options.given(chosen))
    try:
        if as_json:
            print_json({"rows": list(map(asdict, rows))})
        else:
            names = ["corpus", "query", "mean", "low", "high", "neighbour", "share", "reason"]
            if sys.stdout.isatty():
                names = [n for n in names if any(getattr(row, n) is not None for row in rows)]
            print_rows(names, ([getattr(row, name) for name in names] for row in rows))
    finally:  # also if stdout is closed
        if plot:
            w2v.plot_measurements(rows, plot, by=chosen["by"])


@click.command(
    epilog="Example: w2v diff speeches/1950s speeches/2000s --tokenize words --lowercase"
)
@click.argument("corpus_a", type=PATH)
@click.argument("corpus_b", type=PATH, required=False)
@_by
@click.option(
    "--words", multiple=True, metavar="W,W,...|FILE", help="Test only these words; repeatable."
)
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
@click.option(
    "--controls",
    type=int,
    show_default="10; 20 for small corpora",
    help="Random splits that measure the noise.",
)
@click.option("--fdr", default=0.05, help="The false-discovery rate that `significant` keeps to.")
@_training
@options.as_json
@options.quiet
def diff(
    corpus_a: str,
    corpus_b: str | None,
    words: tuple[str, ...],
    top: int | None,
    as_json: bool,
    **chosen: Any,
) -> None:
    """The words whose use differs between two corpora, or between the two values of --by.

    Noise is measured by dealing documents into random halves. A document is a file of a folder, a
    row of a table, or else a line.
    """
    listed = [word for each in words for word in _listed(each)] if words else None
    changes = w2v.diff(
        corpus_a, corpus_b, words=listed, progress=progress_display(), **options.given(chosen)
    )
    flagged = sum(change.significant for change in changes)
    if as_json:
        facts = {"signal": changes.signal, "mostly_noise": changes.is_mostly_noise}
        print_json({"compared": len(changes), **facts, "words": [*map(asdict, changes[:top])]})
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


def _listed(words: str) -> list[str]:
    from w2v.tables.word_lists import read_words

    if os.path.isfile(words) or words == "-" or words.endswith((".txt", ".csv", ".tsv")):
        return read_words(words, ())
    return [*filter(None, map(str.strip, words.split("," if "," in words else None)))]
