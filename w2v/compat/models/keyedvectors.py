"""`gensim.models.keyedvectors`: keys and their rows, queries, scores and files."""

import numbers
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

import w2v
from w2v.compat import notes
from w2v.compat.files import existing, open_file, write
from w2v.compat.pickled import load_saved
from w2v.compat.refusals import Partial, Unsupported, left_out, require_defaults
from w2v.evaluate.analogies import score_questions
from w2v.runtime.arrays import Array

REAL = np.float32
Key = str | int
Self = TypeVar("Self", bound="KeyedVectors")
# The attributes that a file holds as its words and arrays, or that follow from those.
_OWN = ("vector_size", "vectors", "norms", "index_to_key", "expandos")


def is_key(value: object) -> bool:
    """Whether the value is one key, and not a vector or a list of keys."""
    return isinstance(value, str | numbers.Integral)


def number_type(dtype: Any) -> Any:
    """Files and training are in float32, which would lose the precision of a wider type."""
    if np.dtype(dtype) not in (np.float16, np.float32):
        raise Unsupported(f"w2v.compat cannot honour the type {np.dtype(dtype)}; leave it out")
    return dtype


class Correlation(NamedTuple):
    """A correlation and its p-value, under the names that gensim's results have from SciPy."""

    statistic: float
    pvalue: float

    @property
    def correlation(self) -> float:
        return self.statistic


def _unit(vector: Array) -> Array:
    return vector / (np.linalg.norm(vector) or 1)


def _cosine(a: Array, b: Array) -> Any:
    """Rounded only at the end, so that a vector's with itself is exactly 1."""
    return np.float32(_unit(a.astype(np.float64)) @ _unit(b.astype(np.float64)))


def _listed(keys: Any) -> list[Any]:
    if keys is None:
        return []
    is_one = is_key(keys) or (isinstance(keys, np.ndarray) and keys.ndim == 1)
    return [keys] if is_one else list(keys)


