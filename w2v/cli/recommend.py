"""`w2v recommend`"""

import os
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any

import click

import w2v
from w2v.cli import options
from w2v.cli.command import PATH, command
from w2v.cli.display import print_json, print_rows
from w2v.cli.opening import open_model
from w2v.cli.query import typed_lines
from w2v.config import settings
from w2v.config.reading import DIALECT, ENCODING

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
    results = []
    if len(items) == 1 and os.path.isfile(items[0]) and items[0] not in loaded.recommender.inputs:
        raise click.UsageError(f"{items[0]} is a file, not an item: give it as --log, or on stdin")
    blocks: Iterable[Block] = [[(list(items), list(items))]]
    if typed:
        blocks = _numbered_lines(typed, loaded)
    elif not items:
        blocks = [_groups(log, loaded, reading) if log else ((w, [w]) for w in loaded.words)]
    for block in blocks:
        names, histories = tee(block)
        answers = loaded.recommender.answers((history for _, history in histories), k, ranker)
        named = zip((name for name, _ in names), map(gaps.note, answers), strict=True)
        if as_json:
            results += [_record(name, *answer) for name, answer in named]
        elif items:
            print_rows(("item", "score"), (pair for _, answer in named for pair in answer.items))
        else:
            first = "line" if typed else "group" if log else "after"
            group_by = loaded.config.for_other_text(reading).group_by if log else None
            headings = group_by if isinstance(group_by, tuple) else (first,)
            rows = ((*_fields(name), *pair) for name, answer in named for pair in answer.items)
            print_rows((*headings, "item", "score"), rows)
    if as_json:
        print_json({"results": results})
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
