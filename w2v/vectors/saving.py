"""Saving vectors in any format, and saying what that format leaves out."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from w2v.files import StrPath
from w2v.foreign import static
from w2v.foreign.fasttext import layout as fasttext
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import W2VError
from w2v.runtime.progress import log
from w2v.tokens import Tokenizer
from w2v.vectors import oov
from w2v.vectors.io.formats import output_format
from w2v.vectors.io.writing import write_native, write_rows

_CARRIED = {"fasttext": "n-grams", "static": "tokenizer"}  # of `_extras`


class Saved(Protocol):
    """The fields of `Vectors`, which imports this module and so cannot be imported here."""

    words: list[str]
    matrix: Matrix
    counts: NDArray[np.int64] | None
    tokenizer: Tokenizer
    compose: oov.Composer | None
    notes: dict[str, Any]


def save_vectors(
    path: StrPath,
    vectors: Saved,
    format: str | None,
    model_extras: Sequence[str] = (),
    trained: fasttext.Trained | None = None,
) -> None:
    """Write a vector file. `model_extras` names what else their model holds, such as its tree."""
    format = output_format(path, format)
    own = _extras(vectors)
    is_blended = bool(vectors.compose and not oov.linear_source(vectors.compose))
    require_room(format, bool(vectors.compose), is_blended, bool(vectors.tokenizer.phrases))
    if not np.isfinite(vectors.matrix.sum(dtype=np.float64)):
        raise W2VError(f"cannot write {path}: the vectors hold numbers that are not finite")
    left_out = [name for name in model_extras if name not in own]
    if format == "w2v":
        _write_native(path, vectors)
        message = "Vectors alone leave out {}, which only the whole model keeps"
    else:
        content = path, vectors.words, vectors.matrix
        if format == "fasttext":
            fasttext.write_model(*content, vectors.counts, vectors.compose, trained)
        elif format == "static":
            static.write_folder(*content, vectors.tokenizer)
        else:
            write_rows(*content, format)
        left_out += [name for name in own if name != _CARRIED.get(format)]
        message = f"The {format} format leaves out {{}}, which a .w2v file keeps"
    if left_out:
        *others, last = (f"the {name}" for name in left_out)
        log.info(message.format(f"{', '.join(others)} and {last}" if others else last))


def require_room(format: str, has_ngrams: bool, is_blended: bool, has_phrases: bool) -> None:
    """Refuse a format whose readers would then give other vectors than w2v does."""
    if format == "static" and (has_ngrams or has_phrases):
        lost = "n-grams of --subwords" if has_ngrams else "phrases"
    elif format == "fasttext" and has_ngrams and is_blended:
        lost = "n-grams of --preset best, of a blend or of --normalize"
    else:
        return
    raise W2VError(
        f"the {format} format cannot carry the {lost}. Do without them; or for the words alone, "
        "convert from a .vec file."
    )


def _extras(vectors: Saved) -> list[str]:
    """What vectors hold beside their words and rows. Only the w2v format has room for it all."""
    held = {
        "n-grams": vectors.compose is not None,
        "phrases": bool(vectors.tokenizer.phrases),
        "tokenizer": vectors.tokenizer.words or vectors.tokenizer.lowercase,
    }
    return [name for name, is_held in held.items() if is_held]


def _write_native(path: StrPath, vectors: Saved) -> None:
    arrays: dict[str, NDArray[Any]] = {"vectors": vectors.matrix}
    if vectors.counts is not None:
        arrays["counts"] = vectors.counts
    tokenizer = {k: v for k, v in asdict(vectors.tokenizer).items() if v is not None}
    composer = oov.pack(vectors.compose, arrays)
    header = {"words": vectors.words, "tokenizer": tokenizer, "unseen": composer}
    write_native(path, header, arrays, vectors.notes)
