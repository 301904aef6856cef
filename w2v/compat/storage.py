"""The part of `KeyedVectors` that holds the keys and their rows, and reads and writes them."""

import numbers
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

import w2v
from w2v.compat import notes
from w2v.compat.files import existing, open_file, write
from w2v.compat.refusals import Partial, Unsupported, refuse_others, require_defaults

Key = str | int
Array = NDArray[Any]
Self = TypeVar("Self", bound="Storage")

# The attributes that a file holds as its words and arrays, or that follow from those.
_OWN = ("_source", "_counts", "vector_size", "vectors", "norms", "index_to_key")


def is_key(value: object) -> bool:
    """Whether the value is one key, and not a vector or a list of keys."""
    return isinstance(value, str | numbers.Integral)


class Storage(Partial):
    """As in gensim, a script may change or replace `vectors`, `index_to_key` and `key_to_index`."""

    def __init__(
        self, vector_size: int, count: int = 0, dtype: Any = np.float32, mapfile_path: Any = None
    ) -> None:
        require_defaults(
            count=(count, 0), dtype=(np.dtype(dtype), np.float32), mapfile_path=(mapfile_path, None)
        )
        self.vectors_lockf = np.ones(1, np.float32)
        self._hold(w2v.Vectors([], np.zeros((0, vector_size)), counts=[]))

    def _hold(self, source: w2v.Vectors) -> None:
        self._source, self.vector_size = source, source.dim
        self.index_to_key: list[Any] = list(source)
        self.key_to_index = {key: index for index, key in enumerate(self.index_to_key)}
        ranks = np.arange(len(source), 0, -1)  # gensim's stand-in, for a file with no counts
        self._counts = ranks if source.counts is None else source.counts.copy()
        self.norms: Array | None = None
        vars(self).pop("vectors", None)

    @classmethod
    def _of(cls: type[Self], source: w2v.Vectors) -> Self:
        held = cls(source.dim)
        held._hold(source)
        return held

    def _take_vectors(self, model: w2v.Model) -> None:
        """In place, as gensim trains: a script may keep `vectors` and go on editing it."""
        self.vectors = np.require(self.vectors, np.float32, "W")
        self.norms = None
        self.vectors[:] = model.input_rows
        self._source = model.vectors
        self._source.matrix = self.vectors

    def _notes(self, words: list[str]) -> notes.Notes:
        """What a file must hold beside `words` and their rows, to give these keys back."""
        is_usual = self.key_to_index == {key: row for row, key in enumerate(self.index_to_key)}
        attributes = notes.of_attributes(self, (*_OWN, "key_to_index") if is_usual else _OWN)
        return notes.of_keys(self.index_to_key, words) | {"wv_attributes": attributes}

    def _restore(self, saved: notes.Notes, words: list[str]) -> None:
        self.index_to_key = notes.keys_in(saved, words)[: len(self)]
        self.key_to_index = {key: row for row, key in enumerate(self.index_to_key)}
        vars(self).update(notes.attributes_in(saved.get("wv_attributes", {})))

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
        counts = self._counts if len(self._counts) == len(words) else None
        return w2v.Vectors(
            words, self.vectors, tokenizer=source.tokenizer, compose=source.compose, counts=counts
        )

    def __str__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __len__(self) -> int:
        return len(self.index_to_key)

    def get_index(self, key: Key, default: int | None = None) -> int:
        """The key's row. An integer that is not a key is taken as a row's number."""
        if isinstance(key, str) and key not in self.key_to_index:
            key = unicodedata.normalize("NFC", key)  # as training spelt it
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

    def get_vecattr(self, key: Key, attr: str) -> int:
        """The key's count, which is its only attribute."""
        require_defaults(attr=(attr, "count"))
        return int(self._counts[self.get_index(key)])

    def set_vecattr(self, key: Key, attr: str, val: int) -> None:
        """Set the key's count, which is its only attribute."""
        require_defaults(attr=(attr, "count"))
        self._counts[self.get_index(key)] = val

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
        rows = np.asarray(weights, np.float32).reshape(len(keys), self.vector_size)
        vectors, added = self.vectors, {}
        for key, row in zip(keys, rows, strict=True):
            if key not in self.key_to_index:
                added[key] = row
            elif replace:
                vectors[self.key_to_index[key]] = row
        self.key_to_index |= {key: len(self) + place for place, key in enumerate(added)}
        self.index_to_key += added
        self._counts = np.pad(self._counts, (0, len(added)))
        self.norms = None
        self.vectors = np.vstack([vectors, *added.values()]) if added else vectors

    def add_vector(self, key: Key, vector: Any) -> int:
        """Add or replace one key's vector, and return its row."""
        self.add_vectors(key, vector, replace=True)
        return self.key_to_index[key]

    def __setitem__(self, keys: Any, weights: Any) -> None:
        self.add_vectors(keys, weights, replace=True)

    def vectors_for_all(
        self: Self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> Self:
        """New vectors for those of the keys that have one."""
        available = self if allow_inference else self.key_to_index
        known = [key for key in dict.fromkeys(keys) if key in available]
        chosen = type(self)(self.vector_size)
        chosen.add_vectors(known, [self[key] for key in known])
        if copy_vecattrs:
            for key in filter(self.has_index_for, known):
                chosen.set_vecattr(key, "count", self.get_vecattr(key, "count"))
        return chosen

    def save(self, fname: Any, **others: Any) -> None:
        """A `.w2v` file, whatever its name."""
        refuse_others(others)
        vectors = self._view()
        vectors.notes = self._notes(vectors.words)
        write(vectors, fname, "w2v")

    @classmethod
    def load(cls: type[Self], fname: Any, mmap: str | None = None) -> Self:
        """What `save` wrote, or any other file that w2v opens. With mmap="r" it stays mapped."""
        source = w2v.load(existing(fname))
        held, saved = cls._of(source), source.notes
        if not saved and source.counts is not None:
            with suppress(w2v.W2VError):  # unless it is a model, whose vectors lack its notes
                saved = w2v.load_model(fname).notes
        held._restore(saved, [*source.words, *saved.get("later_words", ())])
        if mmap is not None:
            require_defaults(mmap=(mmap, "r"))
            held.vectors = source.matrix
        elif not source.compose or source.notes:  # let go of the file, which Windows would lock
            held.vectors = source.matrix = source.matrix.copy()
            source.counts = None
        return held

    def save_word2vec_format(
        self,
        fname: Any,
        fvocab: Any = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Write word2vec's text or binary format, the most frequent key first."""
        require_defaults(
            total_vec=(total_vec or len(self), len(self)),
            write_header=(write_header or not binary, True),
            append=(append, False),
            sort_attr=(sort_attr, "count"),
        )
        whole = self._view()
        counts = np.zeros(len(whole), np.int64) if whole.counts is None else whole.counts
        order = np.argsort(-counts, kind="stable")
        words = [prefix + whole.words[row] for row in order.tolist()]
        layout = "binary" if binary else "text" if write_header else "glove"
        write(w2v.Vectors(words, whole.matrix[order]), fname, layout)
        if fvocab is not None:
            with open_file(fvocab, "wt", encoding="utf-8") as file:
                file.writelines(map("{} {}\n".format, words, counts[order]))

    @classmethod
    def load_word2vec_format(
        cls: type[Self],
        fname: Any,
        fvocab: Any = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: Any = np.float32,
        no_header: bool = False,
    ) -> Self:
        """Read a vector file. `binary` and `no_header` are ignored, since the content tells."""
        require_defaults(datatype=(np.dtype(datatype), np.float32))
        top = int(limit) if limit else None
        source = w2v.load(existing(fname), top=top, encoding=encoding, errors=unicode_errors)
        held = cls._of(source)
        held.vectors = np.require(source.matrix, requirements="W")
        if fvocab is not None:
            with open_file(fvocab, "rb") as file:
                entries = [line.rsplit(None, 1) for line in file if line.strip()]
            for key, count in reversed(entries):  # of two equal keys the first wins, as its row did
                if (word := key.decode("utf-8", unicode_errors)) in held.key_to_index:
                    held.set_vecattr(word, "count", int(count))
        return held

    def intersect_word2vec_format(self, fname: Any, lockf: float = 0.0, **reading: Any) -> None:
        """Take from a file the vectors of the keys that it shares with these."""
        if lockf != 1:
            raise Unsupported(
                f"w2v.compat cannot honour lockf={lockf}: pass lockf=1.0 to train the words "
                "further, or freeze them with w2v.train(..., init=path, freeze=True)"
            )
        other = self.load_word2vec_format(fname, **reading)
        if other.vector_size != self.vector_size:
            raise ValueError(f"{fname} has vector_size {other.vector_size}, not {self.vector_size}")
        shared = [key for key in self.index_to_key if key in other.key_to_index]
        self[shared] = [other[key] for key in shared]
