"""fastText's supervised models, plain or quantised. `layout.py` has the file's start.

    a matrix:   rows, dim (int64) | the numbers
    quantised:  has norms (a byte), rows, dim (int64), codes (int32) | the codes | a quantiser
                | if it has norms: a code for each row, and their quantiser
    quantiser:  dim, pieces, a piece's size, the last one's (int32) | 256 centroids for each piece

The input matrix is followed by a byte that says whether the output matrix is quantised too.
"""

from typing import Any

import numpy as np

from w2v.classify.model import Classifier
from w2v.classify.parts import CENTROIDS, Labelling, Quantised
from w2v.classify.settings import LABEL_PREFIX, ClassifierConfig
from w2v.foreign.fasttext.layout import TREE_CODE, FastTextFile
from w2v.runtime.arrays import Matrix
from w2v.tokens import VERBATIM
from w2v.vectors.io.keys import decode_keys
from w2v.word2vec.models.layouts import fasttext_tree
from w2v.word2vec.models.parts import with_parts

_LOSSES = {1: "hs", 2: "ova", 3: "softmax", 4: "ova"}  # 2 is ns, which predicts as ova does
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
    elif not (config.word_ngrams > 1 or config.subwords):  # it may have buckets, and use none
        weights |= {"input": weights["input"][:words]} if "input" in weights else {}
        quantised = quantised and quantised._replace(codes=quantised.codes[:words])
    if file.settings.loss == TREE_CODE:
        tree, weights["nodes"] = fasttext_tree(label_counts), weights["output"][:-1][::-1]
    prefix = LABEL_PREFIX if all(label.startswith(LABEL_PREFIX) for label in labels) else ""
    keys = np.frombuffer(b"\n".join([*file.keys, b""]), np.uint8)
    own: list[Any] = [Labelling(label_counts, keys=keys), *filter(None, [quantised])]
    parts = with_parts({}, *own, tree=tree, buckets=used)
    return Classifier(
        config,
        decode_keys(file.keys[:words], encoding, file.name, "backslashreplace"),  # only for show
        file.counts[:words],
        weights,
        parts,
        {"lines": None, "tokens": file.tokens, "vocabulary": words},
        [],
        labels=[label.removeprefix(prefix) for label in labels],
        notes={} if prefix else {"label_prefix": ""},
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
