"""`w2v tokenize`, `w2v vocab` and `w2v phrases`"""

import re
from typing import Any

import click

import w2v
from w2v import files
from w2v.cli import options
from w2v.cli.command import OUTPUT, PATH, command
from w2v.cli.display import print_json, print_rows, progress_display
from w2v.cli.options import POSITIVE
from w2v.config import settings
from w2v.config.reading import READING
from w2v.config.settings import PHRASE_THRESHOLDS, Config


@command("w2v tokenize --tokenize words --lowercase raw/ | head")
@options.corpus
@options.text_output
@options.settings(*READING, "phrases", "items")
def tokenize(corpus: tuple[str, ...], output: str, **chosen: Any) -> None:
    """Print the corpus as the trainer tokenizes it, without empty lines."""
    from w2v.corpus.text import tokenized_text

    config = Config.from_options(options.given(chosen))
    files.write_text(output, tokenized_text(options.or_stdin(corpus), config))


@command("w2v vocab corpus.txt --min-count 1 | head")
@options.corpus
@options.text_output
@options.settings(*settings.COUNTING, *READING, "phrases", "group_by", "item", "items")
@options.settings("temp_dir")
@options.as_json
def vocab(corpus: tuple[str, ...], output: str, as_json: bool, **chosen: Any) -> None:
    """Print the vocabulary with counts, most frequent first."""
    from w2v.corpus.vocabulary import write_vocabulary

    paths = options.or_stdin(corpus)
    if as_json and output != "-":
        raise click.UsageError("--json prints to stdout; it does not go with --output")
    counts = w2v.count_words(paths, progress=progress_display(), **options.given(chosen))
    if as_json:
        print_json({"counts": counts})
    elif output == "-":
        print_rows(("word", "count"), counts.items())
    else:
        write_vocabulary(output, counts.items())


def _numbers(text: str) -> list[float]:
    if re.fullmatch(r"0,\d+", text):
        raise ValueError("write decimals with a point; a comma separates passes")
    return [float(part) for part in text.split(",")]


@command("w2v phrases raw/ --tokenize words --lowercase | w2v train")
@options.corpus
@options.text_output
@click.option(
    "--scoring",
    type=click.Choice([*PHRASE_THRESHOLDS]),
    default="word2phrase",
    help="Bigram score.",
)
@click.option(
    "--threshold",
    type=_numbers,
    metavar="X[,X...]",
    show_default="100; 0.5 for npmi",
    help="Join bigrams that score above this; one value, or one for each pass.",
)
@click.option("--min-count", type=POSITIVE, default=5, help="Ignore bigrams with a lower count.")
@click.option("--passes", type=POSITIVE, show_default="1", help="More passes find longer phrases.")
@click.option("--stop-words", type=PATH, help="A file of words never to join.")
@click.option("--save", type=OUTPUT, help="Write the phrases found to this file.")
@click.option("--apply", type=PATH, help="Join the phrases in such a file, and learn none.")
@options.settings(*READING, "temp_dir")
def phrases(
    corpus: tuple[str, ...], output: str, save: str | None, apply: str | None, **chosen: Any
) -> None:
    """Find phrases and join them, as in new_york (word2phrase)."""
    from w2v.phrases.stored import read_stop_words
    from w2v.phrases.text import pass_thresholds

    paths = options.or_stdin(corpus)
    given = options.given(chosen)
    reading = {k: v for k, v in given.items() if k in (*READING, "temp_dir")}
    scoring = {k: v for k, v in given.items() if k not in reading}
    if apply is not None and (scoring or save):
        raise click.UsageError("--apply learns nothing, so it takes no scoring options or --save")
    pass_thresholds(chosen["scoring"], chosen["threshold"], chosen["passes"])
    if "stop_words" in scoring:
        scoring["stop_words"] = read_stop_words(scoring["stop_words"])
    if apply is None:
        text = w2v.PhraseText(paths, progress=progress_display(), **reading)
        found = text.learn(**scoring)
    else:
        found = w2v.load_phrases(apply)
        reading = getattr(found, "spelling", {}) | reading  # so that the text is read only once
        text = w2v.PhraseText(paths, progress=progress_display(), **reading)
        text.join(found)
    files.write_each(
        (output, lambda path: files.write_text(path, text.text())),
        (save, lambda path: w2v.save_phrases(found, path)),
    )
