"""A folder that sentence-transformers and model2vec open, in which they compute `embed`.

Both take the mean of the rows of a text's tokens. Their tokenizer is described in tokenizer.json,
as steps of Hugging Face's `tokenizers`, so each step of ours is given there in those terms.

The last row is zeros, for unknown words, and the tokenizer drops those so that the mean is of the
known ones. That step makes loading and encoding two to three times as slow.
"""

import json
import re
import struct
import unicodedata
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from w2v import files
from w2v.config.catalogue import FORMATS
from w2v.files import StrPath
from w2v.tokens import (
    ASCII_SPACES,
    OTHER_SPACES,
    RULES,
    VARIANTS_IN_WORDS,
    VERBATIM,
    Tokenizer,
    distinct_words,
)
from w2v.vectors.formats import FOLDER_MARK
from w2v.vectors.search import row_blocks
from w2v.vectors.store import Vectors

Stage = dict[str, Any]

_MODULE = {
    "idx": 0,
    "name": "0",
    "path": ".",
    "type": "sentence_transformers.models.StaticEmbedding",
}
# Python lower-cases a sigma that ends a word to its final form, and `tokenizers` does not.
_FINAL_SIGMA = r"(?<=\p{Cased})\u03a3(?!\p{Case_Ignorable}*\p{Cased})"
_LETTERS_BRANCHED = 4


def write(path: StrPath, vectors: Vectors, _: object) -> None:
    """The last row is zeros, for the unknown word that a word-level tokenizer must have."""
    words, matrix, tokenizer = vectors.words, vectors.matrix, vectors.tokenizer
    tokens = distinct_words([*_as_tokens(words, tokenizer), "[UNK]"])
    described = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Sequence", "normalizers": _normalizers(tokenizer)},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": _splits(tokens[:-1], tokenizer)},
        "model": {
            "type": "WordLevel",
            "vocab": {token: row for row, token in enumerate(tokens)},
            "unk_token": tokens[-1],
        },
    }
    config: dict[str, Any] = {"hidden_dim": matrix.shape[1], "normalize": False, "max_length": None}
    config["written_by"] = FOLDER_MARK
    with suppress(OSError):  # `write_together` says what is wrong
        Path(path).mkdir(exist_ok=True)
    with files.write_together([Path(path, name) for name in FORMATS["static"].folder]) as (
        weights,
        *others,
    ):
        weights.write(_safetensors_header(len(tokens), matrix.shape[1]))
        for block in row_blocks(*matrix.shape):
            weights.write(matrix[block].astype("<f4").tobytes())
        weights.write(bytes(4 * matrix.shape[1]))
        for file, content in zip(others, (described, config, [_MODULE]), strict=True):
            file.write(json.dumps(content).encode())


def _safetensors_header(rows: int, dim: int) -> bytes:
    tensor = {"dtype": "F32", "shape": [rows, dim], "data_offsets": [0, 4 * rows * dim]}
    header = json.dumps({"embeddings": tensor}).encode()
    header += b" " * (-len(header) % 8)
    return struct.pack("<Q", len(header)) + header


def _as_tokens(words: list[str], tokenizer: Tokenizer) -> list[str]:
    """A text is put in NFC, and `Vectors.index` still finds another tool's key that is in NFD."""
    if tokenizer.rules == VERBATIM:
        return words
    known = set(words)
    composed = (unicodedata.normalize("NFC", word) for word in words)
    return [old if new in known else new for old, new in zip(words, composed, strict=True)]


def _regex(pattern: str) -> dict[str, str]:
    """There \\xNN is a byte, and not a character."""
    return {"Regex": re.sub(r"\\x(..)", r"\\u00\1", pattern)}


def _normalizers(tokenizer: Tokenizer) -> list[Stage]:
    """`Tokenizer.normalize`."""

    def replace(pattern: str, content: str) -> Stage:
        return {"type": "Replace", "pattern": _regex(pattern), "content": content}

    steps = [replace(_FINAL_SIGMA, "\u03c2"), {"type": "Lowercase"}] if tokenizer.lowercase else []
    if tokenizer.rules >= RULES and tokenizer.lowercase:
        steps.append(replace(r"i\u0307", "i"))
    if tokenizer.rules >= RULES and tokenizer.words:
        steps += [replace(old.pattern, new) for old, new in VARIANTS_IN_WORDS]
    return steps if tokenizer.rules == VERBATIM else [*steps, {"type": "NFC"}]


def _splits(tokens: list[str], tokenizer: Tokenizer) -> list[Stage]:
    """`Tokenizer.split`, and then a step that drops the unknown words.

    sentence-transformers would count their rows of zeros in the mean, and `embed` does not.
    """
    spaces = " \t\n\v\f\r" if tokenizer.rules == VERBATIM else ASCII_SPACES + OTHER_SPACES
    token = _regex(tokenizer.pattern.pattern if tokenizer.words else f"[^{spaces}]+")
    known = {"Regex": rf"\A{_any_of(sorted(filter(None, tokens)))}\z"}
    return [
        {"type": "Split", "pattern": pattern, "behavior": "Removed", "invert": True}
        for pattern in (token, known)
    ]


def _any_of(words: list[str], depth: int = 0) -> str:
    """A pattern for these sorted words. It branches on their first letters, to match quickly."""
    if len(words) == 1 or depth == _LETTERS_BRANCHED:
        choices = [_escaped(word[depth:]) for word in words]
    else:
        groups = groupby(words, lambda word: word[depth : depth + 1])
        choices = [_escaped(letter) + _any_of([*alike], depth + 1) for letter, alike in groups]
    return choices[0] if len(choices) == 1 else f"(?:{'|'.join(choices)})"


def _escaped(text: str) -> str:
    return re.sub(r"[\\^$.|?*+()[\]{}]", r"\\\g<0>", text)
