"""A corpus as the trainer sees it: its tokens, and their counts."""

import re
from collections.abc import Iterator
from typing import Any

from w2v.config.declarations import takes
from w2v.config.reading import READING
from w2v.config.settings import COUNTING, Config, only
from w2v.corpus import items, sources
from w2v.corpus.sources import Source
from w2v.files import StrPath
from w2v.runtime.errors import warn
from w2v.runtime.progress import Progress
from w2v.tables.cells import MAX_ITEM_BYTES, check_item_lengths, encodable
from w2v.tokens import ASCII_SPACES, MAX_TOKEN_BYTES, SEQUENCE_END, TOKEN_END


def _runs(corpus: Source, config: Config) -> Iterator[tuple[list[str], bool]]:
    """The tokens, in runs of bounded length, each with whether a line ends after it.

    The tokens of a list are normalised, but not split at spaces.
    """
    resolved, tokenizer = sources.resolve(corpus), config.tokenizer
    blocks = sources.text_blocks(resolved, config)
    for lines in (block.split("\n") for block in blocks or ()):
        for index, line in enumerate(lines, 1):
            if config.items or items.ITEM_SPACE in line:
                raw = re.sub(f"[{ASCII_SPACES}]+", SEQUENCE_END, line + " ")
                tokens = _whole_tokens(items.restore(raw).replace(SEQUENCE_END, TOKEN_END), config)
            else:
                tokens = tokenizer.split(line)
                if 4 * max(map(len, tokens), default=0) > MAX_TOKEN_BYTES:  # 4 bytes a character
                    tokens = [token for token in tokens if len(token.encode()) <= MAX_TOKEN_BYTES]
            yield tokens, index < len(lines)
    for sequence in sources.sequence_blocks(resolved if blocks is None else ()):
        yield _whole_tokens(encodable(sequence[:-1]), config), True


def _whole_tokens(joined: str, config: Config) -> list[str]:
    """Tokens that are separated by TOKEN_END, and may hold spaces."""
    tokens = config.tokenizer.refine(joined).split(TOKEN_END)
    if config.items:
        check_item_lengths(tokens, "the corpus")
    return [token for token in tokens if token and len(token.encode()) <= MAX_ITEM_BYTES]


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
    """The same as text, in pieces, so that even a corpus on one line takes little memory.

    An item's spaces become _, as in a vector file, so that it is still one token when read back.
    """
    whole_lines = ((line, True) for line in _lines(corpus, config))  # joining phrases needs these
    gap = ""
    for tokens, ends_line in whole_lines if config.phrases else _runs(corpus, config):
        if tokens:
            yield gap + TOKEN_END.join(tokens).replace(" ", "_").replace(TOKEN_END, " ")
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
    """The vocabulary that `train` would use, with counts, most frequent first."""
    from w2v.corpus.reader import CountedText

    config = Config.from_options(settings)
    text = CountedText(corpus, config, temp_dir, progress)
    counts = dict(text.vocabulary(config.min_count, config.max_vocab).items())
    if not counts:
        warn(f"none of the {text.stats.distinct:,} words reaches --min-count {config.min_count}")
    return counts
