"""Writing `Vectors` in our own formats. None of these needs the model that they are of."""

from collections.abc import Iterable
from dataclasses import asdict
from itertools import chain
from typing import Any

from numpy.typing import NDArray

from w2v import files
from w2v.files import StrPath
from w2v.files.container import write_container
from w2v.tokens import replace_spaces
from w2v.vectors import oov
from w2v.vectors.io import binary, text
from w2v.vectors.io.keys import bom_before, encode_keys
from w2v.vectors.store import Vectors


def write_text(path: StrPath, vectors: Vectors, _: object, has_header: bool = True) -> None:
    keys = encode_keys(vectors.words, " \t\n\v\f\r", replace_spaces)
    start = b"%d %d\n" % vectors.matrix.shape if has_header else bom_before(keys)
    _write(path, start, text.format_rows([key + b" " for key in keys], vectors.matrix))


def write_glove(path: StrPath, vectors: Vectors, _: object) -> None:
    write_text(path, vectors, None, has_header=False)


def write_binary(path: StrPath, vectors: Vectors, _: object) -> None:
    keys = encode_keys(vectors.words, " \t\n\v\f\r", replace_spaces)
    _write(path, b"%d %d\n" % vectors.matrix.shape, binary.format_rows(keys, vectors.matrix))


def _write(path: StrPath, start: bytes, blocks: Iterable[bytes]) -> None:
    with files.write_atomically(path) as file:
        for block in chain([start], blocks):
            file.write(block)


def write_native(path: StrPath, vectors: Vectors, _: object) -> None:
    arrays: dict[str, NDArray[Any]] = {"vectors": vectors.matrix}
    if vectors.counts is not None:
        arrays["counts"] = vectors.counts
    tokenizer = {k: v for k, v in asdict(vectors.tokenizer).items() if v is not None}
    if not vectors.tokenizer.symbols:  # a file names only what it uses
        del tokenizer["symbols"]
    header: dict[str, Any] = {"needs": [], "words": vectors.words, "tokenizer": tokenizer}
    header |= {"unseen": oov.pack(vectors.compose, arrays)}
    with files.write_atomically(path) as file:
        write_container(file, header | ({"notes": vectors.notes} if vectors.notes else {}), arrays)
