"""Reading a file of words and their vectors: rows of text or binary, or a bare matrix.

Headers, trailing spaces, CRLF, a BOM and the newline after a binary row are all optional. In a text
row the last D fields are the numbers, and the rest is the key, spaces included. A line of column
names, from pandas or R, is a header; the keys then lose their quotes, and any column of row
numbers. GloVe writes a last row, <unk>, that its header does not count, and it is kept. A
projector's words may also be in a plain metadata.tsv.
"""

import mmap
import tempfile
from collections.abc import Iterator
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v import files
from w2v.files import StrPath
from w2v.files.reading import decode, is_plain_file
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import W2VError, warn
from w2v.vectors.formats import find_word_list
from w2v.vectors.io import bare, binary, text
from w2v.vectors.io.keys import Block, decode_keys
from w2v.vectors.io.sniffing import Sniffed, sniff
from w2v.vectors.store import Vectors

_MAX_BYTES_HELD = 1 << 28


class OpenFile(NamedTuple):
    """A file whose bytes are `blocks`, and how it is to be read."""

    path: StrPath
    blocks: Iterator[bytes]
    # With "any", a model comes whole only if that takes no time. "vectors" may leave parts out.
    wanted: Literal["vectors", "any", "model"] = "any"
    top: int | None = None  # at least so many of the first words are read
    finite: bool = True  # whether a number that is not finite is an error
    encoding: str = "utf-8"
    errors: str | None = None
    mmap: bool = False

    @property
    def name(self) -> str:
        return files.display_name(self.path)

    def content(self) -> NDArray[np.uint8]:
        """All its bytes, read-only. A large file that is piped or compressed goes via the disk."""
        if is_plain_file(path := self.path):
            content = np.memmap(path, np.uint8, "r") if self.mmap else np.fromfile(path, np.uint8)
            content.flags.writeable = False
            return np.asarray(content)
        with tempfile.SpooledTemporaryFile(_MAX_BYTES_HELD) as file:
            for block in self.blocks:
                file.write(block)
            size = file.tell()
            file.seek(0)
            if size <= _MAX_BYTES_HELD:
                return np.frombuffer(file.read(), np.uint8)
            return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)


def read_npy(file: OpenFile) -> Vectors:
    matrix = bare.read_matrix(file.path, file.blocks, file.mmap)
    return _as_vectors(file, bare.read_word_list(file.path, "npy", len(matrix), file.top), matrix)


def read_rows(file: OpenFile) -> tuple[str, Vectors]:
    """The format and the vectors of a file that has no signature."""
    path, blocks, name, top = file.path, file.blocks, file.name, file.top
    # The parsers look for ASCII spaces and digits, so text such as UTF-16 is first made UTF-8.
    if not " 0\n".encode(file.encoding).endswith(b" 0\n"):
        decoded = decode(blocks, name, file.encoding, file.errors or "strict", "Check --encoding.")
        blocks, file = map(str.encode, filter(None, decoded)), file._replace(encoding="utf-8")
    head = next(blocks, b"")
    found = sniff(head, name, has_metadata=find_word_list(path, "projector") is not None)
    rest = chain(filter(None, [head[found.start :]]), blocks)
    if found.format == "binary":
        keys, matrix = _collect(binary.read_rows(rest, found.dim), found, name, top)
    else:
        expected = min(found.rows or 0, top or found.rows or 0)
        rows = text.read_rows(rest, found.dim, found.format != "projector", expected)
        keys, matrix = _collect(rows, found, name, top)
        if found.format == "projector":
            keys = bare.read_word_list(path, found.format, len(matrix), top)
        else:
            _require_words(keys[:1000], matrix[:1000], found, name, head)
    return found.format, _as_vectors(file, keys, matrix)


def _as_vectors(file: OpenFile, keys: list[bytes], matrix: Matrix) -> Vectors:
    words = decode_keys(keys[: file.top], file.encoding, file.name, file.errors)
    if file.finite:
        require_finite(words, matrix[: file.top], file.name)
    return _without_duplicates(words, matrix[: file.top], file.name)


def _collect(
    blocks: Iterator[Block], found: Sniffed, name: str, top: int | None
) -> tuple[list[bytes], Matrix]:
    keys: list[bytes] = []
    values = bytearray()  # not allocated from the header's count, which may be wrong
    stated = f" (its header says {found.rows:,} rows)" if found.rows is not None else ""
    for block in blocks:
        keys += block.keys
        values += block.matrix.tobytes()
        if top and len(keys) >= top and (not found.rows or top < found.rows):
            break
        if block.problem:
            raise W2VError(f"{name}: row {len(keys) + 1:,} {block.problem}{stated}")
    else:
        uncounted = keys[-1:] == [b"<unk>"]  # GloVe adds that row after it has written the header
        if found.rows not in (None, len(keys), len(keys) - uncounted):
            raise W2VError(f"{name}: its header says {found.rows:,} rows, but it has {len(keys):,}")
    if not keys:
        raise W2VError(f"{name} holds no vectors")
    return keys, np.frombuffer(values, np.float32).reshape(-1, found.dim)


def _is_fraction(field: bytes) -> bool:
    return text.is_number(field) and not field.isalnum()


def _require_words(keys: list[bytes], rows: Matrix, found: Sniffed, name: str, head: bytes) -> None:
    """Refuse keys that are really one more column of numbers. Words such as 250.0 are not."""
    most = 0.8 * len(keys)
    last_fields = [key.split()[-1] for key in keys if len(key.split()) > 1]
    if found.format == "text" and sum(map(_is_fraction, last_fields)) > most:
        raise W2VError(f"{name}: each row has more than the {found.dim} numbers its header says")
    fractions = list(filter(_is_fraction, keys))
    if found.format != "glove" or len(fractions) <= most:
        return
    largest = np.abs(rows).max()
    like_the_rest = [key for key in fractions if abs(float(key)) <= 2 * largest]
    is_precise = sum(len(key.partition(b".")[2]) > 3 for key in like_the_rest) > most
    if is_precise or head[found.start :].startswith(keys[0] + b"\t"):
        raise W2VError(f"{name} has numbers but no words. Put those in metadata.tsv, beside it.")
    if len(like_the_rest) > most:
        warn(f"{name}: its first column is taken as the words, though it looks like the numbers")


def require_finite(words: list[str], matrix: Matrix, name: str) -> None:
    with np.errstate(invalid="ignore"):
        bad = np.flatnonzero(~np.isfinite(matrix.sum(axis=1, dtype=np.float64)))
    if len(bad):
        raise W2VError(f"{name}: row {bad[0] + 1:,} ({words[bad[0]]!r}) holds nan or infinity")


def _without_duplicates(words: list[str], matrix: Matrix, name: str) -> Vectors:
    if len(set(words)) == len(words):
        return Vectors(words, matrix)
    first: dict[str, int] = {}
    for row, word in enumerate(words):
        first.setdefault(word, row)
    repeats = [word for row, word in enumerate(words) if first[word] != row]
    warn(f"{name}: {len(repeats):,} duplicate key(s), such as {repeats[0]!r}; the first is kept")
    return Vectors(first, matrix[list(first.values())])
