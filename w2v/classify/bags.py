"""Labelled documents, read once and then kept on disk as weighted features, in a shuffled order.

text -> the reader's tokens -> every feature's number of documents -> those worth a row -> bags
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from w2v.classify.features import Bag, FeatureMap, fill_bag
from w2v.classify.labelled import Labelled
from w2v.classify.settings import ClassifierConfig
from w2v.corpus import sources
from w2v.corpus.counting import padded
from w2v.corpus.idfile import IdFile, Ids
from w2v.corpus.interning import LINE_END, PADDING, Bytes
from w2v.corpus.reader import Corpus, CountedText
from w2v.corpus.vocabulary import Vocabulary
from w2v.files import StrPath
from w2v.kernels.compiler.jit import int64, kernel, uint64
from w2v.runtime.arrays import Matrix
from w2v.runtime.progress import Progress
from w2v.runtime.threads import map_in_order

Places = NDArray[np.int64]

_TOKENS_PER_BLOCK = 1 << 15
_SPACE, _NEWLINE = ord(" "), ord("\n")
_SPARE_WEIGHTS = 16  # that a kernel may read past the last document's


@dataclass(frozen=True, eq=False)
class Bags(Corpus):
    """`ids` has the features' rows, with no line ends. The other fields are as in `Documents`."""

    weights: IdFile
    starts: Places
    labels: Ids
    label_starts: Places

    @property
    def lines(self) -> int:
        return len(self.starts) - 1

    @property
    def longest_line(self) -> int:
        return int(np.diff(self.starts).max(initial=0))

    @property
    def tokens(self) -> int:
        return int(self.starts[-1] - self.starts[0])

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(super().fingerprint.encode())
        for array in (self.starts, self.labels, self.label_starts):
            digest.update(array.data)
        return digest.hexdigest()

    def part(self, first: int, last: int) -> "Bags":
        """The documents first..last-1."""
        chosen = slice(first, last + 1)
        return replace(self, starts=self.starts[chosen], label_starts=self.label_starts[chosen])


