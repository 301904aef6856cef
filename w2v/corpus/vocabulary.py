"""Words and their counts, and the `word count` file that holds them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2v import files
from w2v.errors import W2VError
from w2v.files import StrPath
from w2v.tokens import Tokenizer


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


def read_vocabulary(path: StrPath, tokenizer: Tokenizer) -> dict[str, int]:
    """The counts in a file of `word count` lines, under the tokenizer's spellings."""
    counts: dict[str, int] = {}
    for number, line in files.read_lines(path):
        fields = re.fullmatch(r"(.+?)\s+(\d{1,18})", line)
        if not fields:
            raise W2VError(
                f"{path}, line {number}: expected a word and its count, not {line[:60]!r}"
            )
        word = tokenizer.normalize(fields[1])
        if (number, word) != (1, "</s>"):  # word2vec.c's count of line ends
            counts[word] = counts.get(word, 0) + int(fields[2])
    return counts


def keep_probabilities(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """Subsampling keeps a word of frequency f with probability sqrt(sample / f) + sample / f."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = sample * counts.sum(dtype=np.float64) / np.maximum(counts, 1)
    return np.asarray(np.minimum(1, np.sqrt(ratio) + ratio))
