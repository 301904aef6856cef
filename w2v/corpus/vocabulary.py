"""Words and their counts, and the `word count` file that holds them."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2v import files
from w2v.files import StrPath
from w2v.runtime.errors import W2VError, warn
from w2v.tables.cells import encodable, quote, unquote
from w2v.tokens import Tokenizer

Counts = StrPath | Mapping[str, int]

_ENTRY = re.compile(r"(.*)\s(\d{1,18})\s*")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A word's id is its place in `words`."""

    words: list[str]
    counts: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.words)

    @classmethod
    def ranked(
        cls, words: list[str], counts: Iterable[int], min_count: int = 0, limit: int | None = None
    ) -> "Vocabulary":
        """Ordered by count and then by spelling, so that the order of the text does not matter."""
        tally = np.asarray(counts, np.int64)
        order = np.array(sorted(range(len(words)), key=words.__getitem__), np.intp)
        order = order[np.argsort(-tally[order], kind="stable")]
        order = order[tally[order] >= min_count][:limit]
        return cls([words[index] for index in order.tolist()], tally[order])

    def items(self) -> Iterable[tuple[str, int]]:
        return zip(self.words, self.counts.tolist(), strict=True)


def write_vocabulary(path: StrPath, counts: Iterable[tuple[str, int]]) -> None:
    files.write_text(path, (word.replace("\n", " ") + f" {count}\n" for word, count in counts))


def read_vocabulary(path: Counts, tokenizer: Tokenizer) -> dict[str, int]:
    """The counts in a mapping or a file of `word count` lines, as the tokenizer spells words."""
    entries = _usable_entries(path) if isinstance(path, str | os.PathLike) else path.items()
    counts: dict[str, int] = {}
    for word, count in entries:
        word = tokenizer.normalize(str(word))
        counts[word] = counts.get(word, 0) + count
    return counts


def _usable_entries(path: StrPath) -> Iterable[tuple[str, int]]:
    """word2vec.c lists line ends first, splits only at ASCII spaces, and cuts words at any byte."""
    entries = _entries(path)
    if entries and entries[0][0] == "</s>":
        del entries[0]
    unusable = {word: None for word, _ in entries if not word.strip() or encodable(word) != word}
    if unusable:
        warn(
            f"{path}: passed over {len(unusable):,} word(s) that are only whitespace or not valid "
            f"UTF-8, such as {next(iter(unusable))!r}"
        )
    return [(word, int(count)) for word, count in entries if word not in unusable]


def _entries(path: StrPath) -> list[tuple[str, str]]:
    """Read `word count` lines, where a word may be any text."""
    text, pairs = "".join(files.read_text(path, errors="surrogateescape")), []
    for number, line in enumerate(text.split("\n"), 1):
        if entry := _ENTRY.fullmatch(line):
            pairs.append((entry[1].strip(), entry[2]))
        elif line.strip():
            place = f"{files.display_name(path)}, line {number}"
            raise W2VError(f"{place}: expected a word and its count, not {line[:80]!r}")
    if len(pairs) > 1 and all(re.match(rf"\d*\t|{n} ", word) for n, (word, _) in enumerate(pairs)):
        raise W2VError(f"{files.display_name(path)} numbers its lines; give only words and counts")
    # What `w2v vocab` prints has tabs, and quotes around a word that starts with a quote.
    is_quoted = "\t" in text and all(quote(unquote(word)) == word for word, _ in pairs)
    return [(unquote(word), count) for word, count in pairs] if is_quoted else pairs


def keep_probabilities(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """Subsampling keeps a word of frequency f with probability sqrt(sample / f) + sample / f."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = sample * counts.sum(dtype=np.float64) / np.maximum(counts, 1)
    return np.asarray(np.minimum(1, np.sqrt(ratio) + ratio))