class KeyedVectors(Partial):
    """Keys and their vectors, with the calls of gensim's class of this name.

    As in gensim, a script may change or replace `vectors`, `index_to_key` and `key_to_index`.
    """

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
    def _of(cls, source: w2v.Vectors) -> Any:
        if source.compose and cls is KeyedVectors:
            return FastTextKeyedVectors._of(source)
        held = cls.__new__(cls)
        KeyedVectors.__init__(held, source.dim)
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

    # Queries

    @property
    def wv(self) -> "KeyedVectors":
        """Itself. gensim's `load` gives a whole model if the file has one, so scripts add `.wv`."""
        return self

    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> "KeyedVectors":
        """New vectors for those of the keys that have one."""
        available = self if allow_inference else self.key_to_index
        known = [key for key in dict.fromkeys(keys) if key in available]
        chosen = KeyedVectors(self.vector_size, dtype=self.vectors.dtype)
        chosen.add_vectors(known, [self[key] for key in known])
        for key in filter(self.has_index_for, known if copy_vecattrs else ()):
            for name in self.expandos:
                chosen.set_vecattr(key, name, self.get_vecattr(key, name))
        return chosen

    def _cosines(self, vector: Array, rows: slice = slice(None)) -> Array:
        return self.vectors[rows] @ _unit(vector).astype(np.float32) / self._lengths()[rows]

    def _top(self, scores: Array, topn: int | None, asked: list[Any], first: int = 0) -> Any:
        """The top keys but those asked; with no `topn`, all the scores. Score 0 is row `first`."""
        if topn is None:
            return scores
        skipped = {self.get_index(key, -1) for key in asked if is_key(key)}
        count = min(len(scores), max(topn, 0) + len(skipped))
        rows = np.argpartition(-scores, count - 1)[:count] if count else np.zeros(0, np.intp)
        rows = rows[np.argsort(-scores[rows], kind="stable")].tolist()
        kept = [row for row in rows if first + row not in skipped][: max(topn, 0)]
        return [(self.index_to_key[first + row], float(scores[row])) for row in kept]

    def get_mean_vector(
        self,
        keys: Sequence[Any],
        weights: Any = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Array:
        """The weighted mean of keys' vectors. A vector among the keys is never normalised."""
        if not len(keys):
            raise ValueError("cannot compute mean with no input")
        weights = [1.0] * len(keys) if weights is None else weights
        total = np.zeros(self.vector_size, np.float32)
        mass = 0.0
        for key, weight in zip(keys, weights, strict=True):
            is_vector = isinstance(key, np.ndarray)
            if is_vector or key in self or not ignore_missing:
                total += weight * (key if is_vector else self.get_vector(key, pre_normalize))
                mass += abs(float(weight))
        return _unit(total) if post_normalize else total / np.float32(mass or 1)

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Any:
        """Nearest keys by cosine. A term is a key or a vector, or a pair of that and a weight."""
        require_defaults(indexer=(indexer, None))
        keys, weights = [], []
        for terms, sign in ((positive, 1.0), (negative, -1.0)):
            for term in _listed(terms):
                has_weight = not is_key(term) and not isinstance(term, np.ndarray)
                keys.append(term[0] if has_weight else term)
                weights.append(term[1] if has_weight else sign)
        mean = self.get_mean_vector(keys, weights, ignore_missing=False)
        rows = slice(0, restrict_vocab) if restrict_vocab else slice(clip_start, clip_end or None)
        return self._top(self._cosines(mean, rows), topn, keys, rows.start)

    def similar_by_key(
        self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """The keys nearest to one key."""
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(
        self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """`similar_by_key`, under its older name."""
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(
        self, vector: Array, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """The keys nearest to a vector."""
        return self.most_similar([np.asarray(vector)], topn=topn, restrict_vocab=restrict_vocab)

    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        """3CosMul. Unlike gensim's, it honours `restrict_vocab`."""
        positive, negative = _listed(positive), _listed(negative)
        if not positive:
            raise ValueError("cannot compute similarity with no input")

        def product(terms: list[Any]) -> Array:
            vectors = [self.get_vector(t, norm=True) if is_key(t) else t for t in terms]
            cosines = [np.linalg.norm(v) * self._cosines(v, slice(restrict_vocab)) for v in vectors]
            return np.prod([(1 + each) / 2 for each in cosines], axis=0)

        scores = product(positive) / (product(negative) + 1e-6)
        return self._top(scores, topn, positive + negative)

    def most_similar_to_given(self, key1: Key, keys_list: Sequence[Key]) -> Key:
        """The one of `keys_list` that is nearest to `key1`."""
        return max(keys_list, key=lambda key: self.similarity(key1, key))

    def similarity(self, w1: Key, w2: Key) -> Any:
        """The cosine of two keys."""
        return _cosine(self.get_vector(w1), self.get_vector(w2))

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        """The cosine of two keys, over the sum of the first one's `topn` highest."""
        if not (nearest := self.similar_by_key(wa, topn)):
            raise ValueError("cannot compute a relative similarity with no similar words")
        return float(self.similarity(wa, wb)) / sum(cosine for _, cosine in nearest)

    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> Any:
        """The cosine of the mean vectors of two lists of keys."""
        if not len(ws1) or not len(ws2):
            raise ZeroDivisionError("At least one of the passed list is empty.")
        return _cosine(*(self.get_mean_vector(words, pre_normalize=False) for words in (ws1, ws2)))

    def wmdistance(self, document1: Any, document2: Any, norm: bool = True) -> float:
        raise left_out("wmdistance")

    def distance(self, w1: Key, w2: Key) -> Any:
        """1 - the cosine of two keys."""
        return 1 - self.similarity(w1, w2)

    @staticmethod
    def cosine_similarities(vector_1: Array, vectors_all: Array) -> Array:
        """The cosine of one vector with each row of a matrix."""
        return np.dot(vectors_all, _unit(vector_1)) / np.linalg.norm(vectors_all, axis=1)

    def distances(self, word_or_vector: Any, other_words: Sequence[Key] = ()) -> Array:
        """The cosine distance to each of `other_words`, or else to every key."""
        vector = self[word_or_vector] if is_key(word_or_vector) else word_or_vector
        if len(other_words):
            return 1 - self.cosine_similarities(vector, self[other_words])
        self.fill_norms(force=True)  # a script may have changed `vectors`
        return 1 - self._cosines(vector)

    def closer_than(self, key1: Key, key2: Key) -> list[Key]:
        """The keys that are nearer to `key1` than `key2` is."""
        distances, own = self.distances(key1), self.get_index(key1)
        rows = np.flatnonzero(distances < distances[self.get_index(key2)])
        return [self.index_to_key[row] for row in rows if row != own]

    def rank(self, key1: Key, key2: Key) -> int:
        """The place of `key2` among the neighbours of `key1`, from 1."""
        return 1 + len(self.closer_than(key1, key2))

    def rank_by_centrality(self, words: Iterable[Key], use_norm: bool = True) -> list[Any]:
        """Each known word with its cosine to the mean of them all, highest first."""
        if not (known := [word for word in words if word in self]):
            raise ValueError("cannot select a word from an empty list")
        rows = np.array([self.get_vector(word, use_norm) for word in known])
        return sorted(zip(rows @ _unit(rows.mean(axis=0)), known, strict=True), reverse=True)

    def doesnt_match(self, words: Iterable[Key]) -> Key:
        """The word furthest from the mean of them all."""
        return self.rank_by_centrality(words)[-1][1]

    # Scores

    def evaluate_word_analogies(
        self,
        analogies: Any,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[dict[str, Any]]]:
        """The accuracy, and each section's questions as `correct` and `incorrect`; then all.

        gensim ignores `similarity_function` too. For 3CosMul, use `w2v.evaluate_analogies`.
        """
        top, path = len(self.index_to_key[:restrict_vocab]), existing(analogies)
        scores = score_questions(self._view(), path, top, "add", not case_insensitive, False)
        found = list(zip((part.name for part in scores.sections), scores.outcomes, strict=True))
        everything = [outcome for _, outcomes in found for outcome in outcomes]
        sections: list[dict[str, Any]] = []
        for name, outcomes in [*found, ("Total accuracy", everything)]:
            sections.append({"section": name, "correct": [], "incorrect": []})
            for question, is_right in outcomes:
                if is_right is not None or dummy4unknown:
                    spelt = tuple(map(str.upper, question)) if case_insensitive else question
                    sections[-1]["correct" if is_right else "incorrect"].append(spelt)
        right, wrong = len(sections[-1]["correct"]), len(sections[-1]["incorrect"])
        return right / max(right + wrong, 1), sections

    def evaluate_word_pairs(
        self,
        pairs: Any,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Correlation, Correlation, float]:
        """Pearson's and Spearman's correlations, and the percentage of pairs out of vocabulary."""
        require_defaults(
            encoding=(encoding.lower().replace("-", ""), "utf8"),
            dummy4unknown=(dummy4unknown, False),
        )
        top = len(self.index_to_key[:restrict_vocab])
        scores = w2v.evaluate_similarity(
            self._view(), existing(pairs), top=top, case_sensitive=not case_insensitive
        )
        pearson = Correlation(scores.pearson, scores.p_value(scores.pearson))
        spearman = Correlation(scores.spearman, scores.p_value(scores.spearman))
        return pearson, spearman, 100 * (1 - scores.answered / scores.total)

    # Files

    def _notes(self, words: list[str], ignore: Collection[str]) -> notes.Notes:
        """What a file must hold beside `words` and their rows, to give these keys back."""
        is_usual = self.key_to_index == {key: row for row, key in enumerate(self.index_to_key)}
        skipped = [*_OWN, *ignore, *(["key_to_index"] if is_usual else [])]
        others = {name: values for name, values in self.expandos.items() if name != "count"}
        return notes.of_keys(self.index_to_key, words) | {
            "wv_attributes": notes.of_attributes(self, skipped),
            "vecattrs": notes.to_json(others, "expandos"),
        }

    def _restore(self, saved: notes.Notes, words: list[str]) -> None:
        self._take_keys(notes.keys_in(saved, words))
        vars(self).update(notes.attributes_in(saved.get("wv_attributes", {})))
        self.expandos |= notes.from_json(saved.get("vecattrs")) or {}

    def _restore_pickled(self, attributes: dict[str, Any]) -> None:
        self._take_keys(attributes.pop("index_to_key"))
        self.expandos |= attributes.pop("expandos")
        vars(self).update(attributes)

    def _take_keys(self, keys: list[Any]) -> None:
        if keys[: len(self)] != self.index_to_key:
            self.index_to_key = keys[: len(self)]
            self.key_to_index = {key: row for row, key in enumerate(self.index_to_key)}

    def save(
        self,
        fname_or_handle: Any,
        separately: Any = None,
        sep_limit: int = 0,
        ignore: Collection[str] = (),
        pickle_protocol: int = 0,
    ) -> None:
        """One `.w2v` file, whatever its name. The attributes in `ignore` are left out."""
        vectors = self._view()
        vectors.notes = self._notes(vectors.words, ignore)
        write(vectors, fname_or_handle, "w2v")

    @classmethod
    def load(cls: type[Self], fname: Any, mmap: str | None = None) -> Self:
        """What `save` wrote, here or in gensim; or any other file that w2v opens.

        With mmap="r" it stays mapped.
        """
        found, pickled = load_saved(fname, mmap)
        source, saved = found.vectors if isinstance(found, w2v.Model) else found, found.notes
        held = cls._of(source)
        if pickled:
            held._restore_pickled(pickled.of_vectors)
        else:
            held._restore(saved, [*source.words, *saved.get("later_words", ())])
        if mmap or not source.compose or source.notes:  # fastText's are composed on demand
            held.vectors = source.matrix if mmap else source.matrix.copy()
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
        order = order[[self.index_to_key[row] in self.key_to_index for row in order]]  # not free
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
        top = int(limit) if limit else None
        source = w2v.load(existing(fname), top=top, encoding=encoding, errors=unicode_errors)
        held = cls._of(source) if source.compose else cls(source.dim)
        held._hold(source)
        held.vectors = np.require(source.matrix, number_type(datatype), "W")
        if fvocab is not None:
            with open_file(fvocab, "rb") as file:
                entries = [line.rsplit(None, 1) for line in file if line.strip()]
            for key, count in reversed(entries):  # of two equal keys the first wins, as its row did
                if (word := key.decode("utf-8", unicode_errors)) in held.key_to_index:
                    held.set_vecattr(word, "count", int(count))
        return held

    def intersect_word2vec_format(
        self, fname: Any, lockf: float = 0.0, *more: Any, **reading: Any
    ) -> None:
        """Take from a file the vectors of the keys that it shares with these. At 0 they freeze."""
        other = KeyedVectors.load_word2vec_format(fname, None, *more, **reading)
        if other.vector_size != self.vector_size:
            raise ValueError(f"{fname} has vector_size {other.vector_size}, not {self.vector_size}")
        shared = [key for key in self.index_to_key if key in other.key_to_index]
        self[shared] = [other[key] for key in shared]
        self.vectors_lockf = np.resize(self.vectors_lockf, len(self))
        self.vectors_lockf[[self.key_to_index[key] for key in shared]] = lockf


class FastTextKeyedVectors(KeyedVectors):
    """Vectors with character n-grams, which answer for out-of-vocabulary words too."""

    compatible_hash = True

    def __init__(
        self,
        vector_size: int,
        min_n: int,
        max_n: int,
        bucket: int,
        count: int = 0,
        dtype: Any = np.float32,
    ) -> None:
        super().__init__(vector_size, count, dtype)
        self._set_hashing(min_n, max_n, bucket)

    def _set_hashing(self, min_n: int, max_n: int, bucket: int) -> None:
        self.min_n, self.max_n, self.bucket = min_n, max_n, bucket if min_n <= max_n else 0
        self.vectors_vocab_lockf, self.vectors_ngrams_lockf = np.ones((2, 1), np.float32)

    @classmethod
    def _of(cls, source: w2v.Vectors) -> Any:
        held = super()._of(source)
        lengths = getattr(source.compose, "lengths", (0, 0))
        held._set_hashing(*lengths, getattr(source.compose, "buckets", 0))
        return held

    def get_sentence_vector(self, sentence: Sequence[Any]) -> Array:
        """The mean of its tokens' vectors, each at length 1."""
        return self.get_mean_vector(sentence)

    @property
    def vectors_ngrams(self) -> Array:
        """A copy of each bucket's row, to read. A bucket that no word uses has zeros."""
        rows, ngrams = np.zeros((self.bucket, self.vector_size), np.float32), self._ngrams
        if ngrams:
            rows[ngrams.used] = ngrams.rows - ngrams.offset
        return _read_only(rows)

    @property
    def vectors_vocab(self) -> Array:
        """A copy of each word's own row, to read: what its vector has beside its n-grams'."""
        keys, ngrams = (
            [str(key).encode(errors="replace") for key in self.index_to_key],
            self._ngrams,
        )
        return _read_only(ngrams.own_rows(keys, self.vectors) if ngrams else np.array(self.vectors))

    @property
    def _ngrams(self) -> Any:
        return self._source.compose if self.bucket else None

    def adjust_vectors(self) -> None:
        """In gensim this composes `vectors` anew. Here they are never out of date."""


def pseudorandom_weak_vector(size: int, seed_string: Any = None, hashfxn: Any = hash) -> Array:
    """A short random vector, as a word starts with."""
    generator = np.random.default_rng(hashfxn(seed_string) % 2**32 if seed_string else None)
    return (generator.random(size, np.float32) - 0.5) / size


def _read_only(rows: Array) -> Array:
    rows.setflags(write=False)
    return rows


Word2VecKeyedVectors = KeyedVectors
load_word2vec_format = KeyedVectors.load_word2vec_format
