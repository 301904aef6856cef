"""From lines of bytes to labels, in one compiled loop. It reads the rows in the mapped file."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.classify.features import Bag, FeatureMap, Hashing, fill_bag
from w2v.classify.labelled import label_pattern
from w2v.classify.likeliest import (
    FREQUENCIES,
    SIGMOIDS,
    SOFTMAX,
    TREE,
    Outputs,
    Query,
    Search,
    find_likeliest,
)
from w2v.classify.parts import CENTROIDS, Calibration, Quantised, Scaled
from w2v.classify.separating import UNSPACED, separated
from w2v.classify.settings import LABEL_PREFIX
from w2v.config.catalogue import LABEL_LOSSES
from w2v.corpus.interning import PADDING, Bytes
from w2v.corpus.sources import with_ascii_spaces
from w2v.kernels import simd
from w2v.kernels.compiler.intrinsics import LANES
from w2v.kernels.compiler.jit import Bound, float32, inlined, int64, kernel, uint64
from w2v.kernels.rows import Rows, clear, new_matrix
from w2v.kernels.simd import FLOAT_BYTES, VECTOR_BYTES
from w2v.runtime.arrays import Matrix
from w2v.tokens import VERBATIM, Tokenizer
from w2v.word2vec.models.layouts import children_of

Results = tuple[NDArray[np.int32], NDArray[np.float64], NDArray[np.int32]]
_USUAL_LINE = 1 << 14  # bytes. A longer one gets scratch of its own, which is then freed.


class Ranked(NamedTuple):
    """A row for each text."""

    labels: NDArray[np.int32]  # the k likeliest, and then -1
    values: NDArray[np.float64]
    features: NDArray[np.int32]  # how many it has. With none, it gets the labels' frequencies.


class InputRows(NamedTuple):
    """The features' rows, by their addresses: floats, `Scaled` bytes, or `Quantised` pieces."""

    address: int  # of the floats, the bytes or the centroids
    stride: int
    width: int
    piece: int = 0  # the numbers in one, if they are quantised
    norms: int = 0  # what each row is multiplied by, unless they are floats

    @classmethod
    def of(cls, rows: Matrix | Scaled | Quantised) -> tuple["InputRows", Bytes]:
        """With the codes, if it has any."""
        if isinstance(rows, np.ndarray):
            no_codes = np.frombuffer(b"", np.uint8)
            return cls(rows.ctypes.data, rows.strides[0], rows.shape[1]), no_codes
        codes, width = rows.codes.reshape(-1).view(np.uint8), rows.codes.shape[1]
        codes.flags.writeable = False  # as a mapped file's are, so that one loop serves both
        if isinstance(rows, Scaled):
            return cls(codes.ctypes.data, width, width, 0, rows.scales.ctypes.data), codes
        piece = rows.centroids.shape[2]
        return cls(rows.centroids.ctypes.data, 0, width, piece, rows.norms.ctypes.data), codes


@inlined
def _add_rows(inputs: InputRows, bag: Bag, count: int, hidden: int) -> None:
    size = inputs.width * FLOAT_BYTES
    whole = size - size % VECTOR_BYTES  # a register must not reach past the file's end
    for index in range(count):
        for at in range(0, size, 64):
            simd.preread(inputs.address + bag.rows[uint64(index)] * inputs.stride, at)
    for index in range(count):
        source, weight = (
            inputs.address + bag.rows[uint64(index)] * inputs.stride,
            bag.weights[uint64(index)],
        )
        for at in range(0, whole, VECTOR_BYTES):
            simd.accumulate_product(hidden, at, simd.splat(weight), simd.load(source, at))
        for at in range(whole, size, FLOAT_BYTES):
            simd.write(hidden, at, simd.read(hidden, at) + weight * simd.read(source, at))


@inlined
def _add_scaled(inputs: InputRows, codes: Bytes, bag: Bag, count: int, hidden: int) -> None:
    """A register's last lanes may read into the next row. They land in the padding of `hidden`."""
    for index in range(count):
        for at in range(0, inputs.width, 64):
            simd.preread(inputs.address + bag.rows[uint64(index)] * inputs.stride, at)
    for index in range(count):
        row = int64(bag.rows[uint64(index)])
        weight = bag.weights[uint64(index)] * simd.read(inputs.norms, row * FLOAT_BYTES)
        first = row * inputs.stride
        if first + inputs.width + LANES <= len(codes):
            for column in range(0, inputs.width, LANES):
                numbers = simd.load_bytes(inputs.address, first + column)
                simd.accumulate_product(hidden, column * FLOAT_BYTES, simd.splat(weight), numbers)
        else:  # but not past the last row
            for column in range(inputs.width):
                at, number = column * FLOAT_BYTES, np.int8(codes[uint64(first + column)])
                simd.write(hidden, at, simd.read(hidden, at) + weight * float32(number))


