"""What a classifier holds beside its weights, and the conventions by which it uses them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v.runtime.arrays import Matrix

CENTROIDS = 256
LINE_END = "</s>"  # the token that fastText ends each document with


class Calibration(NamedTuple):
    """How scores become probabilities. A finished classifier's weights hold all but the last."""

    scale: float = 1.0
    bias_scale: float = 1.0  # the same, but in a checkpoint of format version 3
    shift: float = 0.0
    ceiling: float = 1.0  # that one-vs-all's probabilities are multiplied by


class Labelling(NamedTuple):
    """The part that every classifier has."""

    label_counts: NDArray[np.int64]  # of the documents that have each label
    # For each input row, and last for a feature that has none. One in fastText's form has none.
    idf: Matrix | None = None
    keys: NDArray[np.uint8] | None = None  # fastText's words and labels as bytes, one to a line
    calibration: NDArray[np.float64] | None = None  # the numbers of a `Calibration`


class Scaled(NamedTuple):
    """Input rows in a byte for each number."""

    codes: NDArray[np.int8]
    scales: Matrix  # that each row is multiplied by

    def rows(self, chosen: Any) -> Matrix:
        """Those that `chosen` indexes."""
        return self.codes[chosen] * self.scales[chosen][..., None]


class Quantised(NamedTuple):
    """fastText's product quantisation: each piece of a row is one of that piece's centroids."""

    codes: NDArray[np.uint8]  # by row and piece
    centroids: Matrix  # by piece and code. The last piece may be padded with zeros.
    norms: Matrix  # that each row is multiplied by

    def rows(self, chosen: Any, dim: int) -> Matrix:
        """Those that `chosen` indexes."""
        pieces = self.centroids[np.arange(len(self.centroids)), self.codes[chosen]]
        return pieces.reshape(*pieces.shape[:-2], -1)[..., :dim] * self.norms[chosen][..., None]


class Conventions(NamedTuple):
    slack: float  # that is added to each probability, and in a tree to each branch's
    has_sigmoid_table: bool  # of 512 steps from -8 to 8
    later_wins_ties: bool  # between two labels


OURS = Conventions(slack=0.0, has_sigmoid_table=False, later_wins_ties=False)
FASTTEXT = Conventions(slack=1e-5, has_sigmoid_table=True, later_wins_ties=True)
