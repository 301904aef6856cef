"""The part of `KeyedVectors` that holds the keys and their rows."""

import numbers
import unicodedata
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

import w2v
from w2v.compat.refusals import Partial, Unsupported, require_defaults

Key = str | int
Array = NDArray[Any]
Self = TypeVar("Self", bound="Storage")


def is_key(value: object) -> bool:
    """Whether the value is one key, and not a vector or a list of keys."""
    return isinstance(value, str | numbers.Integral)


def number_type(dtype: Any) -> Any:
    """Files and training are in float32, which would lose the precision of a wider type."""
    if np.dtype(dtype) not in (np.float16, np.float32):
        raise Unsupported(f"w2v.compat cannot honour the type {np.dtype(dtype)}; leave it out")
    return dtype


class Storage(Partial):
    """As in gensim, a script may change or replace `vectors`, `index_to_key` and `key_to_index`."""

    # Out of `__dict__`, which some libraries save as JSON.
    __slots__ = ("_source",)

    def __init__(
        self, vector_size: int, count: int = 0, dtype: Any = np.float32, mapfile_path: Any = None
    ) -> None:
        """`count` rows are kept free for `add_vector`. gensim ignores `mapfile_path` too."""
        self.vectors_lockf = np.ones(1, np.float32)
        self._hold(w2v.Vectors([], np.zeros((0, vector_size)), counts=[]))
        self.index_to_key += [None] * count
        self.vectors = np.zeros((count, vector_size), number_type(dtype))

    def _hold(self, source: w2v.Vectors) -> None:
        self._source, self.vector_size = source, source.dim
        self.index_to_key: list[Any] = list(source)
        self.key_to_index = {key: index for index, key in enumerate(self.index_to_key)}
        ranks = np.arange(len(source), 0, -1)  # gensim's stand-in, for a file with no counts
        self.expandos = {"count": ranks if source.counts is None else source.counts.copy()}
        self.norms: Array | None = None
        vars(self).pop("vectors", None)

    def _attribute(self, name: str) -> Array:
        """Its value for each key. Keys that were added since have zero."""
        values = self.expandos[name]
        if len(values) < len(self):
            values = np.concatenate([values, np.zeros(len(self) - len(values), values.dtype)])
            self.expandos[name] = values
        return values

    @property
    def _counts(self) -> Array:
        vars(self).setdefault("expandos", {}).setdefault("count", np.zeros(0, np.int64))
        return self._attribute("count")

    @classmethod
    def _of(cls: type[Self], source: w2v.Vectors) -> Self:
        held = cls.__new__(cls)
        Storage.__init__(held, source.dim)
        held._hold(source)
        return held

    def _take_vectors(self, model: w2v.WordModel) -> None:
        """In place, as gensim trains: a script may keep `vectors` and go on editing it."""
        self.vectors = np.require(self.vectors, np.float32, "W")
        self.norms = None
        self.vectors[:] = model.input_rows
        self._source = model.vectors
        self._source.matrix = self.vectors

    @cached_property
    def vectors(self) -> Array:
        """A fastText model composes these only if they are asked for."""
        return np.require(self._source.matrix, requirements="W")

    def as_w2v(self) -> w2v.Vectors:
        """These vectors as they now stand, for the rest of w2v."""
        vectors = self._view()
        if vectors.matrix.flags.writeable:  # so training or an edit may change them
            vectors.matrix = vectors.matrix.copy()
        return vectors

    def _view(self) -> w2v.Vectors:
        words, source = list(map(str, self.index_to_key)), self._source
        counts = self._counts[: len(words)]  # as in gensim, a count goes with its index
        compose = source.compose if self.vectors.shape[1] == source.dim else None
        return w2v.Vectors(
            words, self.vectors, tokenizer=source.tokenizer, compose=compose, counts=counts
        )

    def __str__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __len__(self) -> int:
        return len(self.index_to_key)

    def get_index(self, key: Key, default: int | None = None) -> int:
        """The key's row. An integer that is not a key is taken as a row's number."""
        if isinstance(key, str) and key not in self.key_to_index and self._source.tokenizer.rules:
            key = unicodedata.normalize("NFC", key)  # as training spelt it, unless fastText's did
        if key in self.key_to_index:
            return self.key_to_index[key]
        if isinstance(key, numbers.Integral) and 0 <= key < len(self):
            return int(key)
        if default is None:
            raise KeyError(f"Key {key!r} not present")
        return default

    def has_index_for(self, key: Key) -> bool:
        """Whether the key is in the vocabulary."""
        return self.get_index(key, -1) >= 0

    def __contains__(self, key: Key) -> bool:
        return self.has_index_for(key) or (bool(self._source.compose) and isinstance(key, str))

    def get_vector(self, key: Key, norm: bool = False) -> Array:
        """The key's vector, read-only. With n-grams, an out-of-vocabulary word has one too."""
        if self.has_index_for(key) or key not in self:
            index = self.get_index(key)
            is_held = "vectors" in vars(self)
            vector = self.vectors[index] if is_held else self._source[self._source.words[index]]
        else:
            found = self._source.get(key)
            vector = np.zeros(self.vector_size, np.float32) if found is None else found
        vector = vector / (np.linalg.norm(vector) or 1) if norm else vector.view()
        vector.setflags(write=False)
        return vector

    def word_vec(self, word: Key, use_norm: bool = False) -> Array:
        """`get_vector`, under its older name."""
        return self.get_vector(word, use_norm)

    def __getitem__(self, keys: Any) -> Array:
        if is_key(keys):
            return self.get_vector(keys)
        return np.vstack([self.get_vector(key) for key in keys])

    def __iter__(self) -> Any:
        return map(self.get_vector, self.index_to_key)

    def get_vecattr(self, key: Key, attr: str) -> Any:
        """An attribute of the key, such as its count."""
        return self._attribute(attr)[self.get_index(key)]

    def set_vecattr(self, key: Key, attr: str, val: Any) -> None:
        """The first value of an attribute gives it its type."""
        kind = np.asarray(val).dtype if isinstance(val, numbers.Number) else object
        self.expandos.setdefault(attr, np.zeros(0, kind))
        self._attribute(attr)[self.get_index(key)] = val

    def sort_by_descending_frequency(self) -> None:
        """Reorder the keys and their rows."""
        order = np.argsort(-self._counts, kind="stable")
        self.expandos = {name: self._attribute(name)[order] for name in self.expandos}
        self.vectors, self.norms = self.vectors[order], None
        self.index_to_key = [self.index_to_key[row] for row in order]
        self.key_to_index = {key: row for row, key in enumerate(self.index_to_key)}

    def fill_norms(self, force: bool = False) -> None:
        """Compute `norms`, the vectors' lengths, unless they are known."""
        if force or self.norms is None or len(self.norms) != len(self.vectors):
            self.norms = np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors))

    def _lengths(self) -> Array:
        self.fill_norms()
        return np.where(self.norms, self.norms, 1)  # type: ignore[arg-type]

    def get_normed_vectors(self) -> Array:
        """A copy of the vectors, scaled to length 1."""
        return self.vectors / self._lengths()[:, None]

    def unit_normalize_all(self) -> None:
        """Scale the vectors to length 1."""
        self.vectors = self.get_normed_vectors()
        self.norms = None

    def init_sims(self, replace: bool = False) -> None:
        """With `replace`, scale the vectors to length 1."""
        if replace:
            self.unit_normalize_all()

    def add_vectors(
        self, keys: Any, weights: Any, extras: Any = None, replace: bool = False
    ) -> None:
        """Add keys and their vectors. A known key keeps its vector, unless `replace`."""
        require_defaults(extras=(extras, None))
        keys = [keys] if is_key(keys) else list(keys)
        rows = np.asarray(weights, self.vectors.dtype).reshape(len(keys), self.vector_size)
        vectors, added = self.vectors, {}
        for key, row in zip(keys, rows, strict=True):
            if key not in self.key_to_index:
                added[key] = row
            elif replace:
                vectors[self.key_to_index[key]] = row
        self.key_to_index |= {key: len(self) + place for place, key in enumerate(added)}
        self.index_to_key += added
        self.norms = None
        self.vectors = np.vstack([vectors, *added.values()]) if added else vectors

    def add_vector(self, key: Key, vector: Any) -> int:
        """Add or replace one key's vector, and return its row."""
        free = len(self.key_to_index)
        if key not in self.key_to_index and free < len(self) and self.index_to_key[free] is None:
            self.index_to_key[free], self.key_to_index[key] = key, free
        self.add_vectors(key, vector, replace=True)
        return self.key_to_index[key]

    def __setitem__(self, keys: Any, weights: Any) -> None:
        self.add_vectors(keys, weights, replace=True)
