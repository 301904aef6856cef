"""Joining pairs of words in an encoded corpus, as `Tokenizer.join` does in a line."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from w2v.corpus.idfile import IdFile, Ids

Keys = NDArray[np.int64]  # a pair of ids as left << 32 | right


class Joinable:
    """A corpus in the ids of all its words. Each joined phrase gets a new id."""

    def __init__(self, ids: IdFile, words: list[str]) -> None:
        self.ids = ids
        self.id_of = {word: index for index, word in enumerate(words)}

    def join(self, pairs: Iterable[tuple[str, str]]) -> int:
        """One pass. Returns how many of the pairs have both their words in the corpus."""
        known, joined = self.id_of, {}
        for left, right in sorted(pairs):
            if left in known and right in known:
                word = known.setdefault(f"{left}_{right}", len(known))
                joined[known[left] << 32 | known[right]] = word
        self.ids = _join_pairs(self.ids, joined, len(known))
        return len(joined)

    def counts(self) -> NDArray[np.int64]:
        counts = np.zeros(len(self.id_of) + 1, np.int64)  # LINE_END counts in the last
        for ids in self.ids.blocks():
            np.add.at(counts, ids, 1)
        return counts[:-1]


def pair_keys(ids: Ids, places: NDArray[np.intp]) -> Keys:
    return ids[places].astype(np.int64) << 32 | ids[places + 1]


def _join_pairs(file: IdFile, joined: dict[int, int], words: int) -> IdFile:
    if not joined:
        return file
    keys, phrase_ids = np.array(sorted(joined.items()), np.int64).T.copy()
    is_left, is_right = np.zeros((2, words + 1), np.bool_)
    is_left[keys >> 32] = is_right[keys & 0xFFFFFFFF] = True
    result, held = IdFile(file.folder), np.zeros(0, np.int32)
    for block in file.blocks():
        ids = np.concatenate([held, block])
        places = np.flatnonzero(is_left[ids[:-1]] & is_right[ids[1:]])
        found = np.minimum(np.searchsorted(keys, pair_keys(ids, places)), len(keys) - 1)
        is_phrase = keys[found] == pair_keys(ids, places)
        places, found = places[is_phrase], found[is_phrase]
        # In a run of overlapping pairs, joining from the left takes every other one.
        run_starts = np.maximum.accumulate(np.where(np.diff(places, prepend=-2) > 1, places, 0))
        taken = (places - run_starts) % 2 == 0
        ids[places[taken]] = phrase_ids[found[taken]]
        last_is_free = len(ids) - 2 not in places[taken][-1:]
        ids = np.delete(ids, places[taken] + 1)
        ids, held = np.split(ids, [len(ids) - last_is_free])  # it may begin the next block's phrase
        result.append(ids)
    result.append(held)
    return result
