"""The forms that a corpus comes in, as blocks of text that never split a token."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain

from w2v import files
from w2v.config import Config
from w2v.errors import W2VError, warn
from w2v.files import StrPath, reading
from w2v.tokens import ASCII_SPACES, OTHER_SPACES, SEQUENCE_END, TOKEN_END

Source = StrPath | Iterable[StrPath] | Iterable[Iterable[str]]

# Before it is cut into words, a run of text without whitespace may be a whole Chinese paragraph.
MAX_RAW_TOKEN_BYTES = 1 << 16


class Paths(list[StrPath]):
    """A corpus known to be files."""


class Blocks:
    """A corpus as `text_blocks` gives it."""

    def __init__(self, blocks: Iterable[str]) -> None:
        self._blocks = blocks

    def __iter__(self) -> Iterator[str]:
        return iter(self._blocks)


def resolve(source: Source) -> Source:
    """The source as its Paths, or else as token lists that are still all unread."""
    if isinstance(source, Paths | Blocks):
        return source
    entries = iter([source] if isinstance(source, str | os.PathLike) else source)
    first = next(entries, ())
    whole: Iterable = chain([first], entries)  # type: ignore[type-arg]
    if not isinstance(first, str | os.PathLike):
        return whole
    if isinstance(first, str) and len(first.split()) > 3 and not os.path.exists(first):
        raise W2VError(f"cannot read {first[:60]!r}: no such file. Give sentences as token lists.")
    return Paths(files.expand_folders(whole))


def paths_of(resolved: Source) -> list[StrPath]:
    return resolved if isinstance(resolved, Paths) else []


def plain_size(paths: list[StrPath]) -> int | None:
    """The bytes to read, if the files' sizes tell."""
    if paths and all(map(reading.is_plain_file, paths)):
        return sum(map(os.path.getsize, paths))
    return None


def decoded(path: StrPath, config: Config) -> Iterator[str]:
    remedy = "Name its encoding with --encoding, or pass --encoding-errors replace."
    return files.read_text(path, config.encoding, config.encoding_errors, remedy)


def text_blocks(paths: Iterable[StrPath], config: Config) -> Iterator[str]:
    """The files' text with only ASCII whitespace, in blocks that end with some."""
    for path in paths:
        unfinished, line_is_open = "", False
        for number, text in enumerate(decoded(path, config)):
            if number == 0 and config.tokenize == "whitespace" and _looks_tabular(path, text):
                warn(
                    f"{files.display_name(path)} looks like a CSV or TSV table, but is being read "
                    "as running text. For a log of items, pass --group-by and --item."
                )
            line_is_open = not text.endswith("\n") if text else line_is_open
            if not text.isascii():
                for space in OTHER_SPACES:
                    text = text.replace(space, " ")
            text = unfinished + text
            cut = max(text.rfind(" "), text.rfind("\n")) + 1
            cut = max(cut, *(text.rfind(space, cut) + 1 for space in ASCII_SPACES))
            unfinished = text[cut : cut + MAX_RAW_TOKEN_BYTES + 1]  # enough to be refused as long
            yield text[:cut]
        if line_is_open:
            yield unfinished + "\n"


def _looks_tabular(path: StrPath, text: str) -> bool:
    """By its extension, or by rows that all have the same number of tight commas or semicolons."""
    if files.plain_suffix(path) in (".csv", ".tsv"):
        return True
    rows = text[:20_000].split("\n")[:-1][:50]
    for mark in ",;":
        cells = {row.count(mark) - row.count(mark + " ") - row.endswith(mark) for row in rows}
        if len(rows) > 2 and len(cells) == 1 and min(cells) > 0 and f" {mark}" not in rows[0]:
            return True
    return False


def sequence_blocks(sequences: Iterable[Iterable[str]]) -> Iterator[str]:
    for sequence in sequences:
        try:
            if isinstance(sequence, str):
                raise TypeError("found a string")
            yield TOKEN_END.join(sequence) + SEQUENCE_END
        except TypeError as error:
            raise W2VError(
                f"each sequence of a corpus must be a list of strings: {error}"
            ) from None


def as_utf8(pieces: Iterable[str]) -> Iterator[bytes]:
    """Pieces of any size, joined into blocks that are worth a thread's while."""
    held: list[str] = []
    size = 0
    for piece in pieces:
        held.append(piece)
        size += len(piece)
        if size >= reading.BLOCK_BYTES // 2:
            yield "".join(held).encode(errors="replace")
            held, size = [], 0
    yield "".join(held).encode(errors="replace")
