"""Writing vectors in each format."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import BinaryIO

import numpy as np

from w2v import files
from w2v.errors import W2VError, warn
from w2v.files import StrPath
from w2v.parallel import map_in_order
from w2v.tokens import Tokenizer, replace_spaces
from w2v.vectors.container import array_bytes, write_container
from w2v.vectors.formats import output_format, word_list_path
from w2v.vectors.search import Matrix

_NUMBERS_PER_BLOCK = 1 << 17


def write_vectors(
    path: StrPath, words: list[str], matrix: Matrix, format: str | None, tokenizer: Tokenizer
) -> None:
    format = output_format(path, format)
    if not np.isfinite(matrix.sum(dtype=np.float64)):
        raise W2VError(f"cannot write {path}: the vectors hold numbers that are not finite")
    if format == "w2v":
        write_container(path, {"words": words, "tokenizer": asdict(tokenizer)}, {"vectors": matrix})
        return
    with files.write_atomically(path) as file:
        if format in ("npy", "projector"):
            _write_bare_matrix(file, matrix, format)
            lines = _substituted(words, "\t\n\r", lambda word: re.sub("[\t\n\r]", " ", word) or "_")
            files.write_text(word_list_path(path, format), (line + "\n" for line in lines))
            return
        keys = [key.encode() + b" " for key in _substituted(words, " \t\n\v\f\r", replace_spaces)]
        if format != "glove":
            file.write(b"%d %d\n" % matrix.shape)
        for block in _binary_rows(keys, matrix) if format == "binary" else _text_rows(keys, matrix):
            file.write(block)


def _write_bare_matrix(file: BinaryIO, matrix: Matrix, format: str) -> None:
    if format == "npy":
        header = {"descr": "<f4", "fortran_order": False, "shape": matrix.shape}
        np.lib.format.write_array_header_1_0(file, header)
    bare_rows = _text_rows([b""] * len(matrix), matrix, "\t")
    for block in array_bytes(matrix) if format == "npy" else bare_rows:
        file.write(block)


def _substituted(words: list[str], forbidden: str, mend: Callable[[str], str]) -> list[str]:
    """The words as keys that can be read back: mended where need be, and still all different."""
    everything = "".join(words)
    if all(words) and not any(character in everything for character in forbidden):
        return words
    taken, keys, changed = set(words), [], []
    for word in words:
        key = mend(word)
        if key != word:
            while key in taken:
                key += "_"
            taken.add(key)
            changed.append((word, key))
        keys.append(key)
    warn(
        f"this format cannot hold the whitespace in {len(changed):,} of the words, so "
        f"{changed[0][0]!r} is written as {changed[0][1]!r}, and so on. A .w2v file keeps them."
    )
    return keys


def _blocks(matrix: Matrix) -> Iterator[slice]:
    rows = max(1, _NUMBERS_PER_BLOCK // matrix.shape[1])
    return (slice(start, start + rows) for start in range(0, len(matrix), rows))


def _binary_rows(keys: Sequence[bytes], matrix: Matrix) -> Iterator[bytes]:
    for block in _blocks(matrix):
        rows = zip(keys[block], matrix[block], strict=True)
        yield b"".join(key + row.tobytes() + b"\n" for key, row in rows)


def _text_rows(keys: Sequence[bytes], matrix: Matrix, separator: str = " ") -> Iterator[bytes]:
    from w2v.kernels.decimals import format_rows

    return map_in_order(
        lambda rows: format_rows(keys[rows], matrix[rows], separator), _blocks(matrix)
    )
