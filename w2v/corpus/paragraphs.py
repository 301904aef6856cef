"""Unwrapping text whose lines were broken to fit a page: a paragraph becomes one line."""

import re
from collections.abc import Iterable, Iterator

_BLANK_LINES = re.compile(r"\n[^\S\n]*\n\s*")


def unwrapped(blocks: Iterable[str]) -> Iterator[str]:
    """The text with a line for each paragraph. A block that ends with whitespace still does."""
    breaks, has_begun = "", False  # the line breaks at a block's end, which the next may add to
    for block in blocks:
        text = breaks + block if has_begun else block.lstrip()
        body = text.rstrip()
        breaks = "\n" * min(2, text.count("\n", len(body)))
        has_begun = has_begun or bool(body)
        lines = (paragraph.replace("\n", " ") for paragraph in _BLANK_LINES.split(body))
        yield "\n".join(lines) + (" " if len(body) < len(text) else "")
    if has_begun:
        yield "\n"
