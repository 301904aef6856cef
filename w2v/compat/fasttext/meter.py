"""What `get_meter` returns: precision against recall, as the threshold falls."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from w2v.runtime.arrays import Array

_MISSED = -1.0  # the score of a right label that was not predicted


class _Meter:
    """Without a `label`, a method counts all of them together."""

    def __init__(self, answers: Iterable[tuple[Sequence[str], dict[str, float]]]) -> None:
        """Each document's right labels, and the probabilities of those that were predicted."""
        self._scores = defaultdict[str, list[tuple[float, bool]]](list)
        self._right = Counter[str]()
        for right, predicted in answers:
            self._right.update(right)
            for label, score in (dict.fromkeys(right, _MISSED) | predicted).items():
                self._scores[label].append((min(score, 1.0), label in right))

    def score_vs_true(self, label: str | None) -> tuple[Array, Array]:
        """The scores from the lowest up, and for each whether the label was right."""
        chosen = self._scores.values() if label is None else [self._scores[label]]
        pairs = np.array(sorted(pair for own in chosen for pair in own), float).reshape(-1, 2)
        return pairs[:, 0], pairs[:, 1]

    def precision_recall_curve(self, label: str | None = None) -> tuple[Array, Array]:
        """From the highest threshold down to full recall; and last, precision 1 at recall 0."""
        scores, is_right = (each[::-1] for each in self.score_vs_true(label))
        scores, hits = scores[scores >= 0], np.cumsum(is_right[scores >= 0])
        if not len(scores):
            return np.zeros(0), np.zeros(0)
        wanted = self._right.total() if label is None else self._right[label]
        cuts = np.flatnonzero(np.diff(scores, append=_MISSED))  # the last of each equal score
        cuts = cuts[: np.searchsorted(hits[cuts], wanted) + 1]
        return np.append(hits[cuts] / (cuts + 1), 1), np.append(hits[cuts] / (wanted or np.nan), 0)

    def precision_at_recall(self, recall: float, label: str | None = None) -> float:
        precisions, recalls = self.precision_recall_curve(label)
        return float(precisions[recalls >= recall].max(initial=0))

    def recall_at_precision(self, precision: float, label: str | None = None) -> float:
        precisions, recalls = self.precision_recall_curve(label)
        return float(recalls[precisions >= precision].max(initial=0))
