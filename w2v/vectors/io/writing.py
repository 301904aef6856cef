"""Writing words and their vectors in the formats that hold nothing else."""

from w2v import files
from w2v.files import StrPath
from w2v.runtime.arrays import Matrix
from w2v.tokens.spelling import replace_spaces
from w2v.vectors.io import bare, binary, text
from w2v.vectors.io.keys import encode_keys, guard_first


def write_rows(path: StrPath, words: list[str], matrix: Matrix, format: str) -> None:
    if format in ("npy", "projector"):
        return bare.write_pair(path, words, matrix, format)
    keys = encode_keys(words, " \t\n\v\f\r", replace_spaces)
    if format == "binary":
        blocks = binary.format_rows(keys, matrix)
    else:
        blocks = text.format_rows([key + b" " for key in keys], matrix)
    with files.write_atomically(path) as file:
        header = b"%d %d\n" % matrix.shape
        file.write(guard_first(b"".join(keys[:1])) if format == "glove" else header)
        for block in blocks:
            file.write(block)
