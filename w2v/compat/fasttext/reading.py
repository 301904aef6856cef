"""Files and lines as fastText's package reads them."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from w2v.classify.labelled import Labelled

EOS, PREFIX = "</s>", "__label__"
READING: dict[str, Any] = {"encoding_errors": "replace", "delimiter": "none"}  # any bytes are text
_TOKEN = re.compile(r"\n|[^ \t\n\v\f\r\0]+")


class MissingFile(FileNotFoundError, ValueError):
    """fastText raises a ValueError for it."""


def opened(path: Any, purpose: str) -> Any:
    """The path, if it names a file."""
    if not os.path.exists(path):
        raise MissingFile(f"{path} cannot be opened for {purpose}!")
    return path


def tokenize(text: str) -> list[str]:
    """Its tokens, of which a line's end is one."""
    return [EOS if token == "\n" else token for token in _TOKEN.findall(text)]


def with_labels(
    batches: Iterable["Labelled"], is_wanted: Callable[[str], bool]
) -> Iterator[tuple[str, list[str]]]:
    """Each text and its wanted labels. As in fastText, one that has none is left out."""
    for texts, labels, owners, *_ in batches:
        wanted: dict[int, list[str]] = {}
        for owner, label in zip(owners, labels, strict=True):
            if is_wanted(label):
                wanted.setdefault(owner, []).append(label)
        yield from ((texts[owner], own) for owner, own in wanted.items())


def as_pairs(documents: Iterable[tuple[str, list[str]]], prefix: str) -> Iterator[tuple[str, str]]:
    """For w2v to read. As tokens, labels such as 0 and 1 cannot be taken for a vector."""
    return ((text, " ".join(prefix + label for label in own)) for text, own in documents)