class LabelledText:
    """Documents that are read and counted, and wait for their features to be chosen."""

    def __init__(
        self,
        batches: Iterable[Labelled],
        config: ClassifierConfig,
        temp_dir: StrPath | None = None,
        progress: Progress | None = None,
    ) -> None:
        self._config, self._temp_dir, self.documents = config, temp_dir, 0
        self._codes: dict[str, int] = {}  # of the labels, as they first came
        self._pairs = [np.zeros(0, np.int64)]  # document << 32 | code
        blocks = sources.Blocks(self._blocks(batches))
        self.text = CountedText(blocks, config.as_config(), temp_dir, progress)
        pairs = np.unique(np.concatenate(self._pairs))
        self._owners, self._label_codes = pairs >> 32, pairs & 0xFFFFFFFF
        counts = np.bincount(self._label_codes, minlength=len(self._codes))
        self.labels = Vocabulary.ranked([*self._codes], counts)
        self.labelled = int(np.count_nonzero(np.diff(self._owners, prepend=-1)))
        self.tokens = self.text.every_word()
        self._ids = self.text.encode(self.tokens, squeeze=False).ids

    def _blocks(self, batches: Iterable[Labelled]) -> Iterator[str]:
        known = self._codes
        for texts, labels, owners in batches:
            codes = [known.setdefault(label, len(known)) for label in labels]
            owning = self.documents + np.array(owners, np.int64)
            self._pairs.append(owning << 32 | np.array(codes, np.int64))
            self.documents += len(texts)
            yield sources.as_lines(list(map(str.__str__, texts)))

    @cached_property
    def _line_starts(self) -> Places:
        ends, place = [np.array([-1])], 0
        for ids in self._ids.blocks():
            ends.append(place + np.flatnonzero(ids == LINE_END))
            place += len(ids)
        return np.concatenate(ends) + 1

    @cached_property
    def _spellings(self) -> tuple[Bytes, Places]:
        """Every token and a space, and where each starts."""
        text = padded(" ".join([*self.tokens.words, ""]).encode())
        return text, np.append(0, 1 + np.flatnonzero(text == _SPACE))

    def _bags(self, features: FeatureMap, order: Places) -> Iterator[tuple[Ids, Matrix, Places]]:
        """The rows and the weights of these documents' features, and how many each has."""
        ids, lines, (spellings, starts) = self._ids.mapped(), self._line_starts, self._spellings
        tokens = np.cumsum(np.diff(lines)[order])
        cuts = np.flatnonzero(np.diff(tokens // _TOKENS_PER_BLOCK)) + 1

        def fill(chosen: Places) -> tuple[Ids, Matrix, Places]:
            sizes = np.zeros(len(chosen), np.int64)
            _spell_out(ids, lines, chosen, spellings, starts, np.empty(0, np.uint8), sizes)
            text = np.empty(sizes.sum() + PADDING, np.uint8)
            _spell_out(ids, lines, chosen, spellings, starts, text, sizes)
            most = features.hashing.most_features(len(text) + 4 * len(chosen))
            rows, weights = np.empty(most, np.int32), np.empty(most, np.float32)
            bag = Bag.allocate(features, int(sizes.max(initial=0)))
            count = _fill_bags(features, bag, text, rows, weights, sizes)
            return rows[:count], weights[:count], sizes

        yield from map_in_order(fill, np.split(order, cuts), self._config.threads)
        self._ids.release()

    def document_counts(self, features: FeatureMap, rows: int) -> NDArray[np.int32]:
        """How many of the labelled documents have each of so many rows."""
        counts = np.zeros(rows, np.int32)
        for found, _, _ in self._bags(features, np.unique(self._owners)):
            _count(found, counts)
        return counts

    def encode(self, features: FeatureMap, words: Vocabulary, labels: Sequence[str]) -> Bags:
        """The documents that have some of these features and some of these labels."""
        id_of = {label: place for place, label in enumerate(labels)}
        ids = np.array([id_of.get(label, -1) for label in self._codes], np.int32)[self._label_codes]
        owners, ids = self._owners[ids >= 0], ids[ids >= 0]
        order = np.random.default_rng(self._config.seed).permutation(np.unique(owners))
        # A label's first document comes early, so that the last ones can be held out.
        is_first = np.isin(order, owners[np.unique(ids, return_index=True)[1]])
        order = np.append(order[is_first], order[~is_first])
        rows, weights, sizes = IdFile(self._temp_dir), IdFile(self._temp_dir), []
        for some_rows, some_weights, some_sizes in self._bags(features, order):
            rows.append(some_rows)
            weights.append(some_weights.view(np.int32))
            sizes.append(some_sizes)
        weights.append(np.zeros(_SPARE_WEIGHTS, np.int32))
        lengths = np.concatenate(sizes)
        order, starts = order[lengths > 0], np.append(0, np.cumsum(lengths[lengths > 0]))
        firsts = np.searchsorted(owners, order)
        counts = np.searchsorted(owners, order, "right") - firsts
        label_starts = np.append(0, np.cumsum(counts))
        shuffled = ids[np.repeat(firsts - label_starts[:-1], counts) + np.arange(label_starts[-1])]
        return Bags(rows, words, self.text.stats, weights, starts, shuffled, label_starts)


@kernel
def _spell_out(
    ids: Ids,
    lines: Places,
    chosen: Places,
    spellings: Bytes,
    starts: Places,
    text: Bytes,
    sizes: Places,
) -> None:
    """Write the chosen lines to `text`, unless it is empty, and their lengths to `sizes`."""
    place = 0
    for index in range(len(chosen)):
        before = place
        for at in range(lines[chosen[index]], lines[chosen[index] + 1] - 1):
            token = int64(ids[uint64(at)])
            start, end = starts[uint64(token)], starts[uint64(token + 1)]
            for byte in range(end - start if len(text) else 0):
                text[uint64(place + byte)] = spellings[uint64(start + byte)]
            place += end - start
        if len(text):
            text[place] = _NEWLINE
        place += 1
        sizes[index] = place - before


@kernel
def _fill_bags(
    features: FeatureMap, bag: Bag, text: Bytes, rows: Ids, weights: Matrix, sizes: Places
) -> int:
    start, total = int64(0), 0
    for line in range(len(sizes)):
        sizes[line], start = fill_bag(features, bag, text, start)
        for index in range(sizes[line]):
            rows[uint64(total)], weights[uint64(total)] = bag.rows[index], bag.weights[index]
            total += 1
    return total


@kernel
def _count(rows: Ids, counts: NDArray[np.int32]) -> None:
    for row in rows:
        counts[uint64(row)] += 1