@inlined
def _add_quantised(inputs: InputRows, codes: Bytes, bag: Bag, count: int, hidden: int) -> None:
    size = inputs.piece * FLOAT_BYTES
    for index in range(count):
        row = int64(bag.rows[uint64(index)])
        weight = bag.weights[uint64(index)] * simd.read(inputs.norms, row * FLOAT_BYTES)
        for piece in range(inputs.width):
            code = int64(codes[uint64(row * inputs.width + piece)])
            source, target = (
                inputs.address + (piece * CENTROIDS + code) * size,
                hidden + piece * size,
            )
            for at in range(0, size, FLOAT_BYTES):
                simd.write(target, at, simd.read(target, at) + weight * simd.read(source, at))


@kernel
def _classify(
    features: FeatureMap,
    inputs: InputRows,
    codes: Bytes,
    outputs: Outputs,
    search: Search,
    hidden: Rows,
    bag: Bag,
    text: Bytes,
    labels: NDArray[np.int32],
    values: NDArray[np.float64],
    counts: NDArray[np.int32],
    size: int,
    k: int,
    least: float,
    wanted: int,
) -> None:
    """Write k results, and the number of features, for each line of the first `size` bytes."""
    start, place = int64(0), 0
    while start < size:
        count, start = fill_bag(features, bag, text, start)
        counts[place // k] = count
        clear(hidden.address, hidden.size)
        if inputs.piece:
            _add_quantised(inputs, codes, bag, count, hidden.address)
        elif inputs.norms:
            _add_scaled(inputs, codes, bag, count, hidden.address)
        else:
            _add_rows(inputs, bag, count, hidden.address)
        kind = outputs.kind if count else FREQUENCIES
        find_likeliest(outputs, search, Query(k, least, wanted), hidden.address, kind)
        for rank in range(k):
            labels[place], values[place] = search.labels[rank], search.values[rank]
            place += 1


class _Scratch(NamedTuple):
    """What one thread's calls need. For a few numbers, a memoryview is quicker than an array."""

    classify: Bound[None]  # which is still to be given the arrays for its results
    classify_one: Bound[None]  # which has `results`
    text: memoryview
    bag: Bag
    hidden: Matrix
    results: Results
    labels: memoryview
    values: memoryview


class Server:
    """Classifies texts, on any number of threads."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        label_prefix: str,
        features: FeatureMap,
        rows: Matrix | Scaled | Quantised,
        outputs: Outputs,
        output_rows: Matrix,
    ) -> None:
        self._kept_alive = rows, output_rows  # the kernel holds only their addresses
        self._tokenizer, self._slack = tokenizer, outputs.conventions.slack
        self._label_prefix = label_prefix
        # The most tokens that one feature has.
        self.longest_run = features.hashing.word_ngrams + tokenizer.symbols
        self._labels, self._dim = len(outputs.frequencies), outputs.rows.width
        inputs, codes = InputRows.of(rows)
        self._width = max(inputs.width * inputs.piece, self._dim)
        self._model, self._threads = (features, inputs, codes, outputs), threading.local()
        self._own().classify_one.prepare(0, 1, 0.0, -1)

    def _own(self) -> _Scratch:
        if (own := getattr(self._threads, "scratch", None)) is None:
            own = self._threads.scratch = self._scratch(_USUAL_LINE)
        return own

    def _scratch(self, size: int) -> _Scratch:
        """Its pages take no memory until a line is long enough to need them."""
        text, hidden = np.zeros(size + PADDING, np.uint8), new_matrix(1, self._width)
        bag, search = Bag.allocate(self._model[0], size), Search.allocate(self._labels)
        results = np.zeros(self._labels, np.int32), np.zeros(self._labels), np.zeros(1, np.int32)
        arguments = *self._model, search, Rows.of(hidden), bag, text
        calls = _classify.bind(*arguments), _classify.bind(*arguments, *results)
        return _Scratch(*calls, text.data, bag, hidden, results, results[0].data, results[1].data)

    def _normalised(self, lines: str) -> bytes | memoryview:
        """As the reader would spell them, and with ASCII spaces between the tokens."""
        tokenizer = self._tokenizer
        if self._label_prefix in lines:
            lines = label_pattern(self._label_prefix).sub("", lines)
        if tokenizer.rules == VERBATIM:
            return lines.encode("utf-8", "replace")
        if tokenizer.symbols:
            return separated(lines, tokenizer).data
        lines = lines.replace("\ufeff", "").replace("\0", " ")
        if tokenizer.words:
            lines = "\n".join(" ".join(tokenizer.split(line)) for line in lines.split("\n"))
            return lines.encode("utf-8", "replace")
        return tokenizer.normalize(with_ascii_spaces(lines)).encode("utf-8", "replace")

    def rank(self, texts: Sequence[str], k: int, threshold: float, wanted: int = -1) -> Ranked:
        """A row for each text. With a `wanted` label, only that is reported."""
        k = min(k, self._labels)
        results = np.empty(len(texts) * k, np.int32), np.empty(len(texts) * k)
        counts = np.empty(len(texts), np.int32)
        if (lines := "\n".join([*texts, ""])).count("\n") > len(texts):
            lines = "".join(text.replace("\n", " ") + "\n" for text in texts)
        size = len(text := self._normalised(lines))
        own = self._own() if size <= _USUAL_LINE else self._scratch(size)
        own.text[:size] = text
        # As fastText does, a tree leaves out what is less likely than its slack.
        least = max(threshold, self._slack) if wanted < 0 else threshold
        own.classify(*results, counts, size, k, float(least), wanted)
        return Ranked(results[0].reshape(-1, k), results[1].reshape(-1, k), counts)

    def _run_one(self, text: str, k: int, threshold: float) -> _Scratch:
        size = len(line := self._normalised(text.replace("\n", " ") + "\n"))
        own = self._own() if size <= _USUAL_LINE else self._scratch(size)
        own.text[:size] = line
        own.classify_one(size, k, float(max(threshold, self._slack)), -1)
        return own

    def rank_one(self, text: str, k: int, threshold: float) -> tuple[list[int], list[float]]:
        """As `rank`, in less time for a single text, and with no -1."""
        own = self._run_one(text, k := min(k, self._labels), threshold)
        labels = own.labels[:k].tolist()
        k = labels.index(-1) if labels[-1] < 0 else k
        return labels[:k], own.values[:k].tolist()  # type: ignore[return-value]

    def vector(self, text: str) -> Matrix | None:
        """The weighted sum of the text's features, if it has any."""
        own = self._run_one(text, 1, 0.0)
        return own.hidden[0, : self._dim].copy() if own.results[2][0] else None

    def bag(self, text: str) -> dict[int, float]:
        """The weight of each input row that the text has."""
        own, weights = self._run_one(text, 1, 0.0), defaultdict[int, float](float)
        for place in range(own.results[2][0]):
            weights[int(own.bag.rows[place])] += float(own.bag.weights[place])
        return dict(weights)

    def tokens(self, text: str) -> list[str]:
        return [token.decode() for token in bytes(self._normalised(text)).split()]

    def spell(self, tokens: Sequence[str]) -> str:
        """A run of tokens as text: with spaces, unless its script has none."""
        kinds = self._model[0].hashing.kinds
        points = (min(ord(token[0]), len(kinds) - 1) for token in tokens)
        return ("" if len(kinds) and all(kinds[p] == UNSPACED for p in points) else " ").join(
            tokens
        )


def server_for(model: Any, ends_lines: bool = True) -> Server:
    """`model` is a `Classifier`."""
    config, parts, (_, idf, _, calibration) = model.config, model.parts, model.labelling
    hashing = Hashing.of(config)
    keys = b"\n".join([*model.keys, b""])
    features = FeatureMap.of(
        keys, len(model.words), hashing, parts.get("buckets"), idf, config.takes_mean
    )._replace(ends_lines=ends_lines)

    unpadded, bias = model.output_side
    rows, counts = new_matrix(*unpadded.shape), model.label_counts
    rows[:] = unpadded
    kind = SOFTMAX if LABEL_LOSSES[config.loss].is_normalised else SIGMOIDS
    layout = np.append(parts.get("cutoffs", ()), len(counts))
    if "tree" in parts:
        kind, layout = TREE, children_of(parts["tree"])
    total = model.corpus["lines"] if kind == SIGMOIDS and not model.is_fasttext else counts.sum()
    shares = counts ** (1 - config.balance)
    frequencies = (shares * (counts.sum() / shares.sum()) / total).astype(np.float32)
    ceiling = 1.0 if calibration is None else Calibration(*calibration.tolist()).ceiling
    outputs = Outputs(
        kind, Rows.of(rows), bias, layout.astype(np.int64), frequencies, ceiling, model.conventions
    )
    inputs = model.input_rows
    return Server(
        config.tokenizer, model.label_prefix or LABEL_PREFIX, features, inputs, outputs, rows
    )
