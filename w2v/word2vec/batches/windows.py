"""Windows as a source of examples: subsample a chunk's tokens, then give each one its context.

In CBOW the mean of a context predicts its centre. In skip-gram every word of the context is paired
with the centre, and since each pair is met from both ends, either word may be the input. Each loss
takes the way that lets a window share the most work: see `Loss.takes_many_inputs`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.kernels.compiler.jit import inlined, int64, method, routine, uint64
from w2v.kernels.random import below, low_half, random_bits
from w2v.kernels.rows import RowList, address_of, copy_list
from w2v.kernels.simd import ADDRESS_BYTES
from w2v.kernels.tiles import MAX_INPUTS
from w2v.word2vec.batches.batch import LOOKAHEAD, MAX_REPEATS, Examples
from w2v.word2vec.batches.repeats import (
    Repeats,
    find_triples,
    has_triple,
    mean_repeats,
    until_repeated,
)


class WindowShape(NamedTuple):
    """What a window covers, and how it becomes an example."""

    reach: int  # no context word lies further from its centre
    shrinks: bool  # whether each window draws its radius from 1..reach, to weight near words more
    has_left: bool
    has_right: bool
    is_sampled: bool  # whether a context is any `reach` other words of the line, as in a basket
    is_pooled: bool  # CBOW
    centre_is_input: bool
    most_repeats: int  # of one centre in a batch, which ends there; 0 for no limit

    def allocate_examples(self, batch: int) -> Examples:
        context = 2 * self.reach
        if self.centre_is_input:
            return Examples.allocate(batch, self.is_pooled, inputs=1, targets=context)
        inputs = context if self.is_pooled else min(context, MAX_INPUTS)
        return Examples.allocate(batch, self.is_pooled, inputs=inputs, targets=1)


class Windows(NamedTuple):
    """A `Chunk`. The context of position p is words[left[p]:right[p]], less p itself.

    Positions first..last-1 are this chunk's centres. The rest are there as their context.
    """

    shape: WindowShape
    words: NDArray[np.int32]
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    repeats: Repeats
    first: int
    last: int
    passes: int
    tokens: int  # before subsampling

    @method
    def span(self, first: int, last: int) -> tuple[int, int]:
        start, stop = first, last
        for centre in range(first, last):
            start = min(start, self.left[uint64(centre)])
            stop = max(stop, self.right[uint64(centre)])
        return start, stop

    @method
    def list_examples(
        self, examples: Examples, rows: NDArray[np.int64], first: int, last: int, pass_number: int
    ) -> int:
        if self.shape.most_repeats:
            last = until_repeated(self.repeats, self.words, first, last, self.shape.most_repeats)
        if self.shape.centre_is_input:
            _list_centres_as_inputs(self, examples, rows, first, last)
        else:
            _list_contexts_as_inputs(self, examples, rows, first, last, pass_number)
        return last - first


class WindowSource(NamedTuple):
    """An `ExampleSource`. Its last four fields are one thread's scratch."""

    shape: WindowShape
    ids: NDArray[np.int32]  # the whole corpus, with a negative id at each line's end
    # A word is kept if a 32-bit draw is at most this. The last entry serves all rarer words.
    keep_below: NDArray[np.uint32]
    margin: int  # ids read on each side of a chunk, for context
    words: NDArray[np.int32]
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    repeats: Repeats

    @classmethod
    def allocate(
        cls,
        shape: WindowShape,
        ids: NDArray[np.int32],
        keep_below: NDArray[np.uint32],
        margin: int,
        chunk_size: int,
    ) -> "WindowSource":
        positions = chunk_size + 2 * margin + 1 + max(LOOKAHEAD, shape.reach)
        words, left, right = np.zeros((3, positions), np.int32)
        return cls(shape, ids, keep_below, margin, words, left, right, Repeats.allocate(positions))

    @method
    def load(self, start: int, stop: int, epoch_key: int, key: int, is_training: bool) -> Windows:
        return form_windows(self, start, stop, epoch_key, key, is_training)


@inlined
def context_size(windows: Windows, centre: int) -> int:
    return windows.right[uint64(centre)] - windows.left[uint64(centre)] - 1


@inlined
def context_position(windows: Windows, centre: int, index: int) -> int:
    position = windows.left[uint64(centre)] + index
    return position + (position >= centre)


@inlined
def _passes_for(shape: WindowShape, context: int) -> int:
    """A window with many separate inputs trains a few on each of several passes over the chunk.

    All at once they would drag the same few output rows far off, and share one draw of negatives.
    """
    if shape.is_pooled or shape.centre_is_input or context <= MAX_INPUTS:
        return 1
    return (context + MAX_INPUTS - 1) // MAX_INPUTS


@routine
def _subsample(
    source: WindowSource, start: int, stop: int, key: int, count: int
) -> tuple[int, int]:
    """Append line ends and the tokens that are kept to `count` words, with no branch to mispredict.

    Returns the new count, and the line ends that were added.
    """
    line_ends = 0
    last_entry = uint64(len(source.keep_below) - 1)  # a line's end, as unsigned, also gets this
    for place in range(start, stop):
        word = source.words[uint64(count)] = source.ids[uint64(place)]
        threshold = source.keep_below[min(uint64(word), last_entry)]
        count += low_half(random_bits(key, place)) <= threshold
        line_ends += word < 0
    return count, line_ends


@inlined
def _shuffle(words: NDArray[np.int32], start: int, stop: int, key: int) -> None:
    for place in range(start, stop - 1):
        other = uint64(place + below(random_bits(key, place), stop - place))
        words[uint64(place)], words[other] = words[other], words[uint64(place)]


