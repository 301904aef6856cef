"""Writing a `.w2v` container, and the flat formats that hold only words and their vectors."""

from collections.abc import Mapping

from w2v import files
from w2v.files import StrPath
from w2v.files.container import Array, Header, write_container
from w2v.runtime.arrays import Matrix
from w2v.tokens import replace_spaces
from w2v.vectors.io import bare, binary, text
from w2v.vectors.io.keys import bom_before, encode_keys


def write_native(
    path: StrPath,
    header: Header,
    arrays: Mapping[str, Array],
    notes: Header,
    is_checkpoint: bool = False,
) -> None:
    """Write a `.w2v` file. `header` may list, as `needs`, what a reader must understand."""
    own_run = path if is_checkpoint else None
    with files.write_together([path], durable=is_checkpoint, own_run=own_run) as (file,):
        write_container(file, {"needs": [], **header} | ({"notes": notes} if notes else {}), arrays)


def write_rows(path: StrPath, words: list[str], matrix: Matrix, format: str) -> None:
    """Write a file of any format but `.w2v`."""
    if format in ("npy", "projector"):
        return bare.write_pair(path, words, matrix, format)
    keys = encode_keys(words, " \t\n\v\f\r", replace_spaces)
    if format == "binary":
        blocks = binary.format_rows(keys, matrix)
    else:
        blocks = text.format_rows([key + b" " for key in keys], matrix)
    with files.write_atomically(path) as file:
        file.write(bom_before(keys) if format == "glove" else b"%d %d\n" % matrix.shape)
        for block in blocks:
            file.write(block)
