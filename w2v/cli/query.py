"""`w2v similar`, `w2v similarity`, `w2v analogy` and `w2v embed`"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import click

import w2v
from w2v import files
from w2v.cli import options
from w2v.cli.command import PATH, command
from w2v.cli.display import Answers, print_result, say
from w2v.cli.opening import open_vectors, watched
from w2v.runtime.errors import W2VError, warn
from w2v.tables.cells import unquote

_MAX_SUGGESTIONS = 20  # "did you mean" hints, each of which searches the whole vocabulary


def typed_lines(vectors: str) -> Iterator[list[str]]:
    """Stdin in blocks of whatever has arrived, so that a typed line is answered at once."""
    if vectors == "-":
        raise click.UsageError("stdin cannot hold both the vectors and the queries")
    return files.split_lines(files.read_text("-", eager=True))


def _records(neighbours: Iterable[tuple[str, float]]) -> list[dict[str, Any]]:
    return [{"word": word, "cosine": cosine} for word, cosine in neighbours]


@command("w2v similar vectors.vec king queen -k 5")
@options.vectors
@click.argument("words", nargs=-1, metavar="[WORD]...")
@options.k
@click.option("--plus", multiple=True, metavar="WORD", help="Add this word; repeatable.")
@click.option("--minus", multiple=True, metavar="WORD", help="Subtract this word; repeatable.")
@click.option("--among", type=PATH, help="Search only the words of this file, one a line.")
@click.option("--in", "other", type=PATH, help="Search these other, aligned vectors.")
@click.option("--all", "every_word", is_flag=True, help="Query every word of the vocabulary.")
@options.loading
@options.as_json
def similar(
    vectors: str,
    words: tuple[str, ...],
    k: int,
    every_word: bool,
    plus: tuple[str, ...],
    minus: tuple[str, ...],
    among: str | None,
    other: str | None,
    as_json: bool,
    **loading: Any,
) -> None:
    """Find a word's nearest neighbours by cosine similarity.

    With no WORD, each line of stdin is a query. An out-of-vocabulary word is reported, the others
    are still answered, and the exit status is 1.
    """
    if every_word and words:
        raise click.UsageError("give words or --all, not both")
    blocks: Iterable[list[str]] = [list(words)] if words or every_word else typed_lines(vectors)
    store = open_vectors(vectors, **loading)
    space = _candidates(store, open_vectors(other, **loading) if other else store, among)
    answers, missing = Answers(as_json, ("query", "word", "cosine")), list[str]()

    def queries(asked: Sequence[str]) -> Iterable[Any]:
        """Query by word, which excludes it from its results; or by vector, in another space."""
        return map(store.__getitem__, asked) if other else asked

    for block in [store.words] if every_word else blocks:
        known = block if every_word else list(_known(store, block, missing))
        nearest = (space if other else store).similar_to_each(
            queries(known), k, plus=queries(plus), minus=queries(minus), among=space
        )
        records = (
            {"query": q, "neighbours": _records(n)} for q, n in zip(known, nearest, strict=True)
        )
        answers.add(records, lambda r: ((r["query"], *each.values()) for each in r["neighbours"]))
    answers.finish(unknown=missing)
    sys.exit(1 if missing else 0)


def _candidates(store: "w2v.Vectors", space: "w2v.Vectors", among: str | None) -> "w2v.Vectors":
    """The vectors to search: all of `space`, or only the words in the file `among`."""
    if space.dim != store.dim:
        raise W2VError(f"--in has vectors of dim {space.dim}, and the queries have {store.dim}")
    if among is None:
        return space
    from w2v.tables.word_lists import read_words

    words = read_words(among, space)
    chosen = space.subset(words)
    if unknown := [word for word in words if word not in space]:
        warn(f"{among}: passed over {len(unknown):,} unknown word(s), such as {unknown[0]!r}")
    return chosen


def _known(store: "w2v.Vectors", lines: list[str], missing: list[str]) -> Iterator[str]:
    for word in filter(None, (line if line in store else unquote(line.strip()) for line in lines)):
        if (vector := store.get(word)) is not None:
            if not vector.any():
                warn(f"{word!r} has a vector of zeros, as a word that only occurs alone does")
            yield word
            continue
        missing.append(word)
        suggests = len(missing) <= _MAX_SUGGESTIONS or sys.stdin.isatty()
        say(f"Error: {store.describe_unknown(word, suggests)}")


@command("w2v similarity vectors.vec king queen")
@options.vectors
@click.argument("words", nargs=-1, metavar="[A B]")
@options.loading
@options.as_json
def similarity(vectors: str, words: tuple[str, ...], as_json: bool, **loading: Any) -> None:
    """Print the cosine similarity of two words.

    With no words, each line of stdin is a pair. An out-of-vocabulary word is reported, the other
    pairs are still answered, and the exit status is 1.
    """
    if len(words) not in (0, 2):
        raise click.UsageError("give two words, or none to read pairs from stdin")
    typed = None if words else typed_lines(vectors)
    store = open_vectors(vectors, **loading)
    answers, missing = Answers(as_json, header := ("a", "b", "cosine")), list[str]()
    for pairs in _pairs(store, typed) if typed else [[list(words)]]:
        known = (list(_known(store, pair, missing)) for pair in pairs)
        rows = [(*pair, store.similarity(*pair)) for pair in known if len(pair) == 2]
        answers.add((dict(zip(header, row, strict=True)) for row in rows), lambda r: [r.values()])
    answers.finish(unknown=missing)
    sys.exit(1 if missing else 0)


def _pairs(store: "w2v.Vectors", blocks: Iterator[list[str]]) -> Iterator[list[list[str]]]:
    from w2v.tables.word_lists import cells_of

    number = 0
    for lines in blocks:
        pairs: list[list[str]] = []
        for line in lines:
            number += 1
            pair = line.split()
            if len(pair) != 2 or not all(word in store for word in pair):
                pair = cells_of(line, store, 2)
            if not pair and line.strip(" \t,;"):
                yield pairs
                raise W2VError(f"standard input, line {number}: expected two words, not {line!r}")
            pairs.append(pair)
        yield pairs


@command("w2v analogy vectors.vec man king woman")
@options.vectors
@click.argument("words", nargs=3, metavar="A B C")
@options.k
@options.loading
@options.as_json
def analogy(
    vectors: str, words: tuple[str, str, str], k: int, as_json: bool, **loading: Any
) -> None:
    """Solve an analogy: A is to B as C is to what?"""
    answers = open_vectors(vectors, **loading).analogy(*words, k=k)
    document = {"query": words, "answers": _records(answers)}
    print_result(as_json, document, ("word", "cosine"), answers)


@command("w2v embed model.w2v < sentences.txt > sentences.tsv")
@options.vectors
@options.vector_encoding
@options.as_json
def embed(vectors: str, encoding: str, as_json: bool) -> None:
    """Embed each line of stdin as the mean of its word vectors.

    A classifier gives the vector that it classifies. A line with no known word gets zeros, so
    that the rows stay in step with the lines.
    """
    from w2v.word2vec.models.loading import open_file

    blocks = typed_lines(vectors)
    found = open_file(watched(vectors), "vectors", encoding=encoding, mmap=True)[1]
    store = found if hasattr(found, "embed_many") else found.vectors
    answers, empty = Answers(as_json, (), "vectors"), 0
    for matrix in map(store.embed_many, blocks):
        empty += int((~matrix.any(axis=1)).sum())
        rows, template = (row.tolist() for row in matrix), "\t".join(["%.8g"] * matrix.shape[1])
        if as_json:
            answers.add(rows, list)
        else:
            print("\n".join(template % tuple(row) for row in rows), flush=True)
    answers.finish()
    if empty:
        warn(f"{empty:,} line(s) had no known word, and got a vector of zeros")
