"""Which format a path means, which files a format writes, and what it leaves out."""

import os
from collections.abc import Collection
from glob import escape, glob
from pathlib import Path
from typing import Any

import numpy as np

from w2v import files
from w2v.config.catalogue import FORMATS, WRITTEN_FORMATS, reach
from w2v.files import StrPath
from w2v.runtime.errors import SettingsError, W2VError
from w2v.runtime.progress import log

# Whoever opens a file of such a name expects a format that w2v does not write.
_FOREIGN_SUFFIXES = (
    ".7z", ".arrow", ".avro", ".ckpt", ".csv", ".db", ".faiss", ".feather", ".fifu", ".ftz",
    ".gguf", ".h5", ".hdf", ".hdf5", ".joblib", ".json", ".jsonl", ".keras", ".kv", ".lz4",
    ".magnitude", ".mat", ".model", ".msgpack", ".ndjson", ".npz", ".onnx", ".orc", ".parquet",
    ".pb", ".pdf", ".pickle", ".pkl", ".png", ".pq", ".pt", ".pth", ".rdata", ".rds",
    ".safetensors", ".sqlite", ".svg", ".tar", ".tgz", ".wordvectors", ".xls", ".xlsx", ".xml",
    ".zip",
)  # fmt: skip
_BY_SUFFIX = {each.suffix: name for name, each in FORMATS.items() if each.suffix}
FOLDER_MARK = "w2v --format static"
_REFUSED = {
    "n-grams": "n-grams of --subwords",
    "blended n-grams": "n-grams of --preset best, of a blend or of --normalize",
}


def output_format(path: StrPath, format: str | None) -> str:
    """The format to write: `format` if it is given, or else the one that the extension names."""
    if path == "":
        raise SettingsError("an output's name is empty; name a file")
    suffix = files.plain_suffix(path)
    if not format and suffix in _FOREIGN_SUFFIXES:
        raise SettingsError(
            f"cannot write {path}: w2v does not write vectors as {suffix}. Name a "
            f"{', '.join(_BY_SUFFIX)} file, or keep this name and choose a --format."
        )
    name = format or _BY_SUFFIX.get(suffix, "text")
    if name not in WRITTEN_FORMATS:
        raise SettingsError(f"--format must be one of {', '.join(WRITTEN_FORMATS)}, not {name!r}")
    chosen = FORMATS[name]
    if chosen.word_list and files.is_stream(path):
        raise SettingsError(f"the {name} format is two files, so it cannot go to a pipe")
    if chosen.folder and (files.is_stream(path) or os.path.isfile(path)):
        raise SettingsError(f"the {name} format is a folder, so it cannot be written to {path}")
    if chosen.folder and os.path.isdir(path) and _holds_other_files(Path(path)):
        raise SettingsError(f"cannot write {path}: that folder holds other files; name a new one")
    if name == "w2v" and files.is_compressed(path):
        raise SettingsError("a .w2v file is memory-mapped, so it is not written compressed")
    return name


def signed_format(head: bytes) -> str | None:
    """The format whose signature a file starts with, if any."""
    return next((k for k, each in FORMATS.items() if each.signature and each.signature(head)), None)


def word_list_path(path: StrPath, format: str) -> Path:
    """Where the formats that hold only numbers keep their words: `a.words.txt` beside `a.npy`."""
    return Path(path).with_suffix(FORMATS[format].word_list or "")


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
    lists = {name: find_word_list(path, name) for name, each in FORMATS.items() if each.word_list}
    if not any(lists.values()):
        return [path]
    head = next(files.read_bytes(path), b"")
    has_no_words = b" " not in head.partition(b"\n")[0]  # only numbers and tabs
    beside = lists.get(signed_format(head) or ("projector" if has_no_words else ""))
    return [path, beside] if beside else [path]


def _holds_other_files(folder: Path) -> bool:
    """Its files have common names, so they are replaced only if they are a static folder's."""
    if not any(name[0] != "." for name in os.listdir(folder)):
        return False
    marked = folder / "config.json"
    return not (marked.is_file() and FOLDER_MARK.encode() in marked.read_bytes())


def output_paths(path: StrPath, format: str | None) -> list[StrPath]:
    """The files that saving to `path` writes: two, for the formats with a word list."""
    chosen = FORMATS[format := output_format(path, format)]
    if chosen.folder and os.path.isdir(path):
        return [Path(path, name) for name in chosen.folder]
    if chosen.folder:  # one that is not there yet is checked as a new file would be
        return [Path(path)]
    return [path, word_list_path(path, format)] if chosen.word_list else [path]


def save_vectors(path: StrPath, vectors: Any, format: str | None, model: Any = None) -> None:
    """Write `Vectors` to a file. `model` is the one that they are of, if there is one."""
    chosen = FORMATS[format := output_format(path, format)]
    own, of_model = vectors.extras, model.extras if model else []
    if "labels" in of_model and "labels" in chosen.refuses:  # its readers would lack the TF-IDF
        raise W2VError(
            f"--format {format} needs a model from `w2v train`, and this is a classifier"
        )
    require_room(format, own)
    if not np.isfinite(vectors.matrix.sum(dtype=np.float64)):
        raise W2VError(f"cannot write {path}: the vectors hold numbers that are not finite")
    reach(chosen.writer)(path, vectors, model)
    held = [name for name in of_model if name not in own]
    held += [name for name in own if name not in chosen.carries]
    if left_out := [f"the {name}" for name in held if name != "blended n-grams"]:
        listed = " and ".join(filter(None, [", ".join(left_out[:-1]), left_out[-1]]))
        if format == "w2v":
            log.info(f"Vectors alone leave out {listed}, which only the whole model keeps")
        else:
            log.info(f"The {format} format leaves out {listed}, which a .w2v file keeps")


def require_room(format: str, extras: Collection[str]) -> None:
    """Refuse a format whose readers would then give other vectors than w2v does."""
    if lost := [name for name in FORMATS[format].refuses if name in extras]:
        raise W2VError(
            f"the {format} format cannot carry the {_REFUSED.get(lost[0], lost[0])}. Do without "
            "them; or for the words alone, convert from a .vec file."
        )
