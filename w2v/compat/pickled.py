"""The attributes that gensim pickled with a model. w2v itself reads the words and the weights."""

from typing import Any, NamedTuple

import numpy as np

import w2v
from w2v import files
from w2v.compat.files import existing
from w2v.compat.refusals import require_defaults
from w2v.foreign import gensim, pickles
from w2v.vectors.formats import signed_format
from w2v.vectors.reading import OpenFile

# Weights, what follows from them, and what only gensim's own training uses.
_SKIPPED = frozenset(
    """buckets_word callbacks compatible_hash cum_table doctags docvecs dv hash2index
    hashfxn key_to_index layer1_size lifecycle_events load load_fasttext_format mapfile_path
    neg_labels next_index ngrams ngrams_word norms random raw_vocab syn0 syn0_all syn0_lockf
    syn0_ngrams syn0_ngrams_lockf syn0_vocab syn0_vocab_lockf syn0norm syn1 syn1neg vectors
    vectors_ngrams vectors_ngrams_lockf vectors_norm vectors_vocab vectors_vocab_lockf
    vocab""".split()  # noqa: SIM905
)
_OF_TRAINING = ("count", "code", "point", "sample_int")  # among the keys' attributes


class Pickled(NamedTuple):
    of_model: dict[str, Any]
    of_vectors: dict[str, Any]


def load_saved(path: Any, mmap: str | None) -> tuple[w2v.Model | w2v.Vectors, Pickled | None]:
    """What a file holds; and if it is gensim's pickle, its attributes. It is read only once."""
    require_defaults(mmap=(mmap or "r", "r"))
    if signed_format(next(files.read_bytes(existing(path)), b"")) != "gensim":
        return w2v.load_any(path, mmap=bool(mmap)), None
    file = OpenFile(path, files.read_bytes(path), mmap=bool(mmap))
    with pickles.opened(file.blocks, file.name) as content:
        return gensim.model_in(content, file), _attributes(pickles.as_data(content, path, _SKIPPED))


def _attributes(model: dict[str, Any]) -> Pickled:
    """Under the names that gensim 4 has for them."""
    vectors = model.pop("wv", None) or (model if "sg" not in model else {})
    for holder in ("vocabulary", "trainables"):
        model |= model.pop(holder, None) or {}
    model.setdefault("corpus_total_words", None)
    model.setdefault("epochs", model.pop("iter", 5))
    if (factors := model.pop("vectors_lockf", None)) is not None:
        vectors["vectors_lockf"] = factors
    if "vectors_lockf" in vectors:
        vectors["vectors_lockf"] = np.array(vectors["vectors_lockf"])  # which a script may edit
    if keys := vectors.pop("index2word", None) or model.pop("index2word", None):
        vectors["index_to_key"] = keys
    vectors.pop("vector_size", None)
    vectors["expandos"] = {
        name: np.fromiter(values, object) if isinstance(values, list) else np.array(values)
        for name, values in vectors.get("expandos", {}).items()
        if name not in _OF_TRAINING
    }
    return Pickled(model, vectors)
