"""`w2v supervised` and `w2v eval labels`"""

from dataclasses import asdict
from typing import Any

import click

import w2v
from w2v.classify.settings import CLASSIFIER_REQUESTS, CLASSIFIER_SETTINGS, LABELLED_LAYOUT
from w2v.cli import options
from w2v.cli.command import PATH, command
from w2v.cli.display import print_result, print_rows, progress_display
from w2v.cli.options import POSITIVE

_OF_A_CLASSIFIER = CLASSIFIER_SETTINGS | CLASSIFIER_REQUESTS


@command("w2v supervised reviews.csv --text body --label stars -o stars.w2v")
@options.corpus
@click.option(
    "-o", "--output", type=PATH, default="classifier.w2v", help=CLASSIFIER_REQUESTS["output"].help
)
@options.settings(*(name for name in _OF_A_CLASSIFIER if name != "output"), of=_OF_A_CLASSIFIER)
def supervised(corpus: tuple[str, ...], output: str, **chosen: Any) -> None:
    """Train a text classifier on labelled lines or on a table.

    A line is a document, with a __label__NAME token for each of its labels, as in fastText. For a
    table, give --text and --label. The documents may be in any order.
    """
    w2v.supervised(
        options.or_stdin(corpus),
        output=output,
        progress=progress_display(),
        **options.given(chosen),
    )


@command("w2v eval labels classifier.w2v test.txt -k 3")
@options.model
@options.held_out
@click.option(
    "-k",
    type=POSITIVE,
    help="Number of labels to give each document.  [default: 1, or all that reach --threshold]",
)
@options.threshold
@click.option("--per-label", is_flag=True, help="Also each label's scores and commonest confusion.")
@options.settings(*LABELLED_LAYOUT, of=CLASSIFIER_SETTINGS)
@options.as_json
def labels(
    model: str, corpus: tuple[str, ...], per_label: bool, as_json: bool, **chosen: Any
) -> None:
    """A classifier's precision, recall, macro F1 and calibration error.

    CORPUS has __label__ tokens, or is a table with the classifier's own columns, or those given.
    """
    record = asdict(w2v.evaluate_labels(model, corpus, **options.given(chosen)))
    each, unknown = record.pop("per_label"), record.pop("unknown_labels")
    document = record | {"unknown_labels": unknown} | ({"per_label": each} if per_label else {})
    print_result(as_json, document, ("measure", "value"), record.items())
    if per_label and not as_json:
        header = ("label", "precision", "recall", "F1", "documents", "confused with")
        print_rows(header, ((label, *scores.values()) for label, scores in each.items()))
