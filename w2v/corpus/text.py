"""A corpus as the trainer sees it: its tokens, and their counts."""

from collections.abc import Iterator
from typing import Any

from w2v.config import COUNTING, READING, Config, only
from w2v.corpus import sources
from w2v.corpus.sources import Source
from w2v.errors import warn
from w2v.files import StrPath
from w2v.progress import Progress
from w2v.settings import takes
from w2v.tables.cells import encodable
from w2v.tokens import MAX_TOKEN_BYTES, TOKEN_END, is_too_long


def _runs(corpus: Source, config: Config) -> Iterator[tuple[list[str], bool]]:
    """The tokens, in runs of bounded length, each with whether a line ends after it.

    Those of a list are spelt anew, but not split at spaces.
    """
    resolved, tokenizer = sources.resolve(corpus), config.tokenizer
    blocks = sources.text_blocks(resolved, config)
    for lines in (block.split("\n") for block in blocks or ()):
        for index, line in enumerate(lines, 1):
            tokens = tokenizer.split(line)
            if 4 * max(map(len, tokens), default=0) > MAX_TOKEN_BYTES:
                tokens = [token for token in tokens if not is_too_long(token)]
            yield tokens, index < len(lines)
    for sequence in sources.sequence_blocks(resolved if blocks is None else ()):
        tokens = tokenizer.refine(encodable(sequence[:-1])).split(TOKEN_END)
        yield [token for token in tokens if token and not is_too_long(token)], True


@takes(only(*READING, "phrases", "items"))
def tokenize(corpus: Source, **settings: Any) -> Iterator[list[str]]:
    """The tokens of each line that has any."""
    return _lines(corpus, Config.from_options(settings))


def _lines(corpus: Source, config: Config) -> Iterator[list[str]]:
    line, tokenizer = list[str](), config.tokenizer
    for tokens, ends_line in _runs(corpus, config):
        line += tokens
        if ends_line and line:
            yield tokenizer.join(line)
            line = []


def tokenized_text(corpus: Source, config: Config) -> Iterator[str]:
    """The same as text, in pieces, so that even a corpus on one line takes little memory."""
    gap, whole_lines = "", ((line, True) for line in _lines(corpus, config))
    for tokens, ends_line in whole_lines if config.phrases else _runs(corpus, config):
        if tokens:
            yield gap + " ".join(tokens)
            gap = " "
        if ends_line and gap:
            yield "\n"
            gap = ""


@takes(only(*READING, "phrases", *COUNTING, "group_by", "item", "items"))
def count_words(
    corpus: Source,
    *,
    temp_dir: StrPath | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> dict[str, int]:
    """The vocabulary that `train` would use with these settings, commonest first, with counts."""
    from w2v.corpus.reader import CountedText

    config = Config.from_options(settings)
    text = CountedText(corpus, config, temp_dir, progress)
    counts = dict(text.vocabulary(config.min_count, config.max_vocab).items())
    if not counts:
        warn(f"none of the {text.tally.distinct:,} words reaches --min-count {config.min_count}")
    return counts
