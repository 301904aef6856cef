"""Labelled documents, read once and then kept on disk as weighted features, in a shuffled order.

text -> the reader's tokens -> every feature's number of documents -> those worth a row -> bags
"""

import hashlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from w2v.classify.features import Bag, FeatureMap, fill_bag
from w2v.classify.labelled import Labelled
from w2v.classify.separating import separated
from w2v.classify.settings import ClassifierConfig
from w2v.classify.spelling import NO_SPELLINGS, Spellings, spell_bag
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
from w2v.vectors.search import slices
from w2v.word2vec.losses.drivers.softmax_layer import NO_TARGET

Places = NDArray[np.int64]

_TOKENS_PER_BLOCK, _DOCUMENTS_PER_COPY = 1 << 15, 1 << 10
_SAMPLED_DOCUMENTS = 1_000
_SPACE, _NEWLINE = ord(" "), ord("\n")
_SPARE_WEIGHTS = 16  # that a kernel may read past the last document's


@dataclass(frozen=True, eq=False)
class Bags(Corpus):
    """`ids` has the features' rows, with no line ends. The other fields are as in `Documents`."""

    weights: IdFile
    starts: Places
    labels: Ids
    label_starts: Places
    documents: Places  # their numbers in the corpus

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
        for numbers in (self.starts, self.labels, self.label_starts):
            digest.update(numbers.data)
        return digest.hexdigest()

    def part(self, first: int, last: int) -> "Bags":
        """The documents first..last-1."""
        chosen = slice(first, last + 1)
        starts, label_starts = self.starts[chosen], self.label_starts[chosen]
        return replace(
            self, starts=starts, label_starts=label_starts, documents=self.documents[first:last]
        )

    def among(self, others: "Bags") -> "Bags":
        """A copy of the documents that are also among those, which may have other features."""
        return self.select(np.flatnonzero(np.isin(self.documents, others.documents)))

    def select(self, chosen: Places) -> "Bags":
        """A copy of these documents."""
        rows, weights = IdFile(self.ids.folder), IdFile(self.ids.folder)
        for old, new in ((self.ids.mapped(), rows), (self.weights.mapped(), weights)):
            for some in slices(len(chosen), _DOCUMENTS_PER_COPY):
                firsts, ends = (
                    self.starts[chosen[some]].tolist(),
                    self.starts[chosen[some] + 1].tolist(),
                )
                new.append(np.concatenate([old[a:b] for a, b in zip(firsts, ends, strict=True)]))
        weights.append(np.zeros(_SPARE_WEIGHTS, np.int32))
        starts = np.append(0, np.cumsum(np.diff(self.starts)[chosen]))
        labels = _runs(self.labels, self.label_starts[chosen], self.label_starts[chosen + 1])
        return Bags(
            rows, self.vocabulary, self.stats, weights, starts, *labels, self.documents[chosen]
        )


