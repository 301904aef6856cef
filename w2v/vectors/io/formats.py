"""Which format a path means, and which files a format writes."""

import os
import re
import struct
from glob import escape, glob
from pathlib import Path

from w2v import files
from w2v.config.settings import FORMATS
from w2v.files import StrPath
from w2v.runtime.errors import SettingsError

NPY_MAGIC = b"\x93NUMPY"
FASTTEXT_MAGIC = struct.pack("<i", 793712314)
FASTTEXT_SIGNATURE = re.compile(re.escape(FASTTEXT_MAGIC) + rb"|..\0\0(.\0\0\0){2}", re.DOTALL)
_BY_SUFFIX = {".bin": "binary", ".w2v": "w2v", ".npy": "npy", ".tsv": "projector"}
# Whoever opens a file of such a name expects a format that w2v does not write.
_FOREIGN_SUFFIXES = (
    ".7z", ".arrow", ".avro", ".ckpt", ".csv", ".db", ".faiss", ".feather", ".fifu", ".ftz",
    ".gguf", ".h5", ".hdf", ".hdf5", ".joblib", ".json", ".jsonl", ".keras", ".kv", ".lz4",
    ".magnitude", ".mat", ".model", ".msgpack", ".ndjson", ".npz", ".onnx", ".orc", ".parquet",
    ".pb", ".pdf", ".pickle", ".pkl", ".png", ".pq", ".pt", ".pth", ".rdata", ".rds",
    ".safetensors", ".sqlite", ".svg", ".tar", ".tgz", ".wordvectors", ".xls", ".xlsx", ".xml",
    ".zip",
)  # fmt: skip
STATIC_MARK = "w2v --format static"
_STATIC_FILES = ("model.safetensors", "tokenizer.json", "config.json", "modules.json")
_WORD_LISTS = {"npy": ".words.txt", "projector": ".metadata.tsv"}


def output_format(path: StrPath, format: str | None) -> str:
    """The format to write: `format` if it is given, or else the one that the extension names."""
    if path == "":
        raise SettingsError("an output's name is empty; name a file")
    suffix = files.plain_suffix(path)
    if not format and suffix in _FOREIGN_SUFFIXES:
        raise SettingsError(
            f"cannot write {path}: w2v does not write vectors as {suffix}. Name a .vec, "
            f"{', '.join(_BY_SUFFIX)} file, or keep this name and choose a --format."
        )
    chosen = format or _BY_SUFFIX.get(suffix, "text")
    if chosen not in FORMATS:
        raise SettingsError(f"--format must be one of {', '.join(FORMATS)}, not {chosen!r}")
    if chosen in _WORD_LISTS and files.is_stream(path):
        raise SettingsError(f"the {chosen} format is two files, so it cannot go to a pipe")
    if chosen == "static" and (files.is_stream(path) or os.path.isfile(path)):
        raise SettingsError(f"the static format is a folder, so it cannot be written to {path}")
    if chosen == "static" and os.path.isdir(path) and _holds_other_files(Path(path)):
        raise SettingsError(f"cannot write {path}: that folder holds other files; name a new one")
    if chosen == "w2v" and files.is_compressed(path):
        raise SettingsError("a .w2v file is memory-mapped, so it is not written compressed")
    return chosen


def word_list_path(path: StrPath, format: str) -> Path:
    """Where the formats that hold only numbers keep their words: `a.words.txt` beside `a.npy`."""
    return Path(path).with_suffix(_WORD_LISTS[format])


def find_word_list(path: StrPath, format: str) -> Path | None:
    """The word list beside a matrix: ours, or the `metadata.tsv` of TensorBoard's examples."""
    if not os.path.isfile(path):
        return None
    usual = [Path(path).with_name("metadata.tsv")] if format == "projector" else []
    return next(filter(Path.exists, [word_list_path(path, format), *usual]), None)


def input_paths(path: StrPath) -> list[StrPath]:
    """A vector file, and any word list or arrays that it is read with, whatever its extension."""
    if arrays := glob(escape(os.fspath(path)) + ".*.np[yz]"):  # as gensim saves them
        return [path, *arrays]
    lists = {format: find_word_list(path, format) for format in _WORD_LISTS}
    if not any(lists.values()):
        return [path]
    head = next(files.read_bytes(path), b"")
    beside = None
    if head.startswith(NPY_MAGIC):
        beside = lists["npy"]
    elif b" " not in head.partition(b"\n")[0]:  # only numbers and tabs
        beside = lists["projector"]
    return [path, beside] if beside else [path]


def _holds_other_files(folder: Path) -> bool:
    """Its files have common names, so they are replaced only if they are a static folder's."""
    if not any(name[0] != "." for name in os.listdir(folder)):
        return False
    marked = folder / "config.json"
    return not (marked.is_file() and STATIC_MARK.encode() in marked.read_bytes())


def static_paths(folder: StrPath) -> list[Path]:
    return [Path(folder, name) for name in _STATIC_FILES]


def output_paths(path: StrPath, format: str | None) -> list[StrPath]:
    """The files that saving to `path` writes: two, for the formats with a word list."""
    chosen = output_format(path, format)
    if chosen == "static":  # a folder that is not there yet is checked as a new file would be
        return [*static_paths(path)] if os.path.isdir(path) else [Path(path)]
    return [path, word_list_path(path, chosen)] if chosen in _WORD_LISTS else [path]
