"""`w2v predict`"""

import math
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context, Decimal
from itertools import compress
from typing import Any

import click

import w2v
from w2v import files
from w2v.cli import options
from w2v.cli.command import PATH, command
from w2v.cli.display import Answers, piped_cell, say
from w2v.cli.opening import open_model
from w2v.config import settings
from w2v.config.catalogue import LOSSES
from w2v.config.declarations import column_names
from w2v.config.reading import LAYOUT
from w2v.corpus.arriving import Arrived, read_arriving
from w2v.runtime.errors import UnknownWordError, warn
from w2v.runtime.progress import log
from w2v.runtime.threads import pipe_in_order

_MAX_SUGGESTIONS = 20  # "did you mean" hints, each of which searches the whole vocabulary
_RECORDS_AT_ONCE = 1_000
_JUDGED = 1 << 18  # characters of a line, by which it is told from JSON or a table
_NAME_THE_COLUMN = "Name its column with --text."
Blocks = Iterable[Arrived]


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
    as_json: bool,
    threads: int | None,
    **layout: Any,
) -> None:
    """Give the likeliest words or labels, with their probabilities.

    Skip-gram predicts a word's context, CBOW the word in a context, and a classifier a document's
    labels. The TEXTs are one input. With none or with -, each line of stdin is one. For a
    classifier, or with --text, they may name files. Each row of a table is one input.
    """
    from w2v.word2vec.models.model import check_limits

    k = sys.maxsize if k == -1 else min(k, sys.maxsize)
    check_limits(k, threshold or 0)
    threads = settings.SETTINGS["threads"].check("threads", threads)
    if keep and (target or explain or as_json):
        raise click.UsageError("--keep prints rows: it takes no --target, --explain or --json")
    if model == "-" and (not words or "-" in words):
        raise click.UsageError("stdin cannot hold both the model and the input")
    loaded, question = open_model(model), Question(k, threshold or 0.0, target)
    is_classifier, given = not isinstance(loaded, w2v.WordModel), options.given(layout)
    if paths := _paths(words, is_classifier, are_files=bool(keep or layout["text"])):
        blocks: Blocks = _read(paths, loaded, given, verbatim=bool(keep))
    else:
        typed: Any = list(words) if loaded.config.has_items else " ".join(words)
        blocks = [Arrived([1], [typed])]
    if keep:
        return _filter(loaded, keep, threshold, blocks, threads)
    if target is not None:
        loaded.target_id(target)  # which refuses an unknown one before any input is read
    if _is_estimated(loaded):
        log.info("These probabilities are an estimate: negative sampling gives no exact ones")
    if is_classifier and not (explain or as_json or sys.stdout.isatty()):
        return _stream(loaded, blocks, question, threads)
    _print_each(loaded, blocks, question, explain, as_json)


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


def _read(
    paths: Sequence[str], model: "w2v.Model", given: dict[str, Any], verbatim: bool
) -> Iterator[Arrived]:
    """The files as one stream, read as the model's corpus was. Their lines are numbered as one."""
    from w2v.corpus import sources
    from w2v.corpus.wrong_format import check_is_running_text

    trained, before, header = model.config, 0, b""
    as_table = settings.Config(**trained.layout_for(given, True))
    named = column_names(trained.text) if as_table.header and "text" not in given else []
    for path in files.expand_folders(paths):
        file, last = sources.Paths([path]), 0
        is_table = sources.is_table(file, named, as_table.layout, eager=True)
        config = settings.Config.from_options(trained.layout_for(given, is_table))
        for block in read_arriving(file[0], column_names(config.text), config.layout, verbatim):
            start = "\n".join(text[:_JUDGED] for text in block.texts[:50])
            if not (
                last
                or config.text
                or trained.has_items
                or getattr(trained, "label_prefix", "__label__") in start
            ):
                check_is_running_text(files.display_name(path), start, config, _NAME_THE_COLUMN)
            lines = [before + line for line in block.lines] if before else block.lines
            yield block._replace(lines=lines, header=block.header * (block.header != header))
            last, header = block.lines[-1] if block.lines else last, block.header or header
        before += last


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


def _parts(blocks: Blocks, most: int) -> Iterator[Arrived]:
    for lines, texts, *_ in blocks:
        for start in range(0, len(texts), most):
            yield Arrived(lines[start : start + most], texts[start : start + most])


def _stream(model: Any, blocks: Blocks, question: Question, threads: int | None) -> None:
    """The same rows, for a pipe, from all the cores."""
    import numpy as np

    names, server = np.array(list(map(piped_cell, model.labels)), object), model.server
    wanted = -1 if question.target is None else model.target_id(question.target)
    k = question.k if wanted < 0 else 1

    def rows_of(block: Arrived) -> str:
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


def _filter(
    model: "w2v.Model",
    keep: Sequence[str],
    threshold: float | None,
    blocks: Blocks,
    threads: int | None,
) -> None:
    """A row with nothing to go by is dropped: only the label's frequency would speak for it."""
    import numpy as np

    from w2v.classify.model import as_classifier

    classifier, blanks = as_classifier(model), list[int]()
    server, wanted = classifier.server, [classifier.target_id(label) for label in keep]

    def kept(part: Arrived) -> bytes:
        asked = [-1] if threshold is None else wanted
        found = [server.rank(part.texts, 1, threshold or 0.0, label) for label in asked]
        passes = np.isin([each.labels[:, 0] for each in found], wanted).any(axis=0)
        has_text = np.fromiter(map(bool, map(str.strip, part.texts)), bool) & (
            found[0].features > 0
        )
        blanks.append(int((~has_text).sum()))
        return part.header + b"".join(compress(part.rows, (passes & has_text).tolist()))

    pipe_in_order(kept, blocks, _write, threads)
    if dropped := sum(blanks):
        warn(f"dropped {dropped:,} row(s) with no text, or none that the classifier knows")


def _write(rows: str | bytes) -> None:
    sys.stdout.write(rows if isinstance(rows, str) else "")  # which checks that the model is whole
    if isinstance(rows, bytes):
        sys.stdout.buffer.write(rows)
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
