"""Numbering and counting the distinct tokens of blocks of text, on threads."""

import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.corpus import interning
from w2v.corpus.idfile import Ids
from w2v.corpus.interning import Bytes, Int64s, Table
from w2v.tokens import ASCII_SPACES, SEQUENCE_END, TOKEN_END

_OWN_COUNTS = 1 << 16  # each thread counts the lowest ids privately, to avoid contention
_SPELLINGS_PER_BLOCK = 1 << 16


def roles_of(token_ends: str, line_end: str) -> Bytes:
    roles = np.full(256, interning.IN_TOKEN, np.uint8)
    roles[list(token_ends.encode())] = interning.ENDS_TOKEN
    roles[ord(line_end)] = interning.ENDS_LINE
    return roles


SPACED = roles_of(ASCII_SPACES, "\n")  # running text
DELIMITED = roles_of(TOKEN_END, SEQUENCE_END)  # tokens that may hold spaces


def _grown(array: NDArray[Any], needed: int) -> NDArray[Any]:
    if len(array) >= needed:
        return array
    larger = np.zeros(2 * needed, array.dtype)  # pages cost nothing until they are written
    larger[: len(array)] = array
    return larger


def padded(text: bytes) -> Bytes:
    return np.frombuffer(text + b"x" * interning.PADDING, np.uint8)


class TokenCounter:
    """Gives ids to tokens in the order that they first appear."""

    def __init__(self, threads: int, longest: int) -> None:
        self.threads, self.longest = threads, longest
        self._empty()

    def _empty(self) -> None:
        self.size = 0
        self._own_counts = np.zeros((self.threads, _OWN_COUNTS), np.int64)
        slots, starts, counts = np.zeros((3, 2), np.int64)
        self.table = Table(slots, np.zeros(1, np.uint8), starts, counts)

    @property
    def spelling_bytes(self) -> int:
        return int(self.table.starts[self.size])

    def encode(self, blocks: Iterable[bytes], roles: Bytes) -> Iterator[list[Ids]]:
        """The ids of the blocks, each of which ends with a separator, a few blocks at a time."""

        def look_up(text: Bytes, own_counts: NDArray[np.int64]) -> tuple[Bytes, Ids, Int64s]:
            return text, *self._look_up(text, roles, own_counts)

        texts = map(padded, blocks)
        batch = list(islice(texts, 1))  # one block teaches the table the common words
        with ThreadPoolExecutor(self.threads) as pool:
            while batch:
                looking = pool.map(look_up, batch, self._own_counts)
                batch = list(islice(texts, self.threads))  # read on while the threads work
                found = list(looking)
                for text, ids, misses in found:
                    self._make_room(len(misses), len(text))
                    self.size = interning.insert(self.table, self.size, text, roles, ids, misses)
                yield [ids for _, ids, _ in found]

    def _look_up(self, text: Bytes, roles: Bytes, counts: NDArray[np.int64]) -> tuple[Ids, Int64s]:
        ids, misses = np.empty(len(text), np.int32), np.empty(len(text) // 2, np.int64)
        ends = np.empty(interning.STRETCH, np.int64)
        count, missed = interning.look_up(
            self.table, text, roles, self.longest, ids, misses, counts, ends
        )
        return ids[:count], misses[:missed]

    def _make_room(self, tokens: int, text_bytes: int) -> None:
        table, needed = self.table, self.size + tokens + 1
        slots = table.slots
        if len(slots) < 2 * needed:
            slots = np.zeros(2 << needed.bit_length(), np.int64)
            interning.rehash(table.slots, slots)
        spellings = _grown(table.spellings, self.spelling_bytes + text_bytes)
        self.table = Table(
            slots, spellings, _grown(table.starts, needed), _grown(table.counts, needed)
        )

    def counts(self) -> NDArray[np.int64]:
        counts = self.table.counts[: self.size].copy()
        counts[:_OWN_COUNTS] += self._own_counts.sum(axis=0)[: self.size]
        return counts

    def spelling_blocks(self, chosen: NDArray[np.bool_] | None = None) -> Iterator[bytes]:
        """Every token, or those `chosen` by id, in order and each followed by SEQUENCE_END."""
        table, size = self.table, self.size

        def block(first: int) -> bytes:
            last = min(size, first + _SPELLINGS_PER_BLOCK)
            starts = table.starts[first : last + 1]
            text = table.spellings[starts[0] : starts[-1]]
            if chosen is not None:
                text = text[np.repeat(chosen[first:last], np.diff(starts))]
            return text.tobytes()

        return map(block, range(0, size, _SPELLINGS_PER_BLOCK))

    def spell(self, chosen: NDArray[np.bool_]) -> list[str]:
        return b"".join(self.spelling_blocks(chosen)).decode().split(SEQUENCE_END)[:-1]

    def ids_of(self, words: Sequence[str]) -> Ids:
        """Each word's id; negative for one that was never seen."""
        text = TOKEN_END.join([*words, ""])
        if text.count(TOKEN_END) > len(words) or SEQUENCE_END in text or not all(words):
            separator = re.compile(f"[{TOKEN_END}{SEQUENCE_END}]")  # which no token can contain
            safe = (word if word and not separator.search(word) else "\0" for word in words)
            text = TOKEN_END.join([*safe, ""])
        return self._look_up(padded(text.encode()), DELIMITED, np.zeros(self.size, np.int64))[0]

    def keep_only(self, chosen: NDArray[np.bool_]) -> None:
        """Forget all other tokens. Those left keep their counts and order, and are renumbered."""
        counts, blocks = self.counts()[chosen], self.spelling_blocks(chosen)
        self._empty()
        for _ in self.encode(blocks, DELIMITED):
            pass
        self.table.counts[: self.size] = counts
