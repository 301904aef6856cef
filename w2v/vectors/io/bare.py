"""A matrix with its words in a second file: NumPy's `.npy`, and TensorBoard's projector pair."""

import io
import re
from collections.abc import Iterable
from itertools import chain

import numpy as np

from w2v import files
from w2v.files import StrPath
from w2v.files.container import array_bytes
from w2v.files.reading import is_plain_file
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import W2VError
from w2v.vectors.formats import find_word_list, word_list_path
from w2v.vectors.io import text
from w2v.vectors.io.keys import BOM, bom_before, encode_keys
from w2v.vectors.store import Vectors


def read_matrix(path: StrPath, blocks: Iterable[bytes], is_mapped: bool) -> Matrix:
    """The matrix in a `.npy` file."""
    content = None if is_plain_file(path) else io.BytesIO(b"".join(blocks))
    try:
        matrix = np.load(content) if content else np.load(path, "r" if is_mapped else None)
        if matrix.ndim != 2 or not matrix.size or matrix.dtype.kind not in "biuf":
            raise ValueError(f"it has the shape {matrix.shape} and the type {matrix.dtype}")
    except Exception as error:  # its header is Python source, which can fail in any way
        raise W2VError(f"{path} is not a whole NumPy matrix of numbers: {error}") from error
    with np.errstate(over="ignore"):
        return np.asarray(matrix, np.float32)


def read_word_list(path: StrPath, format: str, rows: int, top: int | None) -> list[bytes]:
    """The keys of a matrix's rows, from the file beside it."""
    if not (beside := find_word_list(path, format)):
        wanted = word_list_path(path, format)
        raise W2VError(f"{path} holds only numbers; its words belong in {wanted}, one a line")
    content = b"".join(files.read_bytes(beside))
    keys = list(filter(None, content.removeprefix(BOM).splitlines()))
    if keys and b"\t" in keys[0] and keys[0].strip():  # a list of several columns has a header
        column = 1 if keys[0].startswith(b"\t") else 0  # an unnamed first column is an index
        keys = [(line + b"\t").split(b"\t")[column] for line in keys[1:]]
    if len(keys) != rows and not (top and top <= rows < len(keys)):
        raise W2VError(f"{path} has {rows:,} rows, but {beside} has {len(keys):,} words")
    return keys


def write_npy(path: StrPath, vectors: Vectors, _: object) -> None:
    header = io.BytesIO()
    layout = {"descr": "<f4", "fortran_order": False, "shape": vectors.matrix.shape}
    np.lib.format.write_array_header_1_0(header, layout)
    _write_pair(path, "npy", vectors.words, chain([header.getvalue()], array_bytes(vectors.matrix)))


def write_projector(path: StrPath, vectors: Vectors, _: object) -> None:
    rows = text.format_rows([b""] * len(vectors), vectors.matrix, "\t")
    _write_pair(path, "projector", vectors.words, rows)


def _write_pair(path: StrPath, format: str, words: list[str], blocks: Iterable[bytes]) -> None:
    """Write the matrix and its word list, both or neither."""
    keys = encode_keys(words, "\t\n\r", lambda word: re.sub("[\t\n\r]", " ", word) or "_")
    with files.write_together([path, word_list_path(path, format)]) as (numbers, word_list):
        for block in blocks:
            numbers.write(block)
        word_list.write(bom_before(keys) + b"".join(key + b"\n" for key in keys))
