"""`w2v recommend` and `w2v eval next-item`"""

import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, astuple
from itertools import tee
from typing import Any

import click

import w2v
from w2v.cli import options
from w2v.cli.command import PATH, command
from w2v.cli.display import Answers, print_result, progress_display
from w2v.cli.opening import open_model
from w2v.cli.options import POSITIVE
from w2v.cli.query import typed_lines
from w2v.config import settings
from w2v.config.reading import DIALECT, ENCODING, LAYOUT
from w2v.runtime import progress

Block = Iterable[tuple[Any, list[str]]]  # histories, each after its label in the output


@command('w2v recommend items.w2v "coffee, ground" bananas -k 5')
@click.argument("model", type=PATH)
@click.argument("items", nargs=-1, metavar="[ITEM]...")
@options.k
@click.option("--log", type=PATH, help="Recommend for each group of this log.")
@click.option("--all", "every_item", is_flag=True, help="Recommend for each item.")
@options.serving
@options.settings(*settings.LOG_COLUMNS, *DIALECT, *ENCODING)
@options.as_json
def recommend(
    model: str,
    items: tuple[str, ...],
    k: int,
    log: str | None,
    every_item: bool,
    mix: float,
    recency: float | None,
    keep_seen: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """Recommend the items most likely to come next, or to complete a basket.

    The ITEMs are one history, oldest first. With none, each line of stdin is a history. A --log is
    read with the model's own columns, unless others are given.
    """
    from w2v.recommend.recommending import HistoryWarnings
    from w2v.word2vec.models.loading import as_word_model

    if bool(items) + (log is not None) + every_item > 1:
        raise click.UsageError("give items, --log or --all, and only one of them")
    if (reading := options.given(reading)) and log is None:
        raise click.UsageError("the options for reading a log need --log")
    typed = None if items or log is not None or every_item else typed_lines(model)
    loaded = as_word_model(open_model(model), "recommend")
    ranker = loaded.recommender.ranker(mix, recency, keep_seen)
    gaps = HistoryWarnings(loaded.recommender.inputs)
    if len(items) == 1 and os.path.isfile(items[0]) and items[0] not in loaded.recommender.inputs:
        raise click.UsageError(f"{items[0]} is a file, not an item: give it as --log, or on stdin")
    blocks: Iterable[Block] = [[(list(items), list(items))]]
    if typed:
        blocks = _numbered_lines(typed, loaded)
    elif not items:
        blocks = [_groups(log, loaded, reading) if log else ((w, [w]) for w in loaded.words)]
    group_by = loaded.config.for_other_text(reading).group_by if log else None
    first = "line" if typed else "group" if log else "after"
    headings = () if items else _fields(group_by if isinstance(group_by, tuple) else first)
    printer = Answers(as_json, (*headings, "item", "score"))

    def rows(record: dict[str, Any]) -> Iterator[tuple[Any, ...]]:
        query = () if items else _fields(record["query"])
        return ((*query, *each.values()) for each in record["items"])

    for block in blocks:
        names, histories = tee(block)
        answers = loaded.recommender.answers((history for _, history in histories), k, ranker)
        named = zip((name for name, _ in names), map(gaps.note, answers), strict=True)
        printer.add((_record(name, *answer) for name, answer in named), rows)
    printer.finish()
    gaps.report()


def _fields(name: Any) -> tuple[Any, ...]:
    """A group of several --group-by columns has a field for each."""
    return name if isinstance(name, tuple) else (name,)


def _record(query: Any, items: list[Any], unknown: list[str], is_popular: bool) -> dict[str, Any]:
    listed = [{"item": item, "score": score} for item, score in items]
    return {"query": query, "items": listed, "unknown": unknown, "popular": is_popular}


def _numbered_lines(blocks: Iterable[list[str]], model: "w2v.WordModel") -> Iterator[Block]:
    from w2v.tables.word_lists import items_of

    first = 1
    for lines in blocks:
        yield enumerate((items_of(line, model.recommender.inputs) for line in lines), first)
        first += len(lines)


def _groups(path: str, model: "w2v.WordModel", reading: dict[str, Any]) -> Block:
    from w2v.corpus import sources
    from w2v.recommend import logs

    settings = model.config.for_other_text(reading)
    if not settings.group_by:
        raise click.UsageError("the model was not trained on a log: give --group-by and --item")
    return logs.Log(sources.tables_of(sources.resolve(path)), settings, w2v.Progress()).groups()


@command("w2v eval next-item items.w2v later-orders.csv -k 10", name="next-item")
@options.model
@options.held_out
@click.option("-k", type=POSITIVE, default=10, help="Number of recommendations at each step.")
@click.option("--train", type=PATH, help="Count co-occurrence here, not as stored in the model.")
@options.serving
@click.option("--steps", type=POSITIVE, default=settings.MAX_STEPS, help="Most steps to score.")
@options.settings(*settings.LOG_COLUMNS, *LAYOUT)
@options.as_json
def next_item(model: str, corpus: tuple[str, ...], as_json: bool, **chosen: Any) -> None:
    """Hit rate and MRR of `recommend`, beside its parts and the baselines.

    CORPUS is read with the model's own columns, unless others are given.
    """
    scores = w2v.evaluate_next_item(
        open_model(model), corpus, progress=progress_display(), **options.given(chosen)
    )
    header = ("method", f"hit@{scores.k}", f"MRR@{scores.k}", "coverage", "catalogue")
    rows = [(name, *astuple(ranking)) for name, ranking in scores.methods.items()]
    print_result(as_json, asdict(scores), header, rows)
    verdict = f"Best: {scores.best}"
    if scores.baseline_wins:
        verdict = f"The {scores.best} baseline wins: the vectors do not beat it"
    progress.log.info(
        f"{verdict} ({scores.steps:,} steps scored; {scores.unknown_items:,} unknown items)"
    )
