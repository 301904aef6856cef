"""What a model holds beside its weights. docs/formats.md describes the arrays that store them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.files.container import Stored
from w2v.runtime.arrays import Matrix, Weights

# Entry i is `2 * parent + branch` for word i, and entry V + n the same for inner node n.
Tree = NDArray[np.int32]
Ranks = NDArray[np.int64]

CENTROIDS = 256


class Clusters(NamedTuple):
    """The adaptive softmax's layout. The words before the first cut-off are the head's."""

    cutoffs: Ranks  # each cluster's first word
    projected: Ranks  # the width that its input is projected to; 0 if it is used as it is

    def sizes(self, words: int) -> Ranks:
        """The number of words in each cluster."""
        return np.diff(self.cutoffs, append=words)

    def widths(self, dim: int) -> Ranks:
        """The width of each cluster's rows."""
        return np.where(self.projected, self.projected, dim)

    def split(self, weights: Mapping[str, Any], words: int, dim: int) -> list[tuple[Any, Any]]:
        """Each cluster's rows and its projection, or None, as views of the weights.

        The clusters of one width share the matrix `tail<width>`, and all share `projections`.
        """
        used = dict.fromkeys(weights, 0)

        def take(name: str, rows: int) -> Any:
            used[name] += rows
            return weights[name][used[name] - rows : used[name]]

        clusters = []
        layout = zip(self.sizes(words), self.widths(dim), self.projected, strict=True)
        for size, width, projected in layout:
            rows = take(f"tail{width}", size)
            clusters.append((rows, take("projections", width) if projected else None))
        return clusters


class Blend(NamedTuple):
    """The PCA blend of --preset best. The model's weights are those of its skip-gram."""

    vectors: Matrix
    ngrams: Stored | None = None  # with subwords: the CBOW's rows of n-grams
    means: Matrix | None = None  # and each view's mean and projection, for out-of-vocabulary words
    maps: Matrix | None = None


class FirstView(NamedTuple):
    """What --preset best keeps of its CBOW while the skip-gram trains."""

    inputs: Matrix
    outputs: Matrix | None
    ngrams: Stored | None


class Cooccurrences(NamedTuple):
    """Item i occurred counts[i, j] times with others[i, j]. A row is padded with -1 and 0."""

    others: NDArray[np.int32]
    counts: Matrix


class ItemCounts(NamedTuple):
    """An item model's co-occurrence counts, for `recommend` and its baselines."""

    companion_ids: NDArray[np.int32] | None = None
    companion_counts: Matrix | None = None
    follower_ids: NDArray[np.int32] | None = None  # only if the log had an order
    follower_counts: Matrix | None = None
    popularity: NDArray[np.int64] | None = None  # after --init: the counts of all the logs
    recency: NDArray[np.float64] | None = None  # one number, chosen in training

    @property
    def companions(self) -> Cooccurrences | None:
        """Version 1 stored only their order, so its counts are taken to be 1 / rank."""
        if (ids := self.companion_ids) is None:
            return None
        if self.companion_counts is not None:
            return Cooccurrences(ids, self.companion_counts)
        ranks = np.arange(1, ids.shape[1] + 1, dtype=np.float32)
        return Cooccurrences(ids, np.where(ids >= 0, 1 / ranks, np.float32(0)))

    @property
    def followers(self) -> Cooccurrences | None:
        """The items that came after each item, if the log had an order."""
        ids, counts = self.follower_ids, self.follower_counts
        return None if ids is None or counts is None else Cooccurrences(ids, counts)


class Calibration(NamedTuple):
    """How scores become probabilities. A finished classifier's weights hold all but the last."""

    scale: float = 1.0
    bias_scale: float = 1.0
    shift: float = 0.0
    ceiling: float = 1.0  # that one-vs-all's probabilities are multiplied by


class Labelling(NamedTuple):
    """What a classifier holds beside its weights and its labels' names."""

    counts: NDArray[np.int64]  # of the documents that have each label
    # For each input row, and last for a feature that has none. fastText's models take a mean.
    idf: Matrix | None = None
    keys: NDArray[np.uint8] | None = None  # fastText's words and labels as bytes, one to a line
    calibration: NDArray[np.float64] | None = None  # the numbers of a `Calibration`


class Quantised(NamedTuple):
    """fastText's product quantisation: each piece of a row is one of that piece's centroids."""

    codes: NDArray[np.uint8]  # by row and piece
    centroids: Matrix  # by piece and code. The last piece may be padded with zeros.
    norms: Matrix  # that each row is multiplied by

    def rows(self, chosen: Any, dim: int) -> Matrix:
        """Those that `chosen` indexes."""
        pieces = self.centroids[np.arange(len(self.centroids)), self.codes[chosen]]
        return pieces.reshape(*pieces.shape[:-2], -1)[..., :dim] * self.norms[chosen][..., None]