def _runs(values: Ids, firsts: Places, ends: Places) -> tuple[Ids, Places]:
    """Each values[first:end], one after another, and where each then starts."""
    starts = np.append(0, np.cumsum(ends - firsts))
    return values[np.repeat(firsts - starts[:-1], ends - firsts) + np.arange(starts[-1])], starts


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
        self.with_none, self._untagged = array("q"), array("q")  # documents, as `Labelled` has them
        blocks, reading = self._blocks(batches), config.as_config()
        if config.tokenizer.symbols:
            blocks = (separated(block, config.tokenizer).tobytes().decode() for block in blocks)
            reading = config.as_config(tokenize="whitespace", lowercase=False)
        self.text = CountedText(
            sources.Blocks(blocks, config.takes_mean), reading, temp_dir, progress
        )
        pairs = np.unique(np.concatenate(self._pairs))
        self._owners, self._label_codes = pairs >> 32, pairs & 0xFFFFFFFF
        counts = np.bincount(self._label_codes, minlength=len(self._codes))
        self.labels = Vocabulary.ranked([*self._codes], counts)
        # The documents to train on, and those of them that have no label.
        self.taught = self._owners[np.diff(self._owners, prepend=-1) > 0]
        self._negatives = self.taught[:0]
        self.labelled = len(self.taught)
        self.tokens = self.text.every_word()
        self._ids = self.text.encode(self.tokens, squeeze=False).ids

    def _blocks(self, batches: Iterable[Labelled]) -> Iterator[str]:
        known = self._codes
        for texts, labels, owners, with_none, untagged in batches:
            codes = [known.setdefault(label, len(known)) for label in labels]
            owning = self.documents + np.array(owners, np.int64)
            self._pairs.append(owning << 32 | np.array(codes, np.int64))
            self.with_none.extend(self.documents + place for place in with_none)
            self._untagged.extend(self.documents + place for place in untagged)
            self.documents += len(texts)
            if self._config.takes_mean:
                yield "".join(text.replace("\n", " ") + "\n" for text in texts).replace("\0", " ")
            else:
                yield sources.as_lines(list(map(str.__str__, texts)))

    def teach_none(self) -> None:
        """Take the documents with no label as examples of what each label is not."""
        self._negatives = np.setdiff1d(np.array(self.with_none + self._untagged), self.taught)
        self.taught = np.union1d(self.taught, self._negatives)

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

    def _bags(
        self, features: FeatureMap, words: Spellings, order: Places
    ) -> Iterator[tuple[Ids, Matrix, Places]]:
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
            longest = features.hashing.most_features(int(sizes.max(initial=0)))
            spelt = Bag.of_size(min(longest, len(bag.rows) + len(words.spelling_rows)), 0)
            count = _fill_bags(features, words, bag, spelt, text, rows, weights, sizes)
            return rows[:count], weights[:count], sizes

        yield from map_in_order(fill, np.split(order, cuts), self._config.threads)
        self._ids.release()

    def document_counts(self, features: FeatureMap, rows: int) -> NDArray[np.int32]:
        """How many of the taught documents have each of so many rows."""
        counts = np.zeros(rows, np.int32)
        for found, _, _ in self._bags(features, NO_SPELLINGS, self.taught):
            _count(found, counts)
        return counts

    def typical_length(self, features: FeatureMap) -> float:
        """The median length of a bag, as a vector, in a sample of the taught documents."""
        sample, squares = self.taught[:: -(-len(self.taught) // _SAMPLED_DOCUMENTS)].copy(), []
        for _, weights, sizes in self._bags(features, NO_SPELLINGS, sample):
            squares.append(np.bincount(np.repeat(np.arange(len(sizes)), sizes), weights**2))
        filled = np.concatenate(squares)
        return float(np.sqrt(np.median(filled[filled > 0]))) if filled.any() else 1.0

    def encode(
        self, features: FeatureMap, spellings: Spellings, words: Vocabulary, labels: Sequence[str]
    ) -> Bags:
        """The documents that have some of these features, and these labels or NO_TARGET."""
        id_of = {label: place for place, label in enumerate(labels)}
        ids = np.array([id_of.get(label, -1) for label in self._codes], np.int32)[self._label_codes]
        owners, ids = self._owners[ids >= 0], ids[ids >= 0]
        places = np.searchsorted(owners, self._negatives)
        owners, ids = np.insert(owners, places, self._negatives), np.insert(ids, places, NO_TARGET)
        order = np.random.default_rng(self._config.seed).permutation(np.unique(owners))
        # A label's first document comes early, so that the last ones can be held out.
        is_first = np.isin(order, owners[np.unique(ids, return_index=True)[1]])
        order = np.append(order[is_first], order[~is_first])
        rows, weights, sizes = IdFile(self._temp_dir), IdFile(self._temp_dir), []
        for some_rows, some_weights, some_sizes in self._bags(features, spellings, order):
            rows.append(some_rows)
            weights.append(some_weights.view(np.int32))
            sizes.append(some_sizes)
        weights.append(np.zeros(_SPARE_WEIGHTS, np.int32))
        lengths = np.concatenate(sizes)
        order, starts = order[lengths > 0], np.append(0, np.cumsum(lengths[lengths > 0]))
        own = _runs(ids, np.searchsorted(owners, order), np.searchsorted(owners, order, "right"))
        return Bags(rows, words, self.text.stats, weights, starts, *own, order)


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
    features: FeatureMap,
    words: Spellings,
    bag: Bag,
    spelt: Bag,
    text: Bytes,
    rows: Ids,
    weights: Matrix,
    sizes: Places,
) -> int:
    start, total = int64(0), 0
    for line in range(len(sizes)):
        count, start = fill_bag(features, bag, text, start)
        sizes[line] = spell_bag(words, bag, count, spelt)
        for index in range(sizes[line]):
            rows[uint64(total)], weights[uint64(total)] = spelt.rows[index], spelt.weights[index]
            total += 1
    return total


@kernel
def _count(rows: Ids, counts: NDArray[np.int32]) -> None:
    for row in rows:
        counts[uint64(row)] += 1
