"""What gensim's `save` wrote: `Word2Vec`, `FastText` and `KeyedVectors`, of any release.

Over the releases the same things have had other names and other holders. Until 1.0 a model held
its vectors itself; from 3.3 until 4.0 its `vocabulary` and `trainables` held the rest; and until
4.0 each word had an object for its count and its path in the tree.

Keys that are not strings are spelt as Python prints them. Of a Doc2Vec, of CBOW with cbow_mean=0,
or where output rows are missing, only the words' vectors are read. A FastText from before 3.7
hashed n-grams in its own way, so an out-of-vocabulary word gets gensim's vector only if it is
ASCII.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v import files
from w2v.config.catalogue import LOSSES
from w2v.config.settings import MAX_WINDOW, Config
from w2v.files import StrPath
from w2v.files.container import Stored
from w2v.foreign import pickles
from w2v.foreign.fasttext.layout import ROWS_PER_BLOCK, Settings
from w2v.foreign.pickles import MissingArrayError, plain
from w2v.runtime.arrays import Array, Matrix, Weights
from w2v.runtime.errors import SettingsError, W2VError, warn
from w2v.tokens import RULES, VERBATIM, Tokenizer, distinct_words
from w2v.vectors.reading import OpenFile, require_finite
from w2v.vectors.search import slices
from w2v.vectors.store import Vectors
from w2v.vectors.subwords import SubwordTable, as_keys
from w2v.word2vec.models.layouts import Tree, is_tree
from w2v.word2vec.models.words import WordModel

_HOLDERS = ("wv", "vocabulary", "trainables")


class _UnusableError(ValueError):
    """A part of a model is missing, or does not fit the rest."""


class Saved:
    """The attributes of a pickled model and of its holders, as if one object had them all."""

    def __init__(self, content: Any, path: StrPath, is_mapped: bool) -> None:
        self._is_mapped = is_mapped
        self.name, own = files.display_name(path), pickles.attributes(content)
        self._holders = {str(path): own}  # by the stem of their side files
        for name in _HOLDERS:
            self._holders[f"{path}.{name}"] = pickles.attributes(own.get(name))

    def get(self, *names: str, default: Any = None) -> Any:
        """The first of these attributes that has a value."""
        for name in names:
            for stem, held in self._holders.items():
                if name in held.get("__numpys", ()):
                    return pickles.side_array(stem, name, self._is_mapped)
                if held.get(name) is not None:
                    return plain(held[name])
        return default

    def rows(self, *names: str) -> Matrix:
        """The matrix that has one of these names."""
        found = self.get(*names)
        if not isinstance(found, np.ndarray) or found.ndim != 2:
            raise _UnusableError(f"it has no {names[0]}")
        return found.astype(np.float32, copy=False)

    def of_each(self, keys: list[Any], name: str) -> Any:
        """An attribute of each key, such as its count; or None. Keys added last may lack it."""
        if (entries := self.get("vocab")) is not None:
            by_key = {plain(key): entry for key, entry in entries.items()}
            values = [plain(pickles.attributes(by_key.get(key)).get(name)) for key in keys]
        else:
            values = plain(self.get("expandos", default={}).get(name, []))[: len(keys)]
            values = list(map(plain, values)) if isinstance(values, list) else values
        has_gaps = isinstance(values, list) and any(value is None for value in values)
        return None if has_gaps or not len(values) else values

    def keys(self) -> list[Any] | None:
        """Those that `KeyedVectors(count=...)` made room for, and that were not added, are None."""
        if (keys := self.get("index_to_key", "index2word", "index2entity")) is None:
            return None
        keys = list(map(plain, keys))
        while keys and keys[-1] is None:
            keys.pop()
        return keys


def read(file: OpenFile) -> WordModel | Vectors:
    """A whole model if the file has one. If only vectors are wanted, it lacks its tree."""
    with pickles.opened(file.blocks, file.name) as content:
        return model_in(content, file)


def model_in(content: Any, file: OpenFile) -> WordModel | Vectors:
    only_vectors = file.wanted == "vectors"
    saved, kind = Saved(content, file.path, file.mmap), pickles.name_of(content)
    if (keys := saved.keys()) is None:
        raise W2VError(
            f"{saved.name} is a pickle of {kind!r}, and not gensim's Word2Vec, FastText or "
            "KeyedVectors. Nothing in it was run."
        )
    if not keys:
        raise W2VError(f"{saved.name} holds no vectors")
    vectors = _vectors(saved, keys)
    vectors.notes = {"gensim": kind}
    if file.finite:
        require_finite(vectors.words, vectors.matrix, saved.name)
    if saved.get("dv", "docvecs") is not None:
        warn(f"{saved.name} is a Doc2Vec model, and only its words' vectors are read")
    elif saved.get("sg") is not None:
        try:
            return _model(saved, keys, vectors, only_vectors)
        except (MissingArrayError, SettingsError, _UnusableError) as cause:
            if not only_vectors:
                warn(f"only the vectors of {saved.name} are read: {cause}")
    return vectors


def _vectors(saved: Saved, keys: list[Any]) -> Vectors:
    words, counts = distinct_words(map(str, keys)), saved.of_each(keys, "count")
    counts = None if counts is None else np.pad(counts, (0, len(keys) - len(counts)))
    if any(map(_holds_an_object, keys)):
        raise W2VError(f"{saved.name} has keys that are objects, and w2v runs no class's code")
    if not (ngrams := _ngrams(saved, words)):
        matrix = saved.rows("vectors", "syn0", "vectors_vocab")[: len(words)]
        return Vectors(words, matrix, counts=counts)
    if saved.get("vectors", "syn0") is not None:
        matrix = saved.rows("vectors", "syn0")
    else:  # gensim 4 composes them on loading
        matrix = np.empty((len(words), len(ngrams.offset)), np.float32)
        for some in slices(len(words), ROWS_PER_BLOCK):
            matrix[some] = ngrams.word_vectors(as_keys(words[some]), some.start)
    tokenizer = Tokenizer(rules=VERBATIM)  # n-grams are hashed as they are spelt
    return Vectors(words, matrix, tokenizer=tokenizer, compose=ngrams, counts=counts)


def _holds_an_object(key: Any) -> bool:
    is_collection = isinstance(key, tuple | frozenset)
    return any(map(_holds_an_object, key)) if is_collection else isinstance(key, pickles.StandIn)


def _ngrams(saved: Saved, words: list[str]) -> SubwordTable | None:
    """Its table has the words' own rows, and then the n-grams'."""
    sizes = {name: int(saved.get(name, default=0)) for name in ("min_n", "max_n")}
    buckets = int(saved.get("bucket", default=0))
    if not (lengths := Settings(buckets=buckets, **sizes).lengths):
        return None
    if saved.get("syn0_all") is not None:
        warn(f"{saved.name} is of gensim's old wrapper of fastText, so its n-grams are left out")
        return None
    own = saved.rows("vectors_vocab", "syn0_vocab")[: len(words)]  # an update may leave spare rows
    rows, used = saved.rows("vectors_ngrams", "syn0_ngrams"), None
    if row_of := saved.get("hash2index"):  # until 3.7.1, only the buckets in use had rows
        used, places = np.array(sorted((plain(k), plain(v)) for k, v in row_of.items())).T
        rows = rows[places]
    elif len(rows) != buckets:
        raise ValueError("its n-grams do not fit its buckets")
    if len(own) != len(words):
        raise ValueError("its words do not fit its rows")
    if not saved.get("compatible_hash") and not "".join(words).isascii():
        warn(
            f"{saved.name} is from before gensim 3.7, which hashed n-grams in its own way. An "
            "out-of-vocabulary word gets gensim's vector only if it is all ASCII."
        )
    used = np.arange(buckets, dtype=np.int32) if used is None else used.astype(np.int32)
    table, offset = Stored(np.concatenate([own, rows])), np.zeros(own.shape[1], np.float32)
    return SubwordTable(lengths, buckets, used, table, offset, skips_missing=bool(row_of))


def _model(saved: Saved, keys: list[Any], vectors: Vectors, only_vectors: bool) -> WordModel:
    if vectors.counts is None:
        raise _UnusableError("it has no counts")
    config, size = _config(saved, vectors), len(vectors)
    weights: Weights = {"input": vectors.matrix}
    parts: dict[str, Array] = {}
    if isinstance(ngrams := vectors.compose, SubwordTable):
        weights["input"] = ngrams.table.unchecked
        parts = {"buckets": ngrams.used, "composed": vectors.matrix}
    if "weights/output" in (arrays := LOSSES[config.loss].arrays):
        rows = saved.rows("syn1neg")[:size]  # `add_vectors` gives a key none
        weights["output"] = (
            np.pad(rows, ((0, size - len(rows)), (0, 0))) if len(rows) < size else rows
        )
    if "weights/nodes" in arrays:
        weights["nodes"] = saved.rows("syn1")[: size - 1][::-1]
        parts |= {} if only_vectors else {"tree": _tree(saved, keys)}
    for name, height in (("output", size), ("nodes", size - 1)):
        if name in weights and weights[name].shape != (height, vectors.dim):
            raise _UnusableError("its output rows do not fit its vectors")
    sizes = {"lines": "corpus_count", "tokens": "corpus_total_words"}
    corpus = {ours: saved.get(theirs) for ours, theirs in sizes.items()}
    corpus = {name: int(value) if value else None for name, value in corpus.items()}
    corpus["vocabulary"] = size
    content = vectors.words, vectors.counts, weights, parts
    return WordModel(config, *content, corpus, epochs=[], notes=vectors.notes)


def _config(saved: Saved, vectors: Vectors) -> Config:
    assert vectors.counts is not None
    negative, window = int(saved.get("negative", default=0)), int(saved.get("window"))
    if not saved.get("sg") and not saved.get("cbow_mean"):
        raise _UnusableError("its CBOW adds up a context, and ours takes the mean")
    if (sample := saved.get("sample", default=0)) >= 1:  # then it is a count
        sample = min(1, sample * (3 + 5**0.5) / 2 / vectors.counts.sum())
    config = Config(
        arch="skipgram" if saved.get("sg") else "cbow",
        loss="+".join(name for name, n in (("hs", saved.get("hs")), ("ns", negative > 0)) if n),
        dim=vectors.dim,
        window=window if window <= MAX_WINDOW else "all",
        shrink_windows=saved.get("shrink_windows"),
        epochs=max(1, int(saved.get("epochs", "iter", default=1))),
        lr=max(1e-12, saved.get("alpha")),
        min_lr=max(0, saved.get("min_alpha", default=0)),
        negative=negative if negative > 0 else Config.negative,
        ns_exponent=saved.get("ns_exponent", default=0.75),
        sample=sample,
        min_count=int(saved.get("min_count", default=0)),
        weight_decay=0,
        center=False,
        rules=VERBATIM if vectors.compose else RULES,
    )
    if not isinstance(ngrams := vectors.compose, SubwordTable):
        return config
    skips = ngrams.skips_missing
    return replace(
        config, subwords=ngrams.lengths, buckets=ngrams.buckets, skips_missing_ngrams=skips
    )


def _tree(saved: Saved, keys: list[Any]) -> Tree:
    """From each word's `point`, the nodes from the root down, and `code`, the branches there.

    gensim numbers the root last, and its branch 0 is our branch 1.
    """
    points, codes, words = saved.of_each(keys, "point"), saved.of_each(keys, "code"), len(keys)
    if words < 2 or points is None or codes is None or sum(map(np.ndim, points)) != words:
        raise _UnusableError("its tree does not fit its words")
    nodes: NDArray[np.int64] = words - 2 - np.concatenate(points).astype(np.int64)
    children = words + np.roll(nodes, -1)  # a step leads to the next step's node,
    children[np.cumsum(list(map(len, points))) - 1] = np.arange(words)  # and the last to the word
    tree = np.zeros(2 * words - 1, np.int32)
    tree[children] = 2 * nodes + 1 - np.concatenate(codes)
    if not is_tree(tree, words):
        raise _UnusableError("its tree does not fit its words")
    return tree
