"""Opening any vector or model file."""

import io
import os
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from w2v import files
from w2v.errors import SettingsError, W2VError, warn
from w2v.files import StrPath
from w2v.vectors import container
from w2v.vectors.formats import find_word_list, word_list_path
from w2v.vectors.model import Model, unpack
from w2v.vectors.rows import Block, binary_rows, is_number, text_rows
from w2v.vectors.search import Matrix
from w2v.vectors.sniffing import Layout, sniff
from w2v.vectors.store import Vectors


def load(path: StrPath, *, top: int | None = None, vectors: str = "input") -> Vectors:
    """The vectors in a file of any format; `-` is standard input.

    `top` reads only the first rows. From a `.w2v` model, `vectors` may be "output" or "sum".
    """
    return select(open_file(path, top)[1], files.display_name(path), top, vectors)


def select(found: Model | Vectors, name: str, top: int | None, vectors: str) -> Vectors:
    if isinstance(found, Model):
        found = found.export(vectors)
    elif vectors != "input":
        raise W2VError(f"{name} holds one set of vectors; --vectors {vectors} needs a .w2v model")
    return found.top(top) if top and top < len(found) else found


def load_model(path: StrPath) -> Model:
    """A whole `.w2v` model. Its weights are memory-mapped."""
    found = open_file(path, top=1)[1]
    if not isinstance(found, Model):
        raise W2VError(
            f"{files.display_name(path)} holds only vectors, and this needs a whole model. "
            "Train with -o model.w2v."
        )
    return found


def open_file(
    path: StrPath, top: int | None = None, finite: bool = True
) -> tuple[str, Model | Vectors]:
    """The file's format and content. A number that is not finite is an error if `finite`."""
    if top is not None and top < 1:
        raise SettingsError(f"--top must be at least 1, not {top}")
    name, blocks = files.display_name(path), files.read_bytes(path)
    head = next(blocks, b"")
    layout = sniff(head, name, has_metadata=find_word_list(path, "projector") is not None)
    rest = chain([head[layout.start :]], blocks)
    if layout.format == "w2v":
        return "w2v", unpack(*container.read_container(_content(path, rest), name), name)

    keys: list[bytes] = []
    if layout.format == "npy":
        matrix = _read_npy(path, rest)
    elif layout.format == "binary":
        keys, matrix = _collect(binary_rows(rest, layout.dim), layout, name, top)
    else:
        expected = min(layout.rows or 0, top or layout.rows or 0)
        rows = text_rows(rest, layout.dim, layout.format != "projector", expected)
        keys, matrix = _collect(rows, layout, name, top)
    if layout.format in ("npy", "projector"):
        words = _read_word_list(path, layout.format, len(matrix), top)
    else:
        words = _decode(keys, layout, name)
    words, matrix = words[:top], matrix[:top]
    if finite:
        _require_finite(words, matrix, name)
    return layout.format, _without_duplicates(words, matrix, name)


def _content(path: StrPath, blocks: Iterable[bytes]) -> NDArray[np.uint8]:
    """The whole file, memory-mapped unless it is piped or compressed."""
    if os.path.isfile(path) and not files.is_compressed(path):
        mapped = np.memmap(path, np.uint8, "r")
        if mapped[0] == container.MAGIC[0]:
            return mapped
    return np.frombuffer(b"".join(blocks), np.uint8)


def _collect(
    blocks: Iterator[Block], layout: Layout, name: str, top: int | None
) -> tuple[list[bytes], Matrix]:
    keys: list[bytes] = []
    values = bytearray()  # grows in place, and by what is really there: the header may be wrong
    stated = f" (its header says {layout.rows:,} rows)" if layout.rows is not None else ""
    for block in blocks:
        keys += block.keys
        values += block.matrix.tobytes()
        if top and len(keys) >= top and top < (layout.rows or top + 1):
            break
        if block.problem:
            raise W2VError(f"{name}: row {len(keys) + 1:,} {block.problem}{stated}")
    else:
        if layout.rows not in (None, len(keys)):
            raise W2VError(
                f"{name}: its header says {layout.rows:,} rows, but it has {len(keys):,}"
            )
    if not keys:
        raise W2VError(f"{name} holds no vectors")
    return keys, np.frombuffer(values, np.float32).reshape(-1, layout.dim)


def _read_npy(path: StrPath, blocks: Iterable[bytes]) -> Matrix:
    is_plain = os.path.isfile(path) and not files.is_compressed(path)
    try:
        matrix = np.load(path, "r") if is_plain else np.load(io.BytesIO(b"".join(blocks)))
        if matrix.ndim != 2 or not matrix.size:
            raise ValueError(f"its shape is {matrix.shape}")
        return np.asarray(matrix, np.float32)
    except (ValueError, EOFError) as error:
        raise W2VError(f"{path} is not a whole NumPy matrix of numbers: {error}") from error


def _read_word_list(path: StrPath, format: str, rows: int, top: int | None) -> list[str]:
    if not (beside := find_word_list(path, format)):
        wanted = word_list_path(path, format)
        raise W2VError(f"{path} holds only numbers; its words belong in {wanted}, one a line")
    words = [line for lines in files.split_lines(files.read_text(beside)) for line in lines if line]
    if "\t" in "".join(words[:1]):  # the projector's metadata has a header if it has columns
        words = [line.partition("\t")[0] for line in words[1:]]
    if len(words) != rows and not (top and top <= rows < len(words)):
        raise W2VError(f"{path} has {rows:,} rows, but {beside} has {len(words):,} words")
    return words


def _is_fraction(field: bytes) -> bool:
    return is_number(field) and not field.isalnum()


def _decode(keys: list[bytes], layout: Layout, name: str) -> list[str]:
    sample = keys[:1000]
    last_fields = [key.split()[-1] for key in sample if len(key.split()) > 1]
    if layout.format == "text" and sum(map(_is_fraction, last_fields)) > 0.8 * len(sample):
        raise W2VError(f"{name}: each row has more than the {layout.dim} numbers its header says")
    if layout.format == "glove" and sum(map(_is_fraction, sample)) > 0.8 * len(sample):
        raise W2VError(f"{name} has numbers but no words. Put those in metadata.tsv, beside it.")
    try:
        return [key.decode() for key in keys]
    except UnicodeDecodeError as error:
        example = error.object.decode(errors="backslashreplace")
        warn(
            f"{name}: some keys are not valid UTF-8, and are spelt with escapes, such as {example}"
        )
        return [key.decode(errors="backslashreplace") for key in keys]


def _require_finite(words: list[str], matrix: Matrix, name: str) -> None:
    with np.errstate(invalid="ignore"):
        bad = np.flatnonzero(~np.isfinite(matrix.sum(axis=1, dtype=np.float64)))
    if len(bad):
        raise W2VError(f"{name}: row {bad[0] + 1:,} ({words[bad[0]]!r}) holds nan or infinity")


def _without_duplicates(words: list[str], matrix: Matrix, name: str) -> Vectors:
    if len(set(words)) == len(words):
        return Vectors(words, matrix)
    first: dict[str, int] = {}
    repeats = [word for row, word in enumerate(words) if first.setdefault(word, row) != row]
    warn(f"{name}: {len(repeats):,} duplicate key(s), such as {repeats[0]!r}; the first is kept")
    return Vectors(first, matrix[list(first.values())])
