"""Reading and writing fastText's supervised models. `layout.py` has the file's start.

    a matrix:   rows, dim (int64) | the numbers
    quantised:  has norms (a byte), rows, dim (int64), codes (int32) | the codes | a quantiser
                | if it has norms: a code for each row, and their quantiser
    quantiser:  dim, pieces, a piece's size, the last one's (int32) | 256 centroids for each piece

The input matrix is followed by a byte that says whether the output matrix is quantised too.
"""

import struct
from typing import Any, BinaryIO

import numpy as np

from w2v import files
from w2v.classify.model import Classifier
from w2v.classify.parts import CENTROIDS, Labelling, Quantised
from w2v.classify.settings import LABEL_PREFIX, ClassifierConfig
from w2v.files import StrPath
from w2v.files.container import array_bytes
from w2v.foreign.fasttext.layout import (
    MODEL_CODES,
    TREE_CODE,
    FastTextFile,
    Settings,
    start_of_file,
)
from w2v.runtime.arrays import Matrix
from w2v.tokens import VERBATIM
from w2v.vectors.io.keys import decode_keys
from w2v.word2vec.models.layouts import fasttext_tree
from w2v.word2vec.models.parts import with_parts

_LOSSES = {1: "hs", 2: "ova", 3: "softmax", 4: "ova"}  # 2 is ns, which predicts as ova does
_CODES = {loss: code for code, loss in _LOSSES.items()}
# Settings that change no answer. A note on the model keeps any unusual ones, to write them back.
_WITHOUT_EFFECT = ("window", "negative", "loss", "lr_update_rate", "sample")
_OTHERS = "fasttext_settings"
_WITHOUT_SUBWORDS = 11  # a version that stored -maxn, and did not use it


def read_classifier(file: FastTextFile, encoding: str) -> Classifier:
    config, words = _config(file), file.words
    labels, label_counts = decode_keys(file.keys[words:], encoding, file.name), file.counts[words:]
    if not labels:
        raise ValueError("it has no labels")
    rows = words + (file.settings.buckets if file.kept is None else len(file.kept))
    quantised = _quantised(file, rows) if file.is_quantised else None
    weights = {} if quantised else {"input": file.matrix(rows)}
    if file.version and file.take("<?")[0] and quantised:
        weights["output"] = _quantised(file, len(labels)).rows(slice(None), config.dim)
    else:
        weights["output"] = file.matrix(len(labels))

    used = tree = None
    if file.kept is not None:
        used, places = file.kept[np.argsort(file.kept[:, 0])].T.copy()
        are_buckets = (np.diff(used, prepend=-1, append=config.buckets) > 0).all()
        if not quantised or not are_buckets or not np.isin(places, range(len(used))).all():
            raise ValueError("its pruned buckets do not fit its rows")
        order = np.append(np.arange(words), words + places)
        quantised = quantised._replace(codes=quantised.codes[order], norms=quantised.norms[order])
    elif not config.has_ngrams:  # it may have buckets, and use none
        weights |= {"input": weights["input"][:words]} if "input" in weights else {}
        quantised = quantised and Quantised(
            quantised.codes[:words], quantised.centroids, quantised.norms[:words]
        )
    if file.settings.loss == TREE_CODE:
        tree, weights["nodes"] = fasttext_tree(label_counts), weights["output"][:-1][::-1]
    prefix = LABEL_PREFIX if all(label.startswith(LABEL_PREFIX) for label in labels) else ""
    keys = np.frombuffer(b"\n".join([*file.keys, b""]), np.uint8)
    own: list[Any] = [Labelling(label_counts, keys=keys), *filter(None, [quantised])]
    parts = with_parts({}, *own, tree=tree, buckets=used)
    stated, usual = file.settings._asdict(), _settings_of(config)._asdict()
    others = {name: stated[name] for name in _WITHOUT_EFFECT if stated[name] != usual[name]}
    return Classifier(
        config,
        decode_keys(file.keys[:words], encoding, file.name, "backslashreplace"),  # only for show
        file.counts[:words],
        weights,
        parts,
        {"lines": None, "tokens": file.tokens, "vocabulary": words},
        [],
        labels=[label.removeprefix(prefix) for label in labels],
        notes=({} if prefix else {"label_prefix": ""}) | ({_OTHERS: others} if others else {}),
    )


