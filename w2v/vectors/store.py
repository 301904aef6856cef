"""Words with their vectors, and the questions that they answer."""

import difflib
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from w2v.errors import SettingsError, UnknownWordError, W2VError
from w2v.files import StrPath
from w2v.tokens import Tokenizer, replace_spaces
from w2v.vectors import search, writing
from w2v.vectors.search import Matrix

Neighbours = list[tuple[str, float]]

_QUERIES_PER_BATCH = 4096
_SUGGEST_FROM = 100_000  # the commonest words


class Vectors:
    """`matrix[i]` is the vector of `words[i]`. Treat both as read-only.

    A word that is not found as typed is looked up again as `tokenizer` would spell it, and then
    given to `compose`, which builds a vector from its pieces or returns None.
    """

    def __init__(
        self,
        words: Iterable[str],
        matrix: ArrayLike,
        *,
        tokenizer: Tokenizer | None = None,
        compose: Callable[[str], Matrix | None] | None = None,
    ) -> None:
        self.words: list[str] = list(words)
        self.matrix: Matrix = np.asarray(matrix, np.float32)
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words):
            raise W2VError(f"{len(self.words)} words do not fit a matrix of {self.matrix.shape}")
        self.tokenizer = tokenizer or Tokenizer()
        self._compose = compose

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words x {self.dim}>"

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        """Whether the word is in the vocabulary. With subwords, others have vectors too."""
        return isinstance(word, str) and self.index(word) is not None

    def __getitem__(self, word: str) -> Matrix:
        vector = self.get(word)
        if vector is None:
            raise UnknownWordError(self.describe_unknown(word))
        return vector

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(reversed(self.words), range(len(self) - 1, -1, -1), strict=True))

    @cached_property
    def _inverse_norms(self) -> Matrix:
        return search.inverse_norms(self.matrix)

    def index(self, word: str) -> int | None:
        """The word's row, or None."""
        if word in self._rows:
            return self._rows[word]
        normal = self.tokenizer.normalize(word)
        spellings = (normal, replace_spaces(normal), unicodedata.normalize("NFD", normal))
        return next((self._rows[key] for key in spellings if key in self._rows), None)

    def get(self, word: str) -> Matrix | None:
        """The word's vector, or None."""
        row = self.index(word)
        if row is not None:
            return self.matrix[row]
        return self._compose(self.tokenizer.normalize(word)) if self._compose else None

    def describe_unknown(self, word: str, suggest: bool = True) -> str:
        """A message that the word is missing, with close spellings if `suggest`."""
        letters, folded = set(word.lower()), word.lower()
        alike = {
            known.lower(): known
            for known in reversed(self.words[: _SUGGEST_FROM * suggest])
            if abs(len(known) - len(word)) <= 2 and len(letters ^ set(known.lower())) <= 3
        }
        close = ", ".join(
            alike[match] for match in difflib.get_close_matches(folded, alike, 3, 0.7)
        )
        hint = f". Close spellings: {close}" if close else ""
        return f"{word!r} is not in the vocabulary{hint}"

    def _nearest(
        self, queries: Matrix, asked: Sequence[Sequence[str]], k: int
    ) -> Iterator[Neighbours]:
        if k < 1:
            raise SettingsError(f"k must be at least 1, not {k}")
        for block in search.row_blocks(len(queries), len(self)):
            cosines = search.unit_rows(queries[block]) @ self.matrix.T
            cosines *= self._inverse_norms
            for scores, words in zip(cosines, asked[block], strict=True):
                scores[[row for row in map(self.index, words) if row is not None]] = -np.inf
                yield [(self.words[row], float(scores[row])) for row in search.largest(scores, k)]

    def similar(self, word: str, k: int = 10) -> Neighbours:
        """The k other words nearest to `word`, as (word, cosine), nearest first."""
        return next(self.similar_to_each([word], k))

    def similar_to_each(self, words: Iterable[str], k: int = 10) -> Iterator[Neighbours]:
        """`similar` for each word in turn, many times faster than one call a word."""
        remaining = iter([words] if isinstance(words, str) else words)
        while batch := list(islice(remaining, _QUERIES_PER_BATCH)):
            queries = np.array([self[word] for word in batch])
            yield from self._nearest(queries, [[word] for word in batch], k)

    def analogy(self, a: str, b: str, c: str, k: int = 10) -> Neighbours:
        """a is to b as c is to what? The k other words nearest to unit(b) - unit(a) + unit(c)."""
        unit_a, unit_b, unit_c = search.unit_rows(np.array([self[a], self[b], self[c]]))
        return next(self._nearest((unit_b - unit_a + unit_c)[None], [[a, b, c]], k))

    def embed(self, text: str | Iterable[str]) -> Matrix:
        """The mean vector of the known words of a line or a token list; zeros if there is none."""
        tokens = self.tokenizer.split(text) if isinstance(text, str) else text
        known = [vector for vector in map(self.get, tokens) if vector is not None]
        return search.mean_row(np.array(known)) if known else np.zeros(self.dim, np.float32)

    def top(self, count: int) -> "Vectors":
        """The first `count` words, which in a trained file are the commonest."""
        words, matrix = self.words[:count], self.matrix[:count]
        return Vectors(words, matrix, tokenizer=self.tokenizer, compose=self._compose)

    def normalized(self) -> "Vectors":
        """The same words, with vectors of length 1."""
        return Vectors(self.words, search.unit_rows(self.matrix), tokenizer=self.tokenizer)

    def save(self, path: StrPath, format: str | None = None) -> None:
        """Write a vector file. The extension picks the format, unless `format` does."""
        writing.write_vectors(path, self.words, self.matrix, format, self.tokenizer)
