"""`w2v classic`: word2vec.c's flags and defaults.

Its learning rate is 0.05, or 0.025 for skip-gram. Like word2vec.c it has no weight decay. A
repeated flag takes its last value, where word2vec.c takes the first. -read-vocab passes over </s>,
and over words that are only whitespace or were cut inside a character.
"""

from typing import Any

import click

import w2v
from w2v import files
from w2v.cli.command import CORPUS, OUTPUT, PATH, command
from w2v.cli.display import progress_display, show_messages
from w2v.tokens import replace_spaces


@command("w2v classic -train text8 -output vectors.bin -size 200 -binary 1")
@click.option("-train", "corpus", type=CORPUS, required=True, help="The text to train on.")
@click.option("-output", type=OUTPUT, help="Where to write the vectors or classes.")
@click.option("-size", "dim", default=100, help="Dimension of the vectors.")
@click.option("-window", default=5, help="Context words on each side.")
@click.option("-sample", default=1e-3, help="Subsampling threshold for frequent words.")
@click.option("-hs", default=0, help="1 for hierarchical softmax, beside any negatives.")
@click.option("-negative", default=5, help="Number of negative samples; 0 for none.")
@click.option("-threads", default=12, help="Worker threads; at most the usable cores are used.")
@click.option("-iter", "epochs", default=5, help="Passes over the text.")
@click.option("-min-count", "min_count", default=5, help="Ignore words with a lower count.")
@click.option(
    "-alpha", type=float, show_default="0.05; skip-gram 0.025", help="Initial learning rate."
)
@click.option("-classes", type=click.IntRange(min=0), default=0, help="Write N k-means classes.")
@click.option("-debug", default=2, help="0 prints only warnings and errors.")
@click.option("-binary", default=0, help="1 writes the binary format.")
@click.option("-save-vocab", "save_vocab", type=OUTPUT, help="Write `word count` lines.")
@click.option("-read-vocab", "read_vocab", type=PATH, help="Read the vocabulary from this file.")
@click.option("-cbow", default=1, help="1 for CBOW, 0 for skip-gram.")
def classic(
    corpus: str, output: str | None, classes: int, debug: int, binary: int, **flags: Any
) -> None:
    """Run a word2vec.c command line, with that tool's defaults."""
    from w2v.corpus.vocabulary import write_vocabulary
    from w2v.runs.transport import refuse_several_ranks

    refuse_several_ranks("Use `w2v train` with --mpi or --no-mpi.")
    if debug == 0:
        show_messages(quiet=True)
    if not output and not flags["save_vocab"]:
        raise click.UsageError("give -output, or -save-vocab to count the words only")
    vocabulary = flags.pop("save_vocab")
    if not output:
        counts = w2v.count_words(corpus, min_count=flags["min_count"])
        write_vocabulary(vocabulary, counts.items())
        return
    model = w2v.train(corpus, progress=progress_display(), **_translate(**flags))

    def write_result(path: files.StrPath) -> None:
        if not classes:
            return model.save(path, "binary" if binary else "text")
        assigned = w2v.cluster(model.vectors, classes).items()
        files.write_text(path, (f"{replace_spaces(word)} {n}\n" for word, n in assigned))

    counted = zip(model.words, model.counts.tolist(), strict=True)
    files.write_each((output, write_result), (vocabulary, lambda to: write_vocabulary(to, counted)))


def _translate(
    hs: int, negative: int, cbow: int, alpha: float | None, threads: int, **same: Any
) -> dict[str, Any]:
    from w2v.runtime.machine import usable_cores

    if not hs and negative < 1:
        raise click.UsageError("-hs 0 with -negative 0 would train nothing")
    return {
        **same,
        **(
            {"loss": "hs"}
            if negative < 1
            else {"loss": "hs+ns" if hs else "ns", "negative": negative}
        ),
        "arch": "cbow" if cbow else "skipgram",
        "lr": (0.05 if cbow else 0.025) if alpha is None else alpha,
        "threads": min(threads, usable_cores()),
        "center": False,
        "weight_decay": 0,
    }
