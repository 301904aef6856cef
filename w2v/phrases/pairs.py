"""Counting the pairs of neighbouring tokens, which are the candidates for phrases."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import count
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from w2v.corpus.idfile import IdFile, Ids
from w2v.corpus.interning import LINE_END
from w2v.corpus.joining import Keys, pair_keys
from w2v.runtime.errors import warn
from w2v.runtime.threads import map_in_order

Token = TypeVar("Token", bound=Hashable)

MAX_PAIRS = 1 << 25  # distinct; past it the rarest are forgotten
_PAIRS_PER_MERGE = 1 << 23
_IDS_PER_BLOCK = 1 << 20


def count_pairs(sequences: Iterable[Iterable[Token]]) -> Iterator[tuple[Token, Token, int]]:
    """Each distinct pair of neighbours, with its count. Tokens are taken as they are."""
    id_of: dict[Token, int] = defaultdict(count().__next__)
    file, ids = IdFile(), list[int]()
    for sequence in sequences:
        ids += map(id_of.__getitem__, sequence)
        ids.append(LINE_END)
        if len(ids) > _IDS_PER_BLOCK:
            file.append(np.array(ids, np.int32))
            ids = []
    file.append(np.array([*ids, LINE_END, LINE_END], np.int32))
    tokens = list(id_of)
    keys, counts = count_id_pairs(file, np.append(np.ones(len(tokens), np.bool_), False))
    lefts, rights = (map(tokens.__getitem__, side.tolist()) for side in divmod(keys, 1 << 32))
    return zip(lefts, rights, counts.tolist(), strict=True)


def count_id_pairs(file: IdFile, eligible: NDArray[np.bool_]) -> tuple[Keys, NDArray[np.int64]]:
    """The distinct neighbouring pairs of eligible words, and their counts."""

    def count_block(block: tuple[int, Ids]) -> tuple[Keys, NDArray[np.int64]]:
        _, ids = block
        is_eligible = eligible[ids]
        places = np.flatnonzero(is_eligible[:-1] & is_eligible[1:])
        return np.unique(pair_keys(ids, places), return_counts=True)

    def merge(parts: list[tuple[Keys, NDArray[np.int64]]]) -> tuple[Keys, NDArray[np.int64]]:
        keys, counts = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(keys, kind="stable")  # a merge of the sorted runs
        keys = keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        keys, counts = keys[starts], np.add.reduceat(counts[order], starts)
        if len(keys) > MAX_PAIRS:
            warn(
                f"over {MAX_PAIRS:,} distinct pairs: the rarest were pruned, so some counts are low"
            )
            common = counts > np.median(counts)
            keys, counts = keys[common], counts[common]
        return keys, counts

    parts = []
    for part in map_in_order(count_block, file.overlapping_blocks()):
        parts.append(part)
        if sum(len(keys) for keys, _ in parts[1:]) > _PAIRS_PER_MERGE:
            parts = [merge(parts)]
    return merge(parts)
