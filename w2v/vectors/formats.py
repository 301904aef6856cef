"""Which format a path means, and which files a format writes."""

from pathlib import Path

from w2v import files
from w2v.config import FORMATS
from w2v.errors import SettingsError
from w2v.files import StrPath

_BY_SUFFIX = {".bin": "binary", ".w2v": "w2v", ".npy": "npy", ".tsv": "projector"}
_WORD_LISTS = {"npy": ".words.txt", "projector": ".metadata.tsv"}


def output_format(path: StrPath, format: str | None) -> str:
    chosen = format or _BY_SUFFIX.get(files.plain_suffix(path), "text")
    if chosen not in FORMATS:
        raise SettingsError(f"--format must be one of {', '.join(FORMATS)}, not {chosen!r}")
    if chosen in _WORD_LISTS and files.is_stream(path):
        raise SettingsError(f"the {chosen} format is two files, so it cannot go to a pipe")
    if chosen == "w2v" and files.is_compressed(path):
        raise SettingsError("a .w2v file is memory-mapped, so it is not written compressed")
    return chosen


def word_list_path(path: StrPath, format: str) -> Path:
    """Where the formats that hold only numbers keep their words: `a.words.txt` beside `a.npy`."""
    plain = Path(path).with_suffix("") if files.is_compressed(path) else Path(path)
    return plain.with_suffix(_WORD_LISTS[format])


def output_paths(path: StrPath, format: str | None) -> list[StrPath]:
    chosen = output_format(path, format)
    return [path, word_list_path(path, chosen)] if chosen in _WORD_LISTS else [path]