@dataclass(frozen=True, eq=False)
class Parts:
    """What a model holds beside its weights. A part that it lacks is None, or empty."""

    tree: Tree | None = None
    clusters: Clusters | None = None
    bands: Ranks | None = None  # adaptive input: each narrow band's first word
    buckets: NDArray[np.int32] | None = None  # subwords: the hash buckets that have a row
    composed: Matrix | None = None  # each word's raw vector, where that is not just its row
    offset: Matrix | None = None  # after --freeze: what is subtracted on export
    thawed: NDArray[np.int32] | None = None  # the words of --init that --freeze-words let train
    untrained: NDArray[np.int32] | None = None  # the words that only occurred alone
    blend: Blend | None = None
    items: ItemCounts | None = None
    units: Matrix | None = None  # the vectors at length 1, so that processes can share them
    labelling: Labelling | None = None
    quantised: Quantised | None = None  # in place of the input weights
    # Only a checkpoint has the next four.
    first_view: FirstView | None = None
    earlier_items: ItemCounts | None = None  # those of --init's model, if not yet added
    replicas: list[Weights] = field(default_factory=list)  # not yet merged
    best: Weights = field(default_factory=dict)  # of --early-stop
    others: dict[str, NDArray[Any]] = field(default_factory=dict)  # a program's own arrays

    @property
    def features(self) -> list[str]:
        """What a reader must understand."""
        return [name for name in FEATURES if getattr(self, name) is not None]

    def as_tables(self) -> dict[str, NDArray[Any]]:
        """The arrays, by the names that they are stored under."""
        named: dict[str, Any] = {name: getattr(self, name) for name in _ARRAYS}
        for name, (_, keys) in _GROUPS.items():
            named |= zip(keys, getattr(self, name) or (), strict=False)
        copies = {f"replica{n}": weights for n, weights in enumerate(self.replicas)}
        for prefix, weights in (copies | {"best": self.best}).items():
            named |= {f"{prefix}/{name}": matrix for name, matrix in weights.items()}
        return self.others | {
            name: array.checked() if isinstance(array, Stored) else array
            for name, array in named.items()
            if array is not None
        }

    @classmethod
    def from_tables(cls, tables: Mapping[str, Stored], only_vectors: bool = False) -> "Parts":
        """With `only_vectors`, what a query does not need is left out, and so is not read."""
        left = {k: v for k, v in tables.items() if not only_vectors or k in _FOR_VECTORS}
        ngrams = left.pop(_BLEND_NGRAMS, None)  # large, and only checked if they are used
        arrays = {name: stored.checked() for name, stored in left.items()}

        def pop_weights(prefix: str) -> Weights:
            names = [name for name in arrays if name.startswith(prefix)]
            return {name.removeprefix(prefix): arrays.pop(name) for name in names}

        found: dict[str, Any] = {name: arrays.pop(name, None) for name in _ARRAYS}
        for name, (kind, keys) in _GROUPS.items():
            if arrays.keys() & keys:
                members = (ngrams if k == _BLEND_NGRAMS else arrays.pop(k, None) for k in keys)
                found[name] = kind(*members)
        replicas: list[Weights] = []
        while weights := pop_weights(f"replica{len(replicas)}/"):
            replicas.append(weights)
        return cls(**found, replicas=replicas, best=pop_weights("best/"), others=arrays)


# The stored names. They never change, whatever the fields are called.
_ARRAYS = ("tree", "bands", "buckets", "composed", "offset", "thawed", "untrained", "units")
_BLEND_NGRAMS = "blend_pieces"
_BLEND = ("blend", _BLEND_NGRAMS, "blend_means", "blend_maps")
_ITEMS = ("companions", "companion_counts", "followers", "follower_counts", "popularity", "recency")
_GROUPS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "clusters": (Clusters, ("cutoffs", "projected")),
    "blend": (Blend, _BLEND),
    "first_view": (FirstView, ("blend_inputs", "blend_outputs", _BLEND_NGRAMS)),
    "items": (ItemCounts, _ITEMS),
    "labelling": (Labelling, ("label_counts", "idf", "keys", "calibration")),
    "quantised": (Quantised, ("codes", "centroids", "norms")),
    "earlier_items": (ItemCounts, tuple(f"earlier_{name}" for name in _ITEMS)),
}
_FOR_VECTORS = {"buckets", "composed", "offset", "untrained", *_BLEND}
FEATURES = (
    "tree", "clusters", "bands", "buckets", "untrained", "blend", "first_view", "items",
    "labelling", "quantised", "thawed",
)  # fmt: skip
