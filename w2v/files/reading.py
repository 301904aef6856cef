"""A file's bytes, text or lines, in blocks."""

import codecs
import os
import re
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from w2v.files import compression
from w2v.files.paths import StrPath, display_name
from w2v.runtime.errors import W2VError

BLOCK_BYTES = 1 << 20
_MOST_HELD = 1 << 20  # characters
PARQUET = rb"PAR1[\x15\x19]"
REMEDY = "Name its encoding with --encoding, or pass --encoding-errors replace."  # for a corpus

_NOT_TEXT = {
    rb"PK\x03\x04": "a zip archive, or an Office document. Unpack it, or export its text",
    rb"(?s).{257}ustar(\0|  \0)": "a tar archive. Unpack it, and name the folder",
    rb"7z\xbc\xaf|Rar!\x1a": "an archive. Unpack it, and name the folder",
    PARQUET: "a Parquet table. For a corpus, name its column with --text",
    rb"%PDF-\d\.\d\s+%[\x80-\xff]|\xd0\xcf\x11\xe0": "a PDF or Office document. Export its text",
    rb"\x89W2V": "a w2v model",
}


def is_plain_file(path: StrPath) -> bool:
    """Whether this is a regular, uncompressed file, which can be sized or memory-mapped."""
    if path == "-" or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        return not compression.compression_of(file.read(compression.SIGNATURE_BYTES))


class _Begun(str):
    """The path of a pipe whose start has been read, with all its `blocks` for the next reader."""

    blocks: Iterator[bytes]


def peek(path: StrPath, eager: bool = False) -> tuple[bytes, StrPath]:
    """The file's first block, and a path by which it can still be read whole."""
    blocks = read_bytes(path, eager)
    head = next(blocks, b"")
    if path != "-" and os.path.isfile(path):
        return head, path
    begun = _Begun(os.fspath(path))
    begun.blocks = chain(filter(None, [head]), blocks)
    return head, begun


def read_bytes(path: StrPath, eager: bool = False) -> Iterator[bytes]:
    """The file's content in blocks, decompressed. `eager` does not wait for a block to fill."""
    if isinstance(path, _Begun):
        yield from path.blocks
        return
    name = display_name(path)
    if path == "-" and sys.stdin is None:
        raise W2VError(f"cannot read {name}: it is closed")
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            stored = iter(partial(file.read1 if eager else file.read, BLOCK_BYTES), b"")
            held = b""
            for piece in compression.unpacked(stored, BLOCK_BYTES):
                held += piece
                if held and (eager or 2 * len(held) >= BLOCK_BYTES):
                    yield held
                    held = b""
            if held:
                yield held
    except MemoryError:
        raise
    except Exception as error:  # each decompressor has exceptions of its own
        cause = getattr(error, "strerror", None) or f"the archive is truncated or damaged ({error})"
        raise W2VError(f"cannot read {name}: {cause}") from error


def read_text(
    path: StrPath,
    encoding: str = "utf-8",
    errors: str = "strict",
    remedy: str = "Save it as UTF-8.",
    eager: bool = False,
) -> Iterator[str]:
    """The file's text in blocks, with every line end as `\\n` and no byte-order marks."""
    return decode(read_bytes(path, eager), display_name(path), encoding, errors, remedy)


def decode(
    blocks: Iterator[bytes], name: str, encoding: str, errors: str, remedy: str
) -> Iterator[str]:
    """Decode blocks of bytes. An invalid byte is an error that gives its line and the `remedy`."""
    decoder, line_ends = codecs.getincrementaldecoder(encoding)(errors), LineEnds()
    head = next(blocks, b"")
    for signature, what in _NOT_TEXT.items():  # errors="replace" would accept these
        if re.match(signature, head):
            raise W2VError(f"{name} is not text: it is {what}.")
    line = 1

    def refuse(problem: str, text_before: str = "") -> W2VError:
        place = line + line_ends.unify(text_before, final=True).count("\n")
        return W2VError(f"{name}, line {place}: {problem}. {remedy}")

    for block in chain([head], blocks, [b""]):
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeDecodeError as error:
            before = error.object[: error.start].decode(encoding, "replace")
            byte = error.object[error.start]
            raise refuse(f"byte 0x{byte:02x} is not valid {encoding}", before) from None
        except UnicodeError as error:
            raise refuse(str(error)) from None
        # ASCII text in UTF-16 is also valid UTF-8, so only its NUL bytes give it away.
        if errors in ("strict", "surrogateescape") and "\0" in text:
            raise refuse("a NUL byte, as in UTF-16 or binary files", text.partition("\0")[0])
        if (text := line_ends.unify(text, final=not block)) or not block:
            line += text.count("\n")
            yield text.replace("\ufeff", "")


class LineEnds:
    """Makes every line end `\\n`, in text that comes in blocks.

    A lone carriage return is a space, unless there is no line feed: then it ends a line, as on old
    Macs. Until a line feed or a megabyte shows which, text with a carriage return is held back.
    """

    def __init__(self) -> None:
        self.has_line_feeds, self._held = False, ""

    def unify(self, text: str, final: bool) -> str:
        text, self._held = self._held + text, ""
        self.has_line_feeds = self.has_line_feeds or "\n" in text
        if "\r" not in text:
            return text
        if not final:
            is_known = self.has_line_feeds or len(text) >= _MOST_HELD
            cut = len(text.rstrip("\r")) if is_known else 0  # a line feed may follow
            text, self._held = text[:cut], text[cut:]
        # Python's csv.writer ends a row with \r\r\n, in a file that Windows opened as text.
        text = text.replace("\r\n", "\n").replace("\r\n", "\n")
        return text.replace("\r", " " if self.has_line_feeds else "\n")


def split_lines(blocks: Iterable[str]) -> Iterator[list[str]]:
    """The whole lines of each block of text, without their ends."""
    unfinished: list[str] = []
    for block in blocks:
        *lines, rest = block.split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished = []
            yield lines
        unfinished.append(rest)
    if any(unfinished):
        yield ["".join(unfinished)]


def read_lines(path: StrPath) -> list[str]:
    """The stripped lines of a small UTF-8 file, without the blank ones."""
    return [line.strip() for line in "".join(read_text(path)).split("\n") if line.strip()]