def _config(file: FastTextFile) -> ClassifierConfig:
    settings = file.settings
    if settings.loss not in _LOSSES or settings.buckets < 0:
        raise ValueError("its settings are impossible")
    return ClassifierConfig(
        loss=_LOSSES[settings.loss],
        dim=settings.dim,
        epochs=settings.epochs or None,
        min_count=settings.min_count,
        word_ngrams=max(1, settings.word_ngrams) if settings.buckets else 1,
        subwords=None if file.version == _WITHOUT_SUBWORDS else settings.lengths,
        buckets=max(1, settings.buckets),
        tree="huffman",
        tokenize="whitespace",
        lowercase=False,
        rules=VERBATIM,
    )


def _quantised(file: FastTextFile, rows: int) -> Quantised:
    has_norms, *shape, size = file.take("<?2qi")
    codes, centroids = file.array("u1", size), _centroids(file, file.settings.dim)
    if shape != [rows, file.settings.dim] or size != rows * len(centroids):
        raise ValueError("its codes do not fit its settings")
    norms = np.ones(rows, np.float32)
    if has_norms:
        norm_codes = file.array("u1", rows)
        norms = _centroids(file, 1)[0, norm_codes, 0]
    return Quantised(codes.reshape(rows, len(centroids)), centroids, norms)


def _centroids(file: FastTextFile, dim: int) -> Matrix:
    stated, pieces, size, last = file.take("<4i")
    if not (stated == dim == (pieces - 1) * size + last and pieces > 0 and 0 < last <= size):
        raise ValueError("its quantiser does not fit its settings")
    centroids = np.zeros((pieces, CENTROIDS, min(size, dim)), np.float32)
    centroids[:-1] = file.array("<f4", pieces - 1, CENTROIDS, min(size, dim))
    centroids[-1, :, :last] = file.array("<f4", CENTROIDS, last)
    return centroids


def write_classifier(path: StrPath, model: Classifier) -> None:
    """One in fastText's form. Its output rows are never quantised."""
    settings = _settings_of(model.config)._replace(**model.notes.get(_OTHERS, {}))
    counts = np.append(model.counts, model.label_counts)
    quantised, used = model.quantised, model.parts.get("buckets")
    kept = None if used is None else np.column_stack([used, np.arange(len(used))])
    with files.write_atomically(path) as file:
        file.write(
            start_of_file(
                settings, model.keys, counts, len(model.words), model.corpus["tokens"], kept
            )
        )
        if quantised:
            file.write(b"\1" + _packed(quantised, settings.dim))
        else:
            _write_matrix(file, model.weights["input"])
        _write_matrix(file, model.weights["output"])


def _settings_of(config: ClassifierConfig) -> Settings:
    shortest, longest = config.subwords or (0, 0)
    return Settings(
        dim=config.dim,
        epochs=config.epochs or 0,
        min_count=min(config.min_count, 2**31 - 1),
        word_ngrams=config.word_ngrams,
        loss=_CODES[config.loss],
        model=MODEL_CODES["supervised"],
        buckets=config.buckets if config.has_ngrams else 0,
        min_n=shortest,
        max_n=longest,
    )


def _write_matrix(file: BinaryIO, rows: Matrix) -> None:
    file.write(struct.pack("<?2q", False, *rows.shape))
    for block in array_bytes(rows):
        file.write(block)


def _packed(quantised: Quantised, dim: int) -> bytes:
    codes, centroids, norms = quantised
    levels, norm_codes = np.unique(norms, return_inverse=True)  # of which there are 256 at most
    has_norms = levels.tolist() != [1]
    packed = struct.pack("<?2qi", has_norms, len(codes), dim, codes.size) + codes.tobytes()
    packed += _packed_centroids(centroids, dim)
    if has_norms:
        padded = np.pad(levels, (0, CENTROIDS - len(levels))).reshape(1, CENTROIDS, 1)
        packed += norm_codes.astype(np.uint8).tobytes() + _packed_centroids(padded, 1)
    return packed


def _packed_centroids(centroids: Matrix, dim: int) -> bytes:
    pieces, _, size = centroids.shape
    last = dim - (pieces - 1) * size
    layout = struct.pack("<4i", dim, pieces, size, last)
    return layout + centroids[:-1].tobytes() + centroids[-1, :, :last].tobytes()
