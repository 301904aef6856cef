"""`w2v similar`, `w2v analogy` and `w2v embed`"""

import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

import w2v
from w2v import files
from w2v.cli import options
from w2v.cli.display import print_json, print_rows, say
from w2v.errors import warn

if TYPE_CHECKING:
    from w2v.vectors.store import Neighbours, Vectors

_MOST_SUGGESTIONS = 20  # each takes a search of the vocabulary

_k = click.option("-k", type=options.POSITIVE, default=10, help="How many answers.")


def _typed_lines(vectors: str) -> Iterator[list[str]]:
    """Stdin in blocks of whatever has arrived, so that a typed line is answered at once."""
    if vectors == "-":
        raise click.UsageError("stdin cannot hold both the vectors and the queries")
    return files.split_lines(files.read_text("-", eager=True))


def _listed(neighbours: "Neighbours") -> list[dict[str, Any]]:
    return [{"word": word, "cosine": cosine} for word, cosine in neighbours]


@click.command(epilog="Example: w2v similar vectors.vec king queen -k 5")
@options.vectors
@click.argument("words", nargs=-1, metavar="[WORD]...")
@_k
@click.option("--plus", multiple=True, metavar="WORD", help="Add this word; repeatable.")
@click.option("--minus", multiple=True, metavar="WORD", help="Subtract this word; repeatable.")
@click.option("--all", "every_word", is_flag=True, help="Answer for every word.")
@options.top
@options.vector_encoding
@options.as_json
@options.quiet
def similar(
    vectors: str,
    words: tuple[str, ...],
    k: int,
    every_word: bool,
    plus: tuple[str, ...],
    minus: tuple[str, ...],
    as_json: bool,
    **loading: Any,
) -> None:
    """The nearest words by cosine.

    With no WORD, each line of stdin is a query. An unknown word is reported, the others are still
    answered, and the exit status is 1.
    """
    if every_word and words:
        raise click.UsageError("give words or --all, not both")
    blocks: Iterable[list[str]] = [list(words)] if words or every_word else _typed_lines(vectors)
    store = w2v.load(vectors, **loading)
    results, missing = [], list[str]()
    for block in [store.words] if every_word else blocks:
        known = block if every_word else list(_known(store, block, missing))
        answers = zip(known, store.similar_to_each(known, k, plus=plus, minus=minus), strict=True)
        if as_json:
            results += [{"query": query, "neighbours": _listed(found)} for query, found in answers]
        else:
            print_rows(
                ("query", "word", "cosine"), ((q, *pair) for q, found in answers for pair in found)
            )
    if as_json:
        print_json({"results": results, "unknown": missing})
    sys.exit(1 if missing else 0)


def _known(store: "Vectors", lines: list[str], missing: list[str]) -> Iterator[str]:
    for word in filter(None, (line if line in store else line.strip() for line in lines)):
        if store.get(word) is not None:
            yield word
            continue
        missing.append(word)
        suggests = len(missing) <= _MOST_SUGGESTIONS or sys.stdin.isatty()
        say(f"Error: {store.describe_unknown(word, suggests)}")


@click.command(epilog="Example: w2v analogy vectors.vec man king woman")
@options.vectors
@click.argument("words", nargs=3, metavar="A B C")
@_k
@options.top
@options.vector_encoding
@options.as_json
@options.quiet
def analogy(
    vectors: str, words: tuple[str, str, str], k: int, as_json: bool, **loading: Any
) -> None:
    """A is to B as C is to what?"""
    answers = w2v.load(vectors, **loading).analogy(*words, k=k)
    if as_json:
        print_json({"query": words, "answers": _listed(answers)})
    else:
        print_rows(("word", "cosine"), answers)


@click.command(epilog="Example: w2v embed model.w2v < sentences.txt > sentences.tsv")
@options.vectors
@options.vector_encoding
@options.as_json
@options.quiet
def embed(vectors: str, encoding: str, as_json: bool) -> None:
    """One vector for each line of stdin: the mean of its words.

    A line with no known word gets zeros, so that the rows stay in step with the lines.
    """
    blocks, store = _typed_lines(vectors), w2v.load(vectors, encoding=encoding)
    template, kept, empty = "\t".join(["%.8g"] * store.dim) + "\n", [], 0
    for lines in blocks:
        for row in (mean.tolist() for mean in store.embed_many(lines)):
            empty += not any(row)
            if as_json:
                kept.append(row)
            else:
                sys.stdout.write(template % tuple(row))
        sys.stdout.flush()
    if as_json:
        print_json({"vectors": kept})
    if empty:
        warn(f"{empty:,} line(s) had no known word, and got a vector of zeros")
