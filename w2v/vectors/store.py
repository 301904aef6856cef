"""Word vectors and their queries: nearest neighbours, analogies and the embeddings of texts."""

import difflib
import numbers
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from w2v.files import StrPath
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import SettingsError, UnknownWordError, W2VError, warn
from w2v.tables.frames import is_frame
from w2v.tokens import VERBATIM, Tokenizer, replace_spaces
from w2v.vectors import oov, search
from w2v.vectors.formats import save_vectors

Neighbours = list[tuple[str, float]]
Word = str | float  # a number stands for its decimal spelling
Query = Word | NDArray[np.floating[Any]] | Sequence[float]  # a word, or a vector

_BATCH, _BATCH_OF_TEXTS = 1 << 12, 1 << 15
_WORTH_COMPILED_CODE = 1_000_000  # characters, which take as long as loading the kernel
_SUGGEST_FROM = 100_000  # close spellings are sought among this many of the most frequent words


class Vectors:
    """A set of word vectors: `matrix[i]` is the vector of `words[i]`. Treat both as read-only.

    A word that is not found as typed is looked up again as `tokenizer` would spell it. If it is
    out of vocabulary, `compose` may build its vector from n-grams. `counts[i]` is how often the
    word occurred in training; `counts` is None if the file did not say. `notes` is any JSON that
    a program wants saved with them in a `.w2v` file.
    """

    def __init__(
        self,
        words: Iterable[str],
        matrix: ArrayLike,
        *,
        tokenizer: Tokenizer | None = None,
        compose: oov.Composer | None = None,
        counts: ArrayLike | None = None,
    ) -> None:
        self.words: list[str] = list(words)
        self.matrix: Matrix = np.asarray(matrix, np.float32)
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words):
            raise W2VError(f"{len(self.words)} words do not fit a matrix of {self.matrix.shape}")
        self.counts = None if counts is None else np.asarray(counts, np.int64)
        if self.counts is not None and self.counts.shape != (len(self.words),):
            raise W2VError(f"{len(self.words)} words do not fit counts of {self.counts.shape}")
        self.tokenizer = tokenizer or Tokenizer()
        self.compose = compose
        self.notes: dict[str, Any] = {}

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words x {self.dim}>"

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        """Whether the word is in the vocabulary. With subwords, others have vectors too."""
        return is_word(word) and self.index(word) is not None

    def __getitem__(self, word: Word | Iterable[Word]) -> Matrix:
        """A word's vector; or for a list of words, a matrix with a row for each."""
        if isinstance(word, Iterable) and not isinstance(word, str):
            return np.array([self[each] for each in word], np.float32).reshape(-1, self.dim)
        vector = self.get(word)
        if vector is None:
            brief = self.describe_unknown(str(word), suggest=False)
            raise UnknownWordError(brief, explain=partial(self.describe_unknown, str(word)))
        return vector

    @property
    def dim(self) -> int:
        """The number of dimensions."""
        return int(self.matrix.shape[1])

    @cached_property
    def _rows(self) -> dict[str, int]:
        """Each word's row. It is built backwards, so that the first of two equal words wins."""
        return dict(zip(reversed(self.words), range(len(self) - 1, -1, -1), strict=True))

    @cached_property
    def _inverse_norms(self) -> Matrix:
        return search.inverse_norms(self.matrix)

    def index(self, word: Word) -> int | None:
        """The word's row, or None."""
        if (row := self._rows.get(word)) is not None:  # type: ignore[arg-type]
            return row
        normal = self.tokenizer.spell(word)
        has_one_form = self.tokenizer.rules == VERBATIM or (normal.isascii() and normal.isalnum())
        if (row := self._rows.get(normal)) is not None or has_one_form:
            return row
        spellings = (replace_spaces(normal), unicodedata.normalize("NFD", normal))
        return next((self._rows[key] for key in spellings if key in self._rows), None)

    def get(self, word: Word) -> Matrix | None:
        """The word's vector, or None."""
        if (row := self.index(word)) is not None:
            return self.matrix[row]
        if not self.compose:
            return None
        if len(str(word).split()) > 1:
            warn(f"{word!r} is taken as one out-of-vocabulary word. {_advice(str(word))}")
        return self.compose(self.tokenizer.spell(word))

    def describe_unknown(self, word: str, suggest: bool = True) -> str:
        """A message that the word is missing, with close spellings if `suggest`."""
        hint = f". {_advice(word)}" if len(word.split()) > 2 else ""
        if suggest and not hint:
            hint = close_spellings(word, self.words)
        return f"{word!r} is not in the vocabulary{hint}"

    def _units(self, queries: Iterable[Query]) -> Matrix:
        rows = [self[query] if is_word(query) else np.asarray(query) for query in queries]
        if odd := [row for row in rows if row.dtype.kind not in "iuf" or row.shape != (self.dim,)]:
            raise SettingsError(
                f"a query is a word, or a vector of {self.dim} numbers, not {str(odd[0])[:60]}. "
                "For several words, use `similar_to_each`, or `plus` and `minus`."
            )
        return search.unit_rows(np.array(rows, np.float32).reshape(-1, self.dim))

    def _nearest(
        self, units: Matrix, asked: Sequence[Sequence[Query]], k: int, among: "Vectors"
    ) -> Iterator[Neighbours]:
        """The nearest words of `among` to each unit vector, leaving out the query's own words.

        A vector of zeros has no direction: it has no neighbours, and is nobody's.
        """
        if k < 1:
            raise SettingsError(f"k must be at least 1, not {k}")
        zero_rows = np.flatnonzero(among._inverse_norms == 0)
        for block in search.row_blocks(len(units), len(among)):
            cosines = units[block] @ among.matrix.T
            cosines *= among._inverse_norms
            cosines[:, zero_rows] = cosines[~units[block].any(axis=1)] = -np.inf
            for scores, queries in zip(cosines, asked[block], strict=True):
                for word in (query for query in queries if query in among):
                    scores[among.index(word)] = -np.inf  # type: ignore[arg-type]
            for rows, values in search.top_k(cosines, k):
                yield [(among.words[row], value) for row, value in zip(rows, values, strict=True)]

    def similar(
        self,
        word: Query | None = None,
        k: int = 10,
        *,
        plus: Word | Iterable[Query] = (),
        minus: Word | Iterable[Query] = (),
        among: Iterable[Word] | None = None,
    ) -> Neighbours:
        """The k other words nearest to a word or a vector, as (word, cosine), nearest first.

        Each of `plus` is added and each of `minus` subtracted, all at length 1; those words are
        never answers. `among` limits the answers to the words that it lists.
        """
        plus, minus = _listed(plus), _listed(minus)
        if word is None and not plus and not minus:
            raise SettingsError("`similar` needs a word or a vector")
        start = np.zeros(self.dim) if word is None else word
        return next(self.similar_to_each([start], k, plus=plus, minus=minus, among=among))

    def similar_to_each(
        self,
        words: Iterable[Query],
        k: int = 10,
        *,
        plus: Word | Iterable[Query] = (),
        minus: Word | Iterable[Query] = (),
        among: Iterable[Word] | None = None,
    ) -> Iterator[Neighbours]:
        """`similar` for each word or vector in turn, many times faster than one call for each."""
        plus, minus = _listed(plus), _listed(minus)
        shift = self._units(plus).sum(axis=0) - self._units(minus).sum(axis=0)
        candidates = self if among is None or among is self else self.subset(among)
        remaining = iter([words] if isinstance(words, str) else words)
        while batch := list(islice(remaining, _BATCH)):
            units = search.unit_rows(self._units(batch) + shift)
            yield from self._nearest(units, [[q, *plus, *minus] for q in batch], k, candidates)

    def similarity(self, a: Query, b: Query) -> float:
        """The cosine of two words or vectors."""
        return float(np.dot(*self._units([a, b])))

    def analogy(self, a: str, b: str, c: str, k: int = 10) -> Neighbours:
        """a is to b as c is to what? The k other words nearest to unit(b) - unit(a) + unit(c)."""
        return self.similar(b, k, plus=[c], minus=[a])

    def odd_one_out(self, words: Iterable[str]) -> str:
        """The word furthest from the mean of them all."""
        if len(listed := _listed(words)) < 3:
            raise SettingsError("`odd_one_out` needs a list of three words or more")
        units = self._units(listed)
        return listed[int(np.argmin(units @ units.mean(axis=0)))]

    def embed(self, text: str | Iterable[str]) -> Matrix:
        """The mean vector of the known words of a line or a token list; zeros if there is none."""
        return self.embed_many([text])[0]

    def embed_many(self, texts: Iterable[str | Iterable[str]]) -> Matrix:
        """A matrix with a row for each text, as `embed` gives it."""
        if isinstance(texts, str):
            raise SettingsError("`embed_many` takes a list of texts; for one, use `embed`")
        if is_frame(texts) or isinstance(texts, Mapping):
            raise SettingsError("`embed_many` takes one column of texts, and not a whole table")
        remaining, means, embedder = iter(texts), bytearray(), None  # `means` grows in place
        while batch := list(islice(remaining, _BATCH_OF_TEXTS)):
            found, lines = None, [text for text in batch if isinstance(text, str)]
            is_plain = len(lines) == len(batch) and not self.tokenizer.phrases
            if is_plain and (embedder or sum(map(len, lines)) > _WORTH_COMPILED_CODE):
                from w2v.vectors.embedding import Embedder

                embedder = embedder or Embedder(self.dim, self._means)
                found = embedder.means(lines)
            for some in search.slices(len(batch) if found is None else 0, _BATCH):
                means += self._means(batch[some])[0].tobytes()
            means += b"" if found is None else found.data
        return np.frombuffer(means, np.float32).reshape(-1, self.dim)

    def _tokens(self, text: str | Iterable[str]) -> list[str]:
        tokenizer = self.tokenizer
        if isinstance(text, str):
            return tokenizer.join(tokenizer.split(text))
        if not isinstance(text, Iterable):  # an id, or a DataFrame's empty cell
            return tokenizer.spell(text).split() if is_word(text) else []
        return tokenizer.join(map(tokenizer.spell, text)) if tokenizer.phrases else list(text)

    def _means(self, given: Sequence[str | Iterable[str]]) -> tuple[Matrix, NDArray[np.intp]]:
        """Of each text's known words, and how many those are."""
        texts = list(map(self._tokens, given))
        tokens = list(chain.from_iterable(texts))
        row_of = dict.fromkeys(tokens, -1)  # each distinct token is looked up once
        vectors: list[Matrix] = []
        for token in row_of:
            if token not in self._rows and len(str(token).split()) > 1 and token not in self:
                warn(f"{token!r} is taken as one word. For a list of texts, use `embed_many`.")
            if (vector := self.get(token)) is not None:
                row_of[token] = len(vectors)
                vectors.append(vector)
        rows = np.fromiter(map(row_of.__getitem__, tokens), np.intp, len(tokens))
        text_of = np.repeat(np.arange(len(texts)), list(map(len, texts)))
        sizes = np.bincount(text_of[rows >= 0], minlength=len(texts))
        table = np.array(vectors, np.float32).reshape(-1, self.dim)
        return search.group_means(table, rows[rows >= 0], sizes), sizes

    def _take(self, rows: slice | list[int]) -> "Vectors":
        words = self.words[rows] if isinstance(rows, slice) else [self.words[row] for row in rows]
        counts = None if self.counts is None else self.counts[rows]
        return Vectors(
            words, self.matrix[rows], tokenizer=self.tokenizer, compose=self.compose, counts=counts
        )

    def top(self, count: int) -> "Vectors":
        """The first `count` words, which in a trained file are the most frequent."""
        return self._take(slice(count))

    def subset(self, words: Iterable[Word]) -> "Vectors":
        """Those of the words that are in the vocabulary, in its order."""
        rows = sorted({row for row in map(self.index, _listed(words)) if row is not None})
        if not rows:
            raise W2VError("none of the words to choose among is in the vocabulary")
        return self._take(rows)

    def normalized(self) -> "Vectors":
        """The same words, with vectors of length 1."""
        identity = np.eye(self.dim, dtype=np.float32)
        compose = oov.Mapped(((self.compose, identity),), unit=True) if self.compose else None
        return with_matrix(self, search.unit_rows(self.matrix), compose)

    @property
    def extras(self) -> list[str]:
        """The names of what they hold beside words and rows. Only a `.w2v` file keeps it all."""
        held = {
            "n-grams": self.compose,
            "blended n-grams": self.compose and not oov.linear_source(self.compose),
            "phrases": self.tokenizer.phrases,
            "tokenizer": self.tokenizer.words or self.tokenizer.lowercase,
        }
        return [name for name, is_held in held.items() if is_held]

    def save(self, path: StrPath, format: str | None = None) -> None:
        """Write a vector file. The extension picks the format, unless `format` does."""
        save_vectors(path, self, format)


