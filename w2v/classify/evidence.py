"""Why a text got a label: what each of its words and word n-grams adds to the label's score.

The score is the label's log-odds: in one-vs-all against its absence, and otherwise against the
likeliest other label. A piece's share is what the score would lose without its rows.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from w2v.runtime.arrays import Matrix

if TYPE_CHECKING:
    from w2v.classify.serving import Server

Piece = tuple[str, ...]  # a token, or a run of them


class Evidence(NamedTuple):
    """A word or a word n-gram, as the classifier spells it. A negative share counts against."""

    text: str
    share: float


def find_evidence(
    server: "Server",
    text: str,
    rows_of: Callable[[list[int]], Matrix],
    score: Callable[[Matrix], float],
    most: int,
) -> list[Evidence]:
    """So many pieces on each side, from the most in favour to the most against."""
    weights, pieces = server.bag(text), _pieces(server, text)
    owners = Counter(row for rows in pieces.values() for row in rows)
    vectors = dict(zip(weights, rows_of([*weights]), strict=True))
    whole = np.sum([weights[row] * vector for row, vector in vectors.items()], axis=0)
    shares, full = defaultdict[str, float](float), score(whole) if weights else 0.0
    for piece, rows in pieces.items():
        if own := [weights[row] / owners[row] * vectors[row] for row in rows if row in weights]:
            shares[server.spell(piece)] += full - score(whole - np.sum(own, axis=0))
    ranked = sorted((Evidence(*each) for each in shares.items()), key=lambda each: -each.share)
    against = [each for each in ranked if each.share < 0]
    return [each for each in ranked if each.share > 0][:most] + against[-most:]


def _pieces(server: "Server", text: str) -> dict[Piece, set[int]]:
    """The rows that each piece brings, and its parts do not. A word's has its character n-grams."""

    @cache
    def rows(piece: Piece) -> set[int]:
        return set(server.bag(" ".join(piece)))

    tokens = server.tokens(text)
    runs = (
        tuple(tokens[start : start + length])
        for length in range(1, server.longest_run + 1)
        for start in range(len(tokens) - length + 1)
    )
    return {run: rows(run) - rows(run[1:]) - rows(run[:-1]) for run in runs}