@inlined
def _bound_line(source: WindowSource, start: int, stop: int, key: int, shrinks: bool) -> int:
    """Give each word of one line its window. Returns the size of the widest context."""
    shape, widest = source.shape, 0
    if shape.is_sampled:
        return _bound_samples(source, start, stop, key)
    to_left, to_right = -int64(shape.has_left), -int64(shape.has_right)  # all ones, or all zeros
    for centre in range(start, stop):
        radius = 1 + below(random_bits(key, centre), shape.reach) if shrinks else shape.reach
        left = max(start, centre - (radius & to_left))
        right = min(stop, centre + (radius & to_right) + 1)
        source.left[uint64(centre)], source.right[uint64(centre)] = left, right
        widest = max(widest, right - left)
    return max(0, widest - 1)


@routine
def _bound_samples(source: WindowSource, start: int, stop: int, key: int) -> int:
    """The same, where a context is any `reach` other words of the line."""
    reach = source.shape.reach
    if stop - start > reach + 1:
        _shuffle(source.words, start, stop, key)  # so that neighbours are a random sample
    for centre in range(start, stop):
        left = max(start, min(centre - reach // 2, stop - reach - 1))
        source.left[uint64(centre)], source.right[uint64(centre)] = (
            left,
            min(stop, left + reach + 1),
        )
    return max(0, min(reach, stop - start - 1))


@routine
def form_windows(
    source: WindowSource, start: int, stop: int, subsampling_key: int, key: int, is_training: bool
) -> Windows:
    """The windows of ids[start:stop]. Held-out text gets whole ones, which do not shrink."""
    stop = min(stop, len(source.ids))
    before, after = max(0, start - source.margin), min(len(source.ids), stop + source.margin)
    entries, ends_before = _subsample(source, before, start, subsampling_key, int64(0))
    first = entries - ends_before
    entries, own_ends = _subsample(source, start, stop, subsampling_key, entries)
    last = entries - ends_before - own_ends
    entries, _ = _subsample(source, stop, after, subsampling_key, entries)

    words, shrinks = source.words, is_training and source.shape.shrinks
    count = line_start = widest = int64(0)
    for index in range(entries + 1):
        if index < entries and words[uint64(index)] >= 0:  # squeeze the line ends out
            words[uint64(count)] = words[uint64(index)]
            count += 1
        else:
            widest = max(widest, _bound_line(source, line_start, count, key, shrinks))
            line_start = count
    find_triples(source.repeats, words, count)
    passes, tokens = _passes_for(source.shape, widest), stop - start - own_ends
    return Windows(
        source.shape, words, source.left, source.right, source.repeats, first, last, passes, tokens
    )


@routine
def _list_centres_as_inputs(
    windows: Windows, examples: Examples, rows: NDArray[np.int64], first: int, last: int
) -> None:
    listed = 0
    for example in range(last - first):
        centre = first + example
        examples.inputs[uint64(example)] = rows[uint64(centre)]
        for index in range(context_size(windows, centre)):
            position = context_position(windows, centre, index)
            examples.targets[uint64(listed)] = windows.words[uint64(position)]
            listed += 1
        examples.input_starts[uint64(example + 1)] = example + 1
        examples.target_starts[uint64(example + 1)] = listed


@routine
def _list_contexts_as_inputs(
    windows: Windows,
    examples: Examples,
    rows: NDArray[np.int64],
    first: int,
    last: int,
    pass_number: int,
) -> None:
    listed = 0
    for example in range(last - first):
        centre = first + example
        if windows.passes == 1:
            listed += _list_context(windows, examples, rows, centre, listed)
        else:
            listed += _list_part_of_context(windows, examples, rows, centre, listed, pass_number)
        examples.input_starts[uint64(example + 1)] = listed
        examples.target_starts[uint64(example + 1)] = example + 1
        examples.repeats[uint64(example)] = _repeats_in(windows, centre)
        examples.first_weights[uint64(example)] = windows.left[uint64(centre)] - centre
        examples.upcoming[uint64(example)] = rows[uint64(centre + windows.shape.reach)]
    for example in range(last - first + LOOKAHEAD):
        examples.targets[uint64(example)] = windows.words[uint64(first + example)]


@inlined
def _list_context(
    windows: Windows, examples: Examples, rows: NDArray[np.int64], centre: int, at: int
) -> int:
    """List the centre's inputs from the place `at` on, and return how many they are."""
    left, right = int64(windows.left[uint64(centre)]), int64(windows.right[uint64(centre)])
    before = RowList(address_of(rows) + left * ADDRESS_BYTES, centre - left)
    after = RowList(address_of(rows) + (centre + 1) * ADDRESS_BYTES, right - centre - 1)
    copy_list(copy_list(address_of(examples.inputs) + at * ADDRESS_BYTES, before), after)
    return right - left - 1


@inlined
def _list_part_of_context(
    windows: Windows, examples: Examples, rows: NDArray[np.int64], centre: int, at: int, part: int
) -> int:
    size, count = context_size(windows, centre), 0
    passes = _passes_for(windows.shape, size)
    for index in range(part, size if part < passes else 0, passes):
        examples.inputs[uint64(at + count)] = rows[uint64(context_position(windows, centre, index))]
        count += 1
    return count


@inlined
def _repeats_in(windows: Windows, centre: int) -> float:
    left, right = int64(windows.left[uint64(centre)]), int64(windows.right[uint64(centre)])
    if not has_triple(windows.repeats, left, right):
        return 1.0
    if not windows.shape.is_pooled:  # then it only matters that the limit is passed
        return MAX_REPEATS + 1.0
    return mean_repeats(windows.repeats, windows.words, left, right, centre)
