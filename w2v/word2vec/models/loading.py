"""Opening any vector or model file."""

import os
from dataclasses import replace
from itertools import chain
from typing import Any

from w2v import files
from w2v.config.catalogue import FORMATS, reach
from w2v.config.settings import Config
from w2v.files import StrPath
from w2v.files.reading import is_plain_file
from w2v.runtime.errors import SettingsError, W2VError
from w2v.vectors.formats import signed_format
from w2v.vectors.reading import OpenFile, read_rows
from w2v.vectors.store import Vectors
from w2v.word2vec.models.model import Model
from w2v.word2vec.models.words import WordModel

VectorsLike = Vectors | Model | StrPath


def load(
    path: StrPath,
    *,
    top: int | None = None,
    vectors: str = "input",
    encoding: str = "utf-8",
    errors: str | None = None,
    mmap: bool = False,
) -> Vectors:
    """The vectors in a file of any format; `-` is standard input.

    `top` reads only the first rows. From a `.w2v` model, `vectors` may be "output" or "sum".
    `encoding` is that of the words, in any format but `.w2v`. Their invalid bytes are spelt as
    escapes; or outside fastText's models, left to `errors`, which is as in `bytes.decode`.
    `mmap` is as in `load_model`.
    """
    found = open_file(path, "vectors", top=top, encoding=encoding, errors=errors, mmap=mmap)[1]
    return select(found, files.display_name(path), top, vectors)


def select(found: Model | Vectors, name: str, top: int | None, vectors: str) -> Vectors:
    """The first `top` of the vectors that `vectors` names, from what `open_file` found."""
    if isinstance(found, Model):
        is_plain = vectors == "input"
        found = (
            found.vectors
            if is_plain
            else as_word_model(found, f"--vectors {vectors}").export(vectors)
        )
    elif vectors != "input":
        raise W2VError(f"{name} holds one set of vectors; --vectors {vectors} needs a .w2v model")
    return found.top(top) if top and top < len(found) else found


def load_model(path: StrPath, *, encoding: str = "utf-8", mmap: bool = False) -> Model:
    """A whole model, checked for damage: a `.w2v` file, or one that gensim or fastText saved.

    A classifier comes as a `Classifier`. With `mmap` the file is memory-mapped and not copied, so
    processes share its pages; it must then not be overwritten while the model is in use.
    """
    found = open_file(path, "model", top=1, encoding=encoding, mmap=mmap)[1]
    if not isinstance(found, Model):
        raise W2VError(
            f"{files.display_name(path)} holds only vectors, and this needs a whole model. "
            "Train with -o model.w2v."
        )
    return checked(found)


def load_any(path: StrPath, *, mmap: bool = False) -> Model | Vectors:
    """A whole model if the file has one, and else its vectors.

    fastText's models of words come as vectors, which need no time to open.
    """
    found = open_file(path, "any", may_be_empty=True, mmap=mmap)[1]
    return checked(found) if isinstance(found, Model) else found


def checked(model: Model) -> Model:
    """The model, once every one of its arrays has passed its checksum."""
    # An array is checked when it is first read.
    return replace(model, weights=dict(model.weights), parts=dict(model.parts))


def as_vectors(given: VectorsLike) -> Vectors:
    """The vectors of an argument that may also be a model or a path."""
    if isinstance(given, str | os.PathLike):
        return load(given)
    if not isinstance(given, Vectors | Model):
        raise SettingsError(f"expected Vectors, a Model or a path, not {type(given).__name__}")
    return given.vectors if isinstance(given, Model) else given


def as_word_model(given: Model | StrPath, job: str) -> WordModel:
    """The model of words, for this job, of an argument that may also be a path."""
    if not isinstance(model := any_model(given), WordModel):
        raise W2VError(
            f"{job} needs a model from `w2v train`, and this is a classifier. It serves "
            "`w2v predict` and `w2v eval labels`."
        )
    return model


def any_model(given: Model | StrPath) -> Model:
    if isinstance(given, str | os.PathLike):
        return load_model(given)
    if not isinstance(given, Model):
        raise SettingsError(
            f"expected a Model, from `train` or `load_model`, not {type(given).__name__}"
        )
    return given


def open_file(
    path: StrPath, wanted: Any, may_be_empty: bool = False, **how: Any
) -> tuple[str, Model | Vectors]:
    """The file's format and content. The other arguments are the fields of `OpenFile`."""
    if how.get("top") is not None and how["top"] < 1:
        raise SettingsError(f"--top must be at least 1, not {how['top']}")
    Config(encoding=how.get("encoding", "utf-8"))  # which refuses an unknown one
    head = next(blocks := files.read_bytes(path), b"")
    file = OpenFile(path, chain([head], blocks), wanted, **how)
    if not (format := signed_format(head)):
        return read_rows(file)
    found = reach(FORMATS[format].reader)(file)
    if isinstance(found, Vectors) and not len(found) * found.dim and not may_be_empty:
        raise W2VError(f"{file.name} holds no vectors; `w2v.compat` opens what it saved")
    return format, found


def can_be_mapped(path: StrPath) -> bool:
    """Whether `mmap` may have an effect, so that the file's bytes must stay while it is in use."""
    return is_plain_file(path) and bool(signed_format(next(files.read_bytes(path), b"")))
