"""`w2v eval ...`"""

from dataclasses import asdict
from typing import Any

import click

import w2v
from w2v.cli import options
from w2v.cli.command import PATH, Commands, command
from w2v.cli.display import percent, print_result, progress_display
from w2v.cli.opening import open_model, open_vectors
from w2v.cli.options import POSITIVE
from w2v.config.reading import LAYOUT
from w2v.config.settings import ANALOGY_METHODS, EVALUATED_WORDS
from w2v.runtime.progress import log

_vectors = click.argument("vectors", type=PATH, default=options.DEFAULT_VECTORS)
_matching = options.stack(
    click.option("--top", type=POSITIVE, default=EVALUATED_WORDS, help="Use the first N words."),
    click.option("--case-sensitive", is_flag=True, help="Match words in their own case only."),
    options.vector_encoding,
)


@command("w2v eval analogies vectors.vec google --top 30000")
@_vectors
@click.argument("questions", type=PATH, default="builtin")
@click.option(
    "--method", type=click.Choice(ANALOGY_METHODS), default="add", help="3CosAdd or 3CosMul."
)
@click.option("--errors", is_flag=True, help="List the wrong answers, in place of the scores.")
@_matching
@options.as_json
def analogies(
    vectors: str, questions: str, top: int, encoding: str, as_json: bool, **chosen: Any
) -> None:
    """Accuracy on "a is to b as c is to what?"

    VECTORS defaults to vectors.vec. QUESTIONS is a file of four words, or of a pair, to a line; a
    folder of such files; or google, google-phrases or builtin. The last needs no download.
    """
    store = open_vectors(vectors, top=top, encoding=encoding)
    scores = w2v.evaluate_analogies(store, questions, top=top, **chosen)
    note = " (w2v's own English set, written by an AI model)" if questions == "builtin" else ""
    log.info(
        f"Question set: {questions}{note}. Answered {scores.answered:,} of {scores.total:,} asked."
    )
    if scores.errors is not None:
        log.info(f"Wrong: {len(scores.errors):,}. The accuracy is {percent(scores.accuracy)}.")
        return print_result(as_json, scores.as_dict(), w2v.WrongAnswer._fields, scores.errors)
    sections = [(s.name, s) for s in (*scores.sections, scores.semantic, scores.syntactic)]
    sections.append(("total", scores))
    rows = [(name, s.correct, s.answered, s.total, percent(s.accuracy)) for name, s in sections]
    header = ("section", "correct", "answered", "asked", "accuracy")
    print_result(as_json, scores.as_dict(), header, rows)


@command("w2v eval similarity vectors.vec simlex999")
@_vectors
@click.argument("pairs", type=PATH, default="wordsim353")
@click.option("--score", metavar="COL", help="The name or number of the ratings' column.")
@_matching
@options.as_json
def similarity(
    vectors: str, pairs: str, top: int, encoding: str, as_json: bool, **chosen: Any
) -> None:
    """Correlation of cosine similarity with human ratings.

    VECTORS defaults to vectors.vec. PAIRS is a file of two words and a rating to a line; or
    simlex999 or wordsim353, which is the default.
    """
    store = open_vectors(vectors, top=top, encoding=encoding)
    record = asdict(w2v.evaluate_similarity(store, pairs, top=top, **chosen))
    log.info(f"The ratings are column {record['column']!r}; --score chooses another")
    rows = [(name, value) for name, value in record.items() if name != "column"]
    print_result(as_json, record, ("measure", "value"), rows)


@command("w2v eval perplexity model.w2v held-out.txt")
@options.model
@options.held_out
@options.settings("paragraphs", *LAYOUT, "threads")
@options.as_json
def perplexity(model: str, corpus: tuple[str, ...], as_json: bool, **chosen: Any) -> None:
    """Exact held-out perplexity, for hs, hs+ns, adaptive and softmax.

    Out-of-vocabulary words are dropped, the rest are subsampled as in training (fixed seed), and
    every pair within the whole window is scored.
    """
    result = w2v.evaluate_perplexity(
        open_model(model), corpus, progress=progress_display(), **options.given(chosen)
    )
    print_result(as_json, asdict(result), ("measure", "value"), asdict(result).items())


eval = click.Group(
    "eval",
    Commands(
        analogies="evaluate:analogies",
        similarity="evaluate:similarity",
        perplexity="evaluate:perplexity",
        labels="classify:labels",
        **{"next-item": "recommend:next_item"},
    ),
    help="Score vectors or a model: analogies, similarity, perplexity, hit rate or labels.",
    epilog="Example: w2v eval analogies vectors.vec google",
)
