"""`w2v predict`"""

import math
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context, Decimal
from typing import TYPE_CHECKING, Any

import click

import w2v
from w2v import files
from w2v.cli import options
from w2v.cli.command import PATH, command
from w2v.cli.display import Answers, piped_cell, say
from w2v.cli.opening import open_model
from w2v.config import settings
from w2v.config.catalogue import LOSSES
from w2v.config.reading import LAYOUT
from w2v.runtime.errors import UnknownWordError, warn
from w2v.runtime.progress import log
from w2v.runtime.threads import pipe_in_order

if TYPE_CHECKING:  # --help must not wait for NumPy
    from w2v.corpus.arriving import Arrived

_MAX_SUGGESTIONS = 20  # "did you mean" hints, each of which searches the whole vocabulary
_RECORDS_AT_ONCE = 1_000
Blocks = Iterable["Arrived"]


@dataclass(frozen=True)
class Question:
    """What is asked about each input."""

    k: int
    threshold: float
    target: str | None

    def answer(self, model: "w2v.Model", text: Any) -> list[tuple[str, float]]:
        if self.target is None:
            return model.predict(text, self.k, threshold=self.threshold)
        name, value = (
            model.targets[model.target_id(self.target)],
            model.probability(text, self.target),
        )
        return [(name, value)] if value >= self.threshold else []


@command("w2v predict model.w2v police -k 5")
@click.argument("model", type=PATH)
@click.argument("words", nargs=-1, metavar="[TEXT]...")
@click.option("-k", type=int, default=10, help="Number of results; -1 for all.")
@options.threshold
@click.option("--target", metavar="WORD", help="Only this word's or label's probability.")
@click.option(
    "--explain",
    is_flag=True,
    help="Show the words that decide a label; or for a word, the tree's nodes or the cluster.",
)
@click.option(
    "--keep",
    multiple=True,
    metavar="LABEL",
    help="Print the input's own rows where this label wins, or passes --threshold; repeatable.",
)
@click.option(
    "--add-column",
    "column",
    metavar="NAME",
    help="Print the input's own rows, with the likeliest label as NAME, and NAME_probability.",
)
@click.option("-o", "--output", type=PATH, default="-", help="Where those rows go; - is stdout.")
@options.settings(*LAYOUT, "threads")
@options.as_json
def predict(
    model: str,
    words: tuple[str, ...],
    k: int,
    threshold: float | None,
    target: str | None,
    explain: bool,
    keep: tuple[str, ...],
    column: str | None,
    output: str,
    as_json: bool,
    threads: int | None,
    **layout: Any,
) -> None:
    """Give the likeliest words or labels, with their probabilities.

    Skip-gram predicts a word's context, CBOW the word in a context, and a classifier a document's
    labels. The TEXTs are one input. With none or with -, each line of stdin is one. For a
    classifier, or with --text, they may name files. Each row of a table is one input.
    """
    from w2v.corpus.arriving import Arrived, open_inputs, read_arriving
    from w2v.word2vec.models.model import check_limits

    k = sys.maxsize if k == -1 else min(k, sys.maxsize)
    check_limits(k, threshold or 0)
    threads = settings.SETTINGS["threads"].check("threads", threads)
    gives_rows, given = bool(keep) or column is not None, options.given(layout)
    if gives_rows and (explain or as_json):
        raise click.UsageError(
            "--keep and --add-column print rows: they take no --explain or --json"
        )
    if column is None and keep and target:
        raise click.UsageError("with --keep, --target needs --add-column")
    if column is not None and k != 1 and options.given({"k": k}):
        raise click.UsageError("--add-column gives one label, so it takes no -k")
    if output != "-" and not gives_rows:
        raise click.UsageError("-o is for the rows of --add-column or --keep. Redirect with >.")
    if model == "-" and (not words or "-" in words):
        raise click.UsageError("stdin cannot hold both the model and the input")
    if gives_rows:
        asked = keep, threshold, target, column
        return _write_rows(model, words or ["-"], given, asked, output, threads)
    loaded, question = open_model(model), Question(k, threshold or 0.0, target)
    is_classifier = not isinstance(loaded, w2v.WordModel)
    if paths := _paths(words, is_classifier, are_files=bool(layout["text"])):
        blocks: Blocks = read_arriving(open_inputs(paths, loaded.config, given))
    else:
        typed: Any = list(words) if loaded.config.has_items else " ".join(words)
        blocks = [Arrived([1], [typed])]
    if target is not None:
        loaded.target_id(target)  # which refuses an unknown one before any input is read
    if _is_estimated(loaded):
        log.info(f"These probabilities are an estimate: {loaded.config.loss} gives no exact ones")
    if is_classifier and not (explain or as_json or sys.stdout.isatty()):
        return _stream(loaded, blocks, question, threads)
    _print_each(loaded, blocks, question, explain, as_json)


