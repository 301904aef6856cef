"""Labelled documents as a source of examples: a document's weighted features predict its labels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.classify.bags import Bags
from w2v.kernels.compiler.jit import inlined, int64, method, uint64
from w2v.kernels.rows import RowList, address_of, copy_list
from w2v.kernels.simd import ADDRESS_BYTES, FLOAT_BYTES
from w2v.word2vec.batches.batch import Examples


class Documents(NamedTuple):
    """Document i has the features rows[starts[i]:starts[i + 1]], and its labels likewise."""

    rows: NDArray[np.int32]
    weights: int  # the address of a float for each of `rows`
    starts: NDArray[np.int64]
    labels: NDArray[np.int32]
    label_starts: NDArray[np.int64]


def documents_of(bags: Bags) -> Documents:
    weights = bags.weights.mapped().ctypes.data
    return Documents(bags.ids.mapped(), weights, bags.starts, bags.labels, bags.label_starts)


class DocumentChunk(NamedTuple):
    """A `Chunk`: the documents first..last-1."""

    documents: Documents
    words: NDArray[np.int32]  # their features
    first: int
    last: int
    passes: int
    tokens: int

    @method
    def span(self, first: int, last: int) -> tuple[int, int]:
        starts = self.documents.starts
        return starts[first] - starts[self.first], starts[last] - starts[self.first]

    @method
    def list_examples(
        self, examples: Examples, rows: NDArray[np.int64], first: int, last: int, pass_number: int
    ) -> int:
        _, weights, starts, labels, label_starts = self.documents
        start, stop = self.span(first, last)
        listed = RowList(address_of(rows) + start * ADDRESS_BYTES, stop - start)
        copy_list(address_of(examples.inputs), listed)
        for example in range(last - first):
            document = uint64(first + example)
            examples.first_weights[uint64(example)] = weights + starts[document] * FLOAT_BYTES
            following = uint64(first + example + 1)
            examples.input_starts[uint64(example + 1)] = starts[following] - starts[first]
            examples.target_starts[uint64(example + 1)] = (
                label_starts[following] - label_starts[first]
            )
        for index in range(label_starts[last] - label_starts[first]):
            examples.targets[uint64(index)] = labels[uint64(label_starts[first] + index)]
        return last - first


class DocumentSource(NamedTuple):
    """An `ExampleSource`. A chunk has the documents that start in it, and needs no scratch."""

    documents: Documents
    words: NDArray[np.int32]  # as many as a chunk may have

    @method
    def load(
        self, start: int, stop: int, epoch_key: int, key: int, is_training: bool
    ) -> DocumentChunk:
        starts = self.documents.starts
        first, last = _first_from(starts, start), _first_from(starts, stop)
        words = self.documents.rows[starts[first] : starts[last]]
        return DocumentChunk(self.documents, words, first, last, int64(1), len(words))


@inlined
def _first_from(starts: NDArray[np.int64], place: int) -> int:
    """A binary search for the first document that starts at this place or later."""
    low, high = int64(0), len(starts) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if starts[uint64(middle)] < place else (low, middle)
    return low
