"""Writing vectors in the format that a name or `--format` asks for."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from w2v import files
from w2v.files import StrPath
from w2v.models import stored
from w2v.runtime.errors import W2VError
from w2v.runtime.progress import log
from w2v.tokens.spelling import replace_spaces
from w2v.vectors.io import bare, binary, text
from w2v.vectors.io.formats import output_format
from w2v.vectors.io.keys import encode_keys, guard_first

if TYPE_CHECKING:
    from w2v.vectors.store import Vectors


def write_vectors(
    path: StrPath, vectors: "Vectors", format: str | None, model_parts: Sequence[str] = ()
) -> None:
    """Write the file, and say what it leaves out. `model_parts` are those of the vectors' model."""
    format = output_format(path, format)
    _write(path, vectors, format)
    own = _parts(vectors)
    left_out = [part for part in model_parts if part not in own]
    if format != "w2v":
        left_out += own
    if left_out:
        *others, last = (f"the {part}" for part in left_out)
        listed = f"{', '.join(others)} and {last}" if others else last
        if format == "w2v":
            log.info(f"Vectors alone leave out {listed}, which only the whole model keeps")
        else:
            log.info(f"The {format} format leaves out {listed}, which a .w2v file keeps")


def _parts(vectors: "Vectors") -> list[str]:
    """What vectors hold beside their words and rows. Only the w2v format has room for it."""
    tokenizer = vectors.tokenizer
    held = {
        "n-grams": vectors.compose is not None,
        "phrases": bool(tokenizer.phrases),
        "tokenizer": tokenizer.words or tokenizer.lowercase,
    }
    return [name for name, is_held in held.items() if is_held]


def _write(path: StrPath, vectors: "Vectors", format: str) -> None:
    matrix = vectors.matrix
    if not np.isfinite(matrix.sum(dtype=np.float64)):
        raise W2VError(f"cannot write {path}: the vectors hold numbers that are not finite")
    if format == "w2v":
        return stored.write_vectors(path, vectors)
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
