"""Reading and writing files: `-`, folders, compression, decoding, and replacing a file whole."""

from w2v.files.paths import (
    StrPath,
    cache_folder,
    display_name,
    expand_folders,
    is_compressed,
    is_stream,
    plain_suffix,
)
from w2v.files.reading import read_bytes, read_lines, read_text, split_lines
from w2v.files.writing import (
    check_outputs,
    hidden_beside,
    remove_partials,
    write_atomically,
    write_each,
    write_text,
    write_together,
)

__all__ = [
    "StrPath", "cache_folder", "check_outputs", "display_name", "expand_folders", "hidden_beside",
    "is_compressed", "is_stream", "plain_suffix", "read_bytes", "read_lines", "read_text",
    "remove_partials", "split_lines", "write_atomically", "write_each", "write_text",
    "write_together",
]  # fmt: skip
