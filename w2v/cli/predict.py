"""`w2v predict`"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import click

import w2v
from w2v import files
from w2v.cli import options
from w2v.cli.command import PATH, command
from w2v.cli.display import piped_cell, print_json, print_rows, say
from w2v.cli.opening import open_model
from w2v.config import settings
from w2v.config.declarations import column_names
from w2v.runtime.errors import UnknownWordError, warn
from w2v.runtime.progress import log
from w2v.runtime.threads import pipe_in_order

_MAX_SUGGESTIONS = 20  # "did you mean" hints, each of which searches the whole vocabulary
_PROBABILITY = "%.6g"  # four decimals would show most words as 0


class Block(NamedTuple):
    lines: Sequence[int]
    texts: Sequence[Any]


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
@options.k
@options.threshold
@click.option("--target", metavar="WORD", help="Only this word's or label's probability.")
@click.option("--explain", is_flag=True, help="Show the tree's nodes, or the cluster, on the way.")
@click.option(
    "--keep",
    multiple=True,
    metavar="LABEL",
    help="Print the input's own rows where this label wins, or passes --threshold; repeatable.",
)
@options.settings(*settings.LAYOUT)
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
    **layout: Any,
) -> None:
    """Give the likeliest words or labels, with their probabilities.

    Skip-gram predicts a word's context, CBOW the word in a context, and a classifier a document's
    labels. The TEXTs are one input. With none, each line of stdin is one. With --text each row of a
    table is one, and TEXT may name its file.
    """
    from w2v.models.model import check_limits

    check_limits(k, threshold or 0)
    config = settings.Config.from_options(options.given(layout))
    if keep and (target or explain or as_json):
        raise click.UsageError("--keep prints rows: it takes no --target, --explain or --json")
    is_typed = bool(words) and not config.text and not keep
    if len(words) > 1 and not is_typed:
        raise click.UsageError("--text and --keep read one file, or stdin")
    (path,) = ("",) if is_typed else words or ("-",)
    if model == path == "-":
        raise click.UsageError("stdin cannot hold both the model and the input")
    loaded, question = open_model(model), Question(k, threshold or 0.0, target)
    if keep:
        return _filter(loaded, keep, threshold, path, config)
    if target is not None:
        loaded.target_id(target)  # which refuses an unknown one before any input is read
    if loaded.config.loss == "ns":
        log.info("These probabilities are an estimate: negative sampling gives no exact ones")
    typed = list(words) if loaded.config.has_items else " ".join(words)
    blocks = [Block([1], [typed])] if is_typed else _blocks(path, config)
    if isinstance(loaded, w2v.Classifier) and not (explain or as_json or sys.stdout.isatty()):
        return _stream(loaded, blocks, question)
    _print_each(loaded, blocks, question, explain, as_json)


def _blocks(path: str, config: settings.Config) -> Iterator[Block]:
    """Lines come as they arrive, so that a typed one is answered at once."""
    from w2v.tables.cells import joined_texts
    from w2v.tables.columns import read_columns

    if config.text:
        for lines, columns in read_columns(path, column_names(config.text), 0, config):
            yield Block(lines, joined_texts(columns))
        return
    first, decoding = 1, (config.encoding, config.encoding_errors, files.reading.REMEDY)
    for texts in files.split_lines(files.read_text(path, *decoding, eager=True)):
        yield Block(range(first, first + len(texts)), texts)
        first += len(texts)


def _print_each(
    model: "w2v.Model", blocks: Iterable[Block], question: Question, explain: bool, as_json: bool
) -> None:
    """An input with no known word is reported, the others are answered, and the status is 1."""
    results, failures, skipped = [], 0, list[str]()
    for block in blocks:
        records = []
        for line, text in zip(*block, strict=True):
            try:
                answers = question.answer(model, text)
            except UnknownWordError as error:
                answers, failures = [], failures + bool(str(text).strip())
                if str(text).strip():
                    say(f"Error: {error if failures <= _MAX_SUGGESTIONS else error.args[0]}")
            if answers and not skipped and not isinstance(model, w2v.Classifier):
                skipped = model.contexts.unknown(text)
            found: list[dict[str, Any]] = [
                {"target": name, "probability": value} for name, value in answers
            ]
            for each in found if explain else ():
                each["steps"] = [step._asdict() for step in model.explain(text, each["target"])]
            records.append({"line": line, "predictions": found})
        if as_json:
            results += records
        else:
            steps = ("step", "its probability", "towards", "away from") if explain else ()
            print_rows(("line", "target", "probability", *steps), _rows(records))
    if as_json:
        print_json({"results": results, "estimated": model.config.loss == "ns"})
    if skipped:
        warn(f"passed over words that are not in the vocabulary, such as {skipped[0]!r}")
    sys.exit(1 if failures else 0)


def _rows(records: list[dict[str, Any]]) -> Iterator[tuple[object, ...]]:
    for record in records:
        for each in record["predictions"]:
            row = record["line"], each["target"], _PROBABILITY % each["probability"]
            if "steps" not in each:
                yield row
            for step in each.get("steps", ()):
                sides = (", ".join(step[side]) or None for side in ("chosen", "others"))
                yield *row, step["name"], _PROBABILITY % step["probability"], *sides


def _stream(model: "w2v.Classifier", blocks: Iterable[Block], question: Question) -> None:
    """The same rows, for a pipe, from all the cores."""
    import numpy as np

    names, server = np.array(list(map(piped_cell, model.labels)), object), model.server
    wanted = -1 if question.target is None else model.target_id(question.target)
    k = question.k if wanted < 0 else 1
    most = model.texts_per_call(k)

    def rows_of(block: Block) -> str:
        labels, values = server.rank(block.texts, k, question.threshold, wanted)
        texts, ranks = np.nonzero(labels >= 0)
        cells: list[object] = [None] * (3 * len(texts))
        cells[::3] = np.array(block.lines)[texts].tolist()
        cells[1::3], cells[2::3] = (
            names[labels[texts, ranks]].tolist(),
            values[texts, ranks].tolist(),
        )
        return f"%d\t%s\t{_PROBABILITY}\n" * len(texts) % tuple(cells)

    parts = (
        Block(lines[start : start + most], texts[start : start + most])
        for lines, texts in blocks
        for start in range(0, len(texts), most)
    )
    pipe_in_order(rows_of, parts, _write)


def _filter(
    model: "w2v.Model",
    keep: Sequence[str],
    threshold: float | None,
    path: str,
    config: settings.Config,
) -> None:
    from itertools import compress

    import numpy as np

    from w2v.models.loading import as_classifier
    from w2v.tables.verbatim import Verbatim, read_verbatim

    classifier = as_classifier(model)
    server, wanted = classifier.server, [classifier.target_id(label) for label in keep]

    def kept(part: Verbatim) -> bytes:
        if threshold is None:
            passes = np.isin(server.rank(part.texts, 1, 0.0)[0][:, 0], wanted)
        else:
            found = [server.rank(part.texts, 1, threshold, label)[0][:, 0] for label in wanted]
            passes = np.max(found, axis=0) >= 0
        return part.header + b"".join(compress(part.rows, passes.tolist()))

    pipe_in_order(kept, read_verbatim(path, column_names(config.text), config), _write)


def _write(rows: str | bytes) -> None:
    sys.stdout.write(rows if isinstance(rows, str) else "")  # which checks that the model is whole
    if isinstance(rows, bytes):
        sys.stdout.buffer.write(rows)
    sys.stdout.flush()
