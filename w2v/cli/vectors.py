"""`w2v convert`, `w2v info`, `w2v cluster`, `w2v plot`, `w2v align` and `w2v blend`"""

from typing import Any

import click

import w2v
from w2v.cli import options
from w2v.cli.command import OUTPUT, PATH, VECTORS, VECTORS_OUTPUT, command
from w2v.cli.display import print_result
from w2v.cli.opening import open_vectors
from w2v.cli.options import POSITIVE
from w2v.config.settings import VECTOR_SETS
from w2v.runtime.progress import log


@command("w2v convert model.w2v small.bin --top 50000")
@click.argument("source", type=PATH, metavar="IN")
@click.argument("target", type=PATH, metavar="OUT")
@options.settings("format")
@options.loading
@click.option("--normalize", is_flag=True, help="Scale each vector to length 1.")
@click.option("--vectors", type=click.Choice(VECTOR_SETS), default="input", help="Which matrix.")
@click.option(
    "--center/--no-center",
    default=None,
    show_default="as trained; off for items",
    help="Subtract the mean vector.",
)
@click.option(
    "--max-size", metavar="SIZE", help="Keep the best of a classifier that fits, such as 2MB."
)
def convert(source: str, target: str, **chosen: Any) -> None:
    """Rewrite vectors or a classifier in another format."""
    w2v.convert(source, target, **chosen)


@command("w2v info model.w2v")
@click.argument("file", type=PATH)
@options.vector_encoding
@options.as_json
def info(file: str, encoding: str, as_json: bool) -> None:
    """Show a file's format, size, settings and diagnostics."""
    facts = w2v.info(file, encoding=encoding)
    flat = dict(facts)
    for section in ("corpus", "tree", "clusters", "config"):
        entries = flat.pop(section, {})
        flat |= {f"{section}.{k}": _brief(v) for k, v in entries.items() if v is not None}
    print_result(as_json, facts, ("property", "value"), flat.items())


def _brief(value: object) -> str:
    """There may be hundreds of clusters, which --json lists in full."""
    if not isinstance(value, list):
        return str(value)
    return ",".join(map(str, value if len(value) <= 8 else [*value[:4], "...", *value[-2:]]))


@command("w2v cluster vectors.vec -k 200 | sort -k2,2n")
@options.vectors
@click.option("-k", type=POSITIVE, required=True, help="Number of clusters.")
@click.option("--iterations", type=POSITIVE, default=10, help="Iterations of k-means.")
@click.option("--seed", type=click.IntRange(min=0), default=1, help="Random seed.")
@options.loading
@options.as_json
def cluster(vectors: str, top: int | None, encoding: str, as_json: bool, **chosen: Any) -> None:
    """Cluster words by spherical k-means."""
    classes = w2v.cluster(open_vectors(vectors, top=top, encoding=encoding), **chosen)
    print_result(as_json, {"classes": classes}, ("word", "class"), classes.items())


@command("w2v plot vectors.vec king river music -o map.svg")
@options.vectors
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@click.option("-o", "--output", type=OUTPUT, required=True, help="A .png, .svg or .pdf file.")
@click.option("-k", type=click.IntRange(min=0), default=8, help="Neighbours of each word.")
@options.loading
def plot(vectors: str, words: tuple[str, ...], output: str, k: int, **loading: Any) -> None:
    """Plot words and their nearest neighbours in two dimensions."""
    w2v.plot(open_vectors(vectors, **loading), words, output, k=k)
    log.info(f"Wrote {output}")


@command("w2v align 1990s.vec 2020s.vec -o 1990s-aligned.vec")
@click.argument("source", type=VECTORS)
@click.argument("target", type=VECTORS)
@click.option("-o", "--output", type=VECTORS_OUTPUT, required=True, help="The rotated SOURCE.")
@click.option("--dictionary", type=PATH, help="Fit on these SOURCE, TARGET word pairs.")
@options.settings("format")
@options.vector_encoding
def align(source: str, target: str, output: str, dictionary: str | None, **chosen: Any) -> None:
    """Rotate one vector space onto another (orthogonal Procrustes)."""
    spaces = [w2v.load(path, encoding=chosen["encoding"]) for path in (source, target)]
    result = w2v.align(spaces[0], spaces[1], dictionary=dictionary)
    result.vectors.save(output, chosen["format"])
    fitted = f"{result.shared:,} {'pairs' if dictionary else 'shared words'}"
    log.info(f"Aligned on {fitted}, whose mean cosine is now {result.cosine:.3f}")


@command("w2v blend skipgram.vec glove.txt -o both.vec")
@click.argument("sources", type=VECTORS, nargs=-1, required=True, metavar="VECTORS...")
@click.option(
    "-o", "--output", type=VECTORS_OUTPUT, required=True, help="Where to write the blend."
)
@click.option("--dim", type=POSITIVE, show_default="the largest", help="Dimension of the result.")
@options.settings("format")
@options.loading
def blend(
    sources: tuple[str, ...], output: str, dim: int | None, format: str | None, **loading: Any
) -> None:
    """Combine two or more vector spaces into one, on their shared words."""
    w2v.blend([w2v.load(source, **loading) for source in sources], dim=dim).save(output, format)
