"""Writing vectors in the format that a name or `--format` asks for."""

from typing import TYPE_CHECKING

import numpy as np

from w2v import files
from w2v.errors import W2VError
from w2v.files import StrPath
from w2v.tokens import replace_spaces
from w2v.vectors.io import bare, binary, native, text
from w2v.vectors.io.formats import output_format
from w2v.vectors.io.keys import encode_keys, guard_first

if TYPE_CHECKING:
    from w2v.vectors.store import Vectors


def write_vectors(path: StrPath, vectors: "Vectors", format: str | None) -> None:
    format, matrix = output_format(path, format), vectors.matrix
    if not np.isfinite(matrix.sum(dtype=np.float64)):
        raise W2VError(f"cannot write {path}: the vectors hold numbers that are not finite")
    if format == "w2v":
        return native.write_vectors(path, vectors)
    if format in ("npy", "projector"):
        return bare.write_pair(path, vectors.words, matrix, format)
    keys = encode_keys(vectors.words, " \t\n\v\f\r", replace_spaces)
    if format == "binary":
        blocks = binary.format_rows(keys, matrix)
    else:
        blocks = text.format_rows([key + b" " for key in keys], matrix)
    with files.write_atomically(path) as file:
        header = b"%d %d\n" % matrix.shape
        file.write(guard_first(b"".join(keys[:1])) if format == "glove" else header)
        for block in blocks:
            file.write(block)
