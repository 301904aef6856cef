"""`w2v convert`, `w2v info`, `w2v cluster`, `w2v plot`, `w2v align` and `w2v blend`"""

from typing import Any

import click

import w2v
from w2v import files
from w2v.cli import options
from w2v.cli.display import print_json, print_rows
from w2v.cli.options import PATH, POSITIVE
from w2v.config.settings import VECTOR_SETS
from w2v.runtime.progress import log


@click.command(epilog="Example: w2v convert model.w2v small.bin --top 50000")
@click.argument("source", type=PATH, metavar="IN")
@click.argument("target", type=PATH, metavar="OUT")
@options.format
@options.top
@options.vector_encoding
@click.option("--normalize", is_flag=True, help="Scale each vector to length 1.")
@click.option(
    "--vectors", type=click.Choice(VECTOR_SETS), default="input", help="Which of a model's vectors."
)
@click.option(
    "--center/--no-center",
    default=None,
    show_default="as in training; raw for items",
    help="Subtract the mean vector, or give a model's raw rows.",
)
@options.quiet
def convert(source: str, target: str, **chosen: Any) -> None:
    """Rewrite vectors in another format."""
    w2v.convert(source, target, **chosen)


@click.command(epilog="Example: w2v info model.w2v")
@click.argument("file", type=PATH)
@options.vector_encoding
@options.as_json
@options.quiet
def info(file: str, encoding: str, as_json: bool) -> None:
    """A file's format, size, settings and health."""
    facts = w2v.info(file, encoding=encoding)
    if as_json:
        print_json(facts)
        return
    groups = {name: facts.pop(name) for name in ("corpus", "config") if name in facts}
    rows = [
        (f"{name}.{k}", f"{v}")
        for name, group in groups.items()
        for k, v in group.items()
        if v is not None
    ]
    print_rows(("property", "value"), [*facts.items(), *rows])


@click.command(epilog="Example: w2v cluster vectors.vec -k 200 | sort -k2,2n")
@options.vectors
@click.option("-k", type=POSITIVE, required=True, help="How many classes.")
@click.option("--iterations", type=POSITIVE, default=10, help="Rounds of k-means.")
@click.option(
    "--seed", type=click.IntRange(min=0), default=1, help="Seed of the starting centroids."
)
@options.top
@options.vector_encoding
@options.as_json
@options.quiet
def cluster(vectors: str, top: int | None, encoding: str, as_json: bool, **chosen: Any) -> None:
    """Word classes, by k-means on cosines."""
    classes = w2v.cluster(w2v.load(vectors, top=top, encoding=encoding), **chosen)
    if as_json:
        print_json({"classes": classes})
    else:
        print_rows(("word", "class"), classes.items())


@click.command(epilog="Example: w2v plot vectors.vec king river music -o map.svg")
@options.vectors
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@click.option("-o", "--output", type=PATH, required=True, help="A .png, .svg or .pdf file.")
@click.option("-k", type=click.IntRange(min=0), default=8, help="Neighbours of each word.")
@options.top
@options.vector_encoding
@options.quiet
def plot(
    vectors: str, words: tuple[str, ...], output: str, k: int, top: int | None, encoding: str
) -> None:
    """A labelled map of words and their neighbours."""
    files.check_outputs([output], [vectors])
    w2v.plot(w2v.load(vectors, top=top, encoding=encoding), words, output, k=k)
    log.info(f"Wrote {output}")


@click.command(epilog="Example: w2v align 1990s.vec 2020s.vec -o 1990s-aligned.vec")
@click.argument("source", type=PATH)
@click.argument("target", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="Where to write the rotated SOURCE.")
@click.option(
    "--dictionary", type=PATH, help="Fit on these pairs: a word of SOURCE, then one of TARGET."
)
@options.format
@options.vector_encoding
@options.quiet
def align(
    source: str, target: str, output: str, dictionary: str | None, format: str | None, encoding: str
) -> None:
    """Rotate one space onto another, by their shared words."""
    from w2v.vectors.io.formats import input_paths, output_paths

    inputs = [*input_paths(source), *input_paths(target), dictionary]
    files.check_outputs(output_paths(output, format), inputs)
    ours, theirs = (w2v.load(path, encoding=encoding) for path in (source, target))
    result = w2v.align(ours, theirs, dictionary=dictionary)
    result.vectors.save(output, format)
    fitted = f"{result.shared:,} {'pairs' if dictionary else 'shared words'}"
    log.info(f"Aligned on {fitted}, whose mean cosine is now {result.cosine:.3f}")


@click.command(epilog="Example: w2v blend skipgram.vec glove.txt -o both.vec")
@click.argument("sources", type=PATH, nargs=-1, required=True, metavar="VECTORS...")
@click.option("-o", "--output", type=PATH, required=True, help="Where to write the blend.")
@click.option("--dim", type=POSITIVE, show_default="the widest", help="Numbers in a vector.")
@options.format
@options.top
@options.vector_encoding
@options.quiet
def blend(
    sources: tuple[str, ...], output: str, dim: int | None, format: str | None, **loading: Any
) -> None:
    """Join two or more spaces into one, on their shared words."""
    from w2v.vectors.io.formats import input_paths, output_paths

    files.check_outputs(output_paths(output, format), [p for s in sources for p in input_paths(s)])
    w2v.blend([w2v.load(source, **loading) for source in sources], dim=dim).save(output, format)