def with_matrix(like: Vectors, matrix: Matrix, compose: oov.Composer | None) -> Vectors:
    """The same words with other vectors."""
    return Vectors(
        like.words, matrix, tokenizer=like.tokenizer, compose=compose, counts=like.counts
    )


def close_spellings(word: str, words: list[str]) -> str:
    """A sentence to end a message with, if any of the words is spelt much like this one."""
    letters, folded = set(word.lower()), word.lower()
    alike = {  # a quick filter, since difflib is slow
        known.lower(): known
        for known in reversed(words[:_SUGGEST_FROM])
        if abs(len(known) - len(word)) <= 2 and len(letters ^ set(known.lower())) <= 3
    }
    close = [alike[match] for match in difflib.get_close_matches(folded, alike, 3, 0.7)]
    return f". Close spellings: {', '.join(close)}" if close else ""


def is_word(query: object) -> TypeGuard[Word]:
    """Whether a query is one word or id, and not a vector or a list."""
    return isinstance(query, str | numbers.Number)


def _listed(words: Any) -> list[Any]:
    """One word or one vector counts as a list of one."""
    is_vector = isinstance(words, np.ndarray) and words.ndim == 1 and words.dtype.kind == "f"
    return [words] if is_vector or is_word(words) else list(words)


def _advice(query: str) -> str:
    if {"+", "-"} & set(query.split()):
        return "To add and subtract words, use `analogy`, or --plus and --minus."
    return "For a text, use `embed`; for a list of texts, `embed_many`."
