"""`gensim.models.keyedvectors`: the queries."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

import w2v
from w2v.compat.refusals import left_out, require_defaults
from w2v.compat.storage import Array, Key, is_key
from w2v.compat.storage_files import SavedStorage
from w2v.compat.storage_scores import ScoredStorage

REAL = np.float32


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


class KeyedVectors(SavedStorage, ScoredStorage):
    """Keys and their vectors, with the calls of gensim's class of this name."""

    @classmethod
    def _of(cls, source: w2v.Vectors) -> Any:
        if source.compose and cls is KeyedVectors:
            return FastTextKeyedVectors._of(source)
        return super()._of(source)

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
