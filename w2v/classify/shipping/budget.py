"""What a classifier's file may hold, and how its bytes are best spent.

They buy three things: dimensions, features, and exact numbers. The width is settled before
training. The other two are weighed by their effect on the scores:

    a feature's effect = how often new text has it x the square of what it then adds

So the dimensions are cut until the labels' rows take about half of the budget. A short run finds
each feature's effect, and the classifier is trained on those that do most for their bytes. Each row
is then stored in a byte for each number, or by product quantisation in a byte for 2 to 16 of them.
"""

import json
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.classify.parts import CENTROIDS
from w2v.classify.settings import ClassifierConfig
from w2v.classify.shipping.quantising import relative_error
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import W2VError

Rows = NDArray[np.intp]

WORTH_OF_A_BYTE = 2e-10  # the share of all the features' effect that it must carry
_WORTH_IN_AN_FTZ = 2e-9  # with no budget, since that file is wanted for being small
_HARM_OF_ROUNDING = 0.5  # against losing as much effect: its errors tend to cancel out
_SHARE_OF_DIMENSIONS = 0.55  # of a budget, at most: the output rows and the centroids
_PIECES, _USUAL_PIECE = (1, 2, 4, 8, 16), 4
WHOLE_NUMBERS = 0  # in place of a piece's size: a byte for each number, and no centroids
_LEAST_ROOM = 1_000  # bytes for features
# What a file has beside its arrays, words and labels: at most, and for each epoch in ours.
_FASTTEXT_HEADER, _OUR_HEADER, _EPOCH_RECORD = 164, 1_800, 180


class Target(NamedTuple):
    """The file that a classifier is made for."""

    is_fasttext: bool = False
    is_quantised: bool = False  # fastText's must be, to leave any bucket out
    size: int | None = None  # bytes
    features: int | None = None  # at most; and the numbers in a piece. Only compat gives these.
    piece: int | None = None

    @property
    def is_dense(self) -> bool:
        """Whether it has a row of floats for every bucket."""
        return self.is_fasttext and not self.is_quantised and self.size is None


class Plan(NamedTuple):
    kept: Rows  # in order
    piece: int


class Budget:
    """The prices, in bytes, of the parts of one classifier in one kind of file."""

    def __init__(
        self, target: Target, config: ClassifierConfig, labels: Sequence[str], notes: object = None
    ) -> None:
        self.target, self._takes_mean = target, config.takes_mean
        self._labels, keys = len(labels), [(config.label_prefix + y).encode() for y in labels]
        if target.is_fasttext:
            self._header = _FASTTEXT_HEADER + sum(len(key) + 10 for key in keys) + 4 * CENTROIDS
            self._outputs = len(labels)
        else:
            written = json.dumps([labels, notes, config.for_display()])
            self._header = _OUR_HEADER + len(written) + _EPOCH_RECORD * (config.epochs or 0)
            self._header += len(labels) * (8 + 8 * (config.loss in ("hs", "adaptive")))
            self._header += sum(len(key) + 1 for key in keys) * self._takes_mean
            # Clusters have rows too, and fastText's tree is kept in both its order and ours.
            self._outputs = len(labels) * (1 + (self._takes_mean and config.loss == "hs"))
            self._outputs += math.isqrt(len(labels)) * 2 * (config.loss == "adaptive")

    def _fixed(self, width: int, piece: int) -> int:
        """All but the features. One more dimension holds the biases."""
        dims = width + -width % (piece or 1) + 1
        return self._header + 4 * dims * (self._outputs + CENTROIDS * bool(piece))

    def _row(self, width: int, piece: int) -> int:
        """Its codes and its length; and its idf, or in fastText's form the code of the bias."""
        codes = -(-width // (piece or 1))
        return codes + (2 if self.target.is_fasttext else 5 if self._takes_mean else 8)

    def key_bytes(self, words: Sequence[str], ngrams: int) -> NDArray[np.int64]:
        """What it takes to find each row: a word and its count, or a bucket."""
        sizes = np.fromiter((len(word.encode()) for word in words), np.int64, len(words))
        if self.target.is_fasttext:
            return np.append(sizes + 10, np.full(ngrams, 8))
        in_json = np.fromiter(map(len, map(json.dumps, words)), np.int64, len(words)) + 2
        return np.append(in_json + 8 + (sizes + 1) * self._takes_mean, np.full(ngrams, 4))

    def widest(self) -> float:
        """The most dimensions that leave enough room for features."""
        if self.target.size is None:
            return math.inf
        each = 4 * (self._outputs + CENTROIDS)
        width = int(_SHARE_OF_DIMENSIONS * (self.target.size - self._fixed(0, 1)) / each)
        return max(2, width - width % _USUAL_PIECE * (width > _USUAL_PIECE))

    def check_room(self, width: int, advice: str = "") -> None:
        least = min(self._fixed(width, piece) for piece in self._pieces(width)) + _LEAST_ROOM
        if self.target.size is not None and self.target.size < least:
            kilobytes = math.ceil(least / 1000)
            raise W2VError(
                f"a classifier of these {self._labels:,} labels does not fit in "
                f"{self.target.size:,} byte(s). The least is --max-size {kilobytes}kB.{advice}"
            )

    def holds(self, key_bytes: NDArray[np.int64], width: int) -> bool:
        """Whether all these features fit, at a usual precision."""
        piece = self.target.piece or min(width, _USUAL_PIECE)
        size = (
            self._fixed(width, piece) + key_bytes.sum() + len(key_bytes) * self._row(width, piece)
        )
        most = self.target.features or math.inf
        return bool(size <= (self.target.size or math.inf) and len(key_bytes) <= most)

    def _pieces(self, width: int) -> list[int]:
        if self.target.piece:
            return [min(self.target.piece, width)]
        plain = [] if self._takes_mean else [WHOLE_NUMBERS]
        return plain + [piece for piece in _PIECES if piece < 2 * width]

    def plan(
        self, rows: Matrix, effects: Matrix, key_bytes: NDArray[np.int64], first: int = 0
    ) -> Plan:
        """The features and the precision that lose the least effect. The row `first` stays."""
        width, shares = rows.shape[1], effects / (effects.sum(dtype=np.float64) or 1)
        price = WORTH_OF_A_BYTE if self.target.size or self.target.features else _WORTH_IN_AN_FTZ
        worth = shares / (key_bytes + self._row(width, _USUAL_PIECE))
        worth[first] = np.inf
        order = np.flatnonzero(worth >= price)
        order = order[np.argsort(-worth[order], kind="stable")][: self.target.features]
        losses: dict[float, Plan] = {}
        for piece in self._pieces(width):
            own_bytes = key_bytes[order] + self._row(width, piece)
            sizes = self._fixed(width, piece) + np.cumsum(own_bytes)
            # Of the sizes that fit, the one past which a feature no longer pays for its bytes.
            costs = price * sizes - np.cumsum(shares[order])
            costs = costs[sizes <= (self.target.size or np.inf)]
            if len(costs):
                kept = np.sort(order[: costs.argmin() + 1])
                error = relative_error(rows[kept], effects[kept], piece) if piece else 0.0
                losses.setdefault(costs.min() + _HARM_OF_ROUNDING * error, Plan(kept, piece))
        if not losses:
            raise W2VError(f"no feature fits beside {width:,} dimensions: raise --max-size")
        return losses[min(losses)]
