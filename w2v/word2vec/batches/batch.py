"""A batch of examples, which is all that a loss sees of the data, and where batches come from.

An example has some input rows and some targets. Either each input predicts every target, as in
skip-gram, or the inputs are pooled and their mean does, as in CBOW.
"""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.compiler.jit import inlined, uint64
from w2v.kernels.rows import LIST_PADDING, RowList, address_of
from w2v.kernels.simd import ADDRESS_BYTES

LOOKAHEAD = 16  # entries past a batch's last target that a loss may read, to prefetch for them
# Steps that are computed together are added up. More than this many for one row would overshoot.
MAX_REPEATS = 2


class Examples(NamedTuple):
    """Example i has inputs[input_starts[i]:input_starts[i + 1]], and its targets likewise.

    One with no inputs is skipped.
    """

    is_pooled: bool
    input_starts: NDArray[np.int64]
    inputs: NDArray[np.int64]  # the rows' addresses
    target_starts: NDArray[np.int64]
    targets: NDArray[np.int32]
    repeats: NDArray[np.float64]  # how often an input recurs in its example, if over MAX_REPEATS
    # Where a `Weighting` finds the first input's weight: an offset from the target, or an address.
    first_weights: NDArray[np.int64]
    upcoming: NDArray[np.int64]  # a row that a later example will need, to prefetch

    @classmethod
    def allocate(cls, batch: int, is_pooled: bool, inputs: int, targets: int) -> "Examples":
        """With room for so many `inputs` and `targets` in each of `batch` examples."""
        return cls(
            is_pooled,
            input_starts=np.zeros(batch + 1, np.int64),
            inputs=np.zeros(batch * inputs + LIST_PADDING, np.int64),
            target_starts=np.zeros(batch + 1, np.int64),
            targets=np.zeros(batch * targets + LOOKAHEAD, np.int32),
            repeats=np.zeros(batch),
            first_weights=np.zeros(batch, np.int64),
            upcoming=np.zeros(batch, np.int64),
        )


@inlined
def input_count(examples: Examples, example: int) -> int:
    return examples.input_starts[uint64(example + 1)] - examples.input_starts[uint64(example)]


@inlined
def inputs_of(examples: Examples, example: int) -> RowList:
    start = address_of(examples.inputs) + examples.input_starts[uint64(example)] * ADDRESS_BYTES
    return RowList(start, input_count(examples, example))


@inlined
def target_count(examples: Examples, example: int) -> int:
    return examples.target_starts[uint64(example + 1)] - examples.target_starts[uint64(example)]


class BatchStep(NamedTuple):
    """How to train a batch."""

    lr: float  # the learning rate; at 0 the loss is only measured
    key: int  # of the loss's own random draws
    first: int  # the number of the batch's first example in its chunk, for those draws
    measure_every: int  # a loss may measure only one example in this many


class Chunk(Protocol):
    """A stretch of the corpus, which has the examples first..last-1. Its methods are compiled."""

    @property
    def words(self) -> NDArray[np.int32]:
        """The input tokens."""

    @property
    def first(self) -> int: ...
    @property
    def last(self) -> int: ...

    @property
    def passes(self) -> int:
        """How often the examples are gone over, each time with other inputs."""

    @property
    def tokens(self) -> int:
        """Those of the corpus that it covers."""

    def span(self, first: int, last: int) -> tuple[int, int]:
        """Where the inputs of the examples first..last-1 start and stop among `words`."""

    def list_examples(
        self, examples: Examples, rows: NDArray[np.int64], first: int, last: int, pass_number: int
    ) -> int:
        """List some or all of the examples first..last-1, and return how many.

        `rows` has the address of each token's row.
        """


class ExampleSource(Protocol):
    """One thread's way from the corpus to examples."""

    def load(self, start: int, stop: int, epoch_key: int, key: int, is_training: bool) -> Chunk:
        """The ids start..stop-1. The keys seed the draws of the whole epoch, and of this chunk."""