def _write_rows(
    model: str,
    paths: Sequence[str],
    given: dict[str, Any],
    asked: Any,
    output: str,
    threads: int | None,
) -> None:
    from w2v.classify.model import as_classifier
    from w2v.classify.shards.verdicts import Judge
    from w2v.classify.shards.writing import write_rows
    from w2v.corpus.arriving import open_inputs

    files.check_outputs([output], [model, *files.expand_folders(paths)])
    # Only stdout is checked for answers from a mapped model that has been overwritten.
    classifier = as_classifier(open_model(model) if output == "-" else model)
    inputs = open_inputs(paths, classifier.config, given)
    write_rows(inputs, Judge(classifier, *asked), output, threads)


def _is_estimated(model: "w2v.Model") -> bool:
    return isinstance(model, w2v.WordModel) and LOSSES[model.config.loss].is_estimated


def _paths(words: Sequence[str], is_classifier: bool, are_files: bool) -> Sequence[str]:
    """The files that the arguments name; none if they are a text."""
    if are_files or set(words) <= {"-"}:
        return words or ["-"]
    named = [w for w in words if is_classifier and os.path.exists(w) and not os.path.isdir(w)]
    if named and (others := [word for word in words if word not in (*named, "-")]):
        raise click.UsageError(
            f"{named[0]} is a file, and {others[0]} is not. Give files, or one text in quotes. "
            "The number of labels is -k."
        )
    return words if named else ()


def _print_each(
    model: "w2v.Model", blocks: Blocks, question: Question, explain: bool, as_json: bool
) -> None:
    """An input with no known word is reported, the others are answered, and the status is 1."""
    steps = ("step", "its probability", "towards", "away from")
    reasons = (
        () if not explain else steps if isinstance(model, w2v.WordModel) else ("words", "share")
    )
    printer, failures, skipped = (
        Answers(as_json, ("line", "target", "probability", *reasons)),
        0,
        list[str](),
    )
    for block in _parts(blocks, _RECORDS_AT_ONCE):
        records = []
        for line, text in zip(block.lines, block.texts, strict=True):
            try:
                answers = question.answer(model, text)
            except UnknownWordError as error:
                answers, failures = [], failures + bool(str(text).strip())
                if str(text).strip():
                    say(f"Error: {error if failures <= _MAX_SUGGESTIONS else error.args[0]}")
            if answers and not skipped and isinstance(model, w2v.WordModel):
                skipped = model.contexts.unknown(text)
            found: list[dict[str, Any]] = [
                {"target": name, "probability": value} for name, value in answers
            ]
            for each in found if explain else ():
                each["steps"] = [step._asdict() for step in model.explain(text, each["target"])]
                if isinstance(model, w2v.Classifier):
                    each["evidence"] = [
                        one._asdict() for one in model.evidence(text, each["target"])
                    ]
            records.append({"line": line, "predictions": found})
        printer.add(records, _rows)
    printer.finish(estimated=_is_estimated(model))
    if skipped:
        warn(f"passed over words that are not in the vocabulary, such as {skipped[0]!r}")
    sys.exit(1 if failures else 0)


def _shown(probability: float) -> str:
    """Exact in a pipe. On a terminal it is rounded down, so that it passes as its own threshold.

    That keeps six digits, after any nines at the start.
    """
    if not sys.stdout.isatty():
        return repr(probability)
    nines = int(-math.log10(1 - probability)) if probability < 1 else 0
    return f"{float(Context(6 + nines, ROUND_FLOOR).plus(Decimal(probability)))!r}"


def _parts(blocks: Blocks, most: int) -> Iterator["Arrived"]:
    for block in blocks:
        for start in range(0, len(block.texts), most):
            some = slice(start, start + most)
            yield block._replace(lines=block.lines[some], texts=block.texts[some])


def _stream(model: Any, blocks: Blocks, question: Question, threads: int | None) -> None:
    """The same rows, for a pipe, from all the cores."""
    import numpy as np

    names, server = np.array(list(map(piped_cell, model.labels)), object), model.server
    wanted = -1 if question.target is None else model.target_id(question.target)
    k = question.k if wanted < 0 else 1

    def rows_of(block: "Arrived") -> str:
        labels, values, _ = server.rank(block.texts, k, question.threshold, wanted)
        texts, ranks = np.nonzero(labels >= 0)
        cells: list[object] = [None] * (3 * len(texts))
        cells[::3] = np.array(block.lines)[texts].tolist()
        cells[1::3], cells[2::3] = (
            names[labels[texts, ranks]].tolist(),
            values[texts, ranks].tolist(),
        )
        return "%d\t%s\t%r\n" * len(texts) % tuple(cells)

    pipe_in_order(rows_of, _parts(blocks, model.texts_per_call(k)), _write, threads)


def _write(rows: str) -> None:
    sys.stdout.write(rows)
    sys.stdout.flush()


def _rows(record: dict[str, Any]) -> Iterator[tuple[object, ...]]:
    for each in record["predictions"]:
        row = record["line"], each["target"], _shown(each["probability"])
        if "evidence" in each:
            reasons: list[Any] = [(one["text"], f"{one['share']:+.3f}") for one in each["evidence"]]
            yield from ((*row, *reason) for reason in reasons or [(None, None)])
        elif "steps" in each:
            for step in each["steps"]:
                sides = (", ".join(step[side]) or None for side in ("chosen", "others"))
                yield *row, step["name"], _shown(step["probability"]), *sides
        else:
            yield row
