"""Reading a corpus once.

text -> raw tokens, counted and written as provisional ids        (once a token, compiled)
     -> NFC, lower case, word splitting                           (once a distinct token)
     -> phrases, if any                                           (once a token and a pass)
     -> the vocabulary -> the ids rewritten as the vocabulary's   (once a token, compiled)
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.config.catalogue import LOG_READER, reach
from w2v.config.settings import Config
from w2v.corpus import items, sources
from w2v.corpus.counting import DELIMITED, SPACED, TokenCounter
from w2v.corpus.idfile import IdFile, Ids
from w2v.corpus.interning import LINE_END, TOO_LONG
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import Vocabulary
from w2v.files import StrPath
from w2v.runtime.errors import W2VError, warn
from w2v.runtime.machine import usable_cores
from w2v.runtime.progress import Progress
from w2v.tables.cells import MAX_ITEM_BYTES
from w2v.tokens import MAX_TOKEN_BYTES, SEQUENCE_END, Tokenizer

# Past either limit the rarest tokens are forgotten, which bounds memory.
MAX_DISTINCT_TOKENS = 12_000_000
MAX_SPELLING_BYTES = 1 << 29
_LONG_PARAGRAPH = 1_000  # tokens

_RawTokens = tuple[Iterable[str], NDArray[np.int64]]  # blocks of their spellings; their counts


@dataclass
class CorpusStats:
    """Statistics of a corpus."""

    lines: int = 0
    tokens: int = 0
    distinct: int = 0
    too_long: int = 0
    pruned: int = 0  # tokens lost to MAX_DISTINCT_TOKENS


@dataclass(frozen=True, eq=False)
class Corpus:
    """A corpus ready to train on: only words of the vocabulary, and no empty lines."""

    ids: IdFile
    vocabulary: Vocabulary
    stats: CorpusStats

    @cached_property
    def _lines(self) -> tuple[int, int]:
        count, longest, last_end, place = 0, 0, -1, 0
        for ids in self.ids.blocks():
            ends = place + np.flatnonzero(ids == LINE_END)
            if len(ends):
                longest = max(longest, int(np.diff(ends, prepend=last_end).max()) - 1)
                count, last_end = count + len(ends), int(ends[-1])
            place += len(ids)
        return count, max(longest, place - last_end - 1)

    @property
    def lines(self) -> int:
        return self._lines[0]

    @property
    def longest_line(self) -> int:
        return self._lines[1]

    @property
    def tokens(self) -> int:
        return self.ids.length - self.lines

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(str(self.stats.tokens).encode())
        for ids in self.ids.blocks():
            digest.update(ids.data)
        return digest.hexdigest()


class CountedText:
    """A corpus that is read and counted, and waits for a vocabulary to be chosen."""

    def __init__(
        self,
        source: Source | sources.Blocks,
        config: Config,
        temp_dir: StrPath | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.stats = CorpusStats()
        self._threads = min(config.threads or usable_cores(), usable_cores())
        self._ids = IdFile(temp_dir)
        self._longest = MAX_ITEM_BYTES
        resolved, progress = sources.resolve(source), progress or Progress()
        if config.group_by and (tables := sources.tables_of(resolved)):
            spellings, counts = self._read_log(reach(LOG_READER)(tables, config, progress))
        else:
            spellings, counts = self._read_lines(resolved, config, progress)
        refined = (config.tokenizer.refine(block).encode() for block in spellings)
        self._count_final_tokens(refined, counts)
        if config.has_items and self.stats.too_long:
            raise W2VError(
                f"the corpus has {self.stats.too_long:,} item(s) longer than the limit of "
                f"{MAX_ITEM_BYTES:,} bytes"
            )
        if config.paragraphs and self.stats.lines == 1 and self.stats.tokens > _LONG_PARAGRAPH:
            warn("the text has no blank line, so it is one paragraph. Pass --no-paragraphs?")
        if config.phrases:
            self._join_phrases(config.tokenizer)

    def _read_log(self, log: Any) -> _RawTokens:
        for ids in log.sequences():
            self._append(ids)
        return ["".join(item + SEQUENCE_END for item in log.items)], log.counts()

    def _read_lines(self, resolved: object, config: Config, progress: Progress) -> _RawTokens:
        text = sources.text_blocks(resolved, config)
        raw = self._count_raw_tokens(resolved, text, config, progress)
        spellings, mark = map(bytes.decode, raw.spelling_blocks()), items.ITEM_SPACE.encode()
        if isinstance(resolved, sources.Blocks) and resolved.verbatim:
            self._longest = sources.MAX_RAW_TOKEN_BYTES
        elif text is not None and any(mark in block for block in raw.spelling_blocks()):
            spellings = map(items.restore, spellings)
        elif text is not None and not config.has_items:
            self._longest = MAX_TOKEN_BYTES
        return spellings, raw.counts()

    def _append(self, ids: Ids) -> None:
        self._ids.append(ids)
        self.stats.lines += int(np.count_nonzero(ids == LINE_END))
        self.stats.too_long += int(np.count_nonzero(ids == TOO_LONG))

    def _count_raw_tokens(
        self, resolved: Any, text: Iterable[str] | None, config: Config, progress: Progress
    ) -> TokenCounter:
        """Those of the text, or if there is none, of token lists."""
        pieces = sources.sequence_blocks(resolved) if text is None else text
        raw = TokenCounter(self._threads, sources.MAX_RAW_TOKEN_BYTES)
        progress.start("reading", sources.plain_size(resolved, config), "B")
        blocks = _reported(sources.as_utf8(pieces), progress)
        for batch in raw.encode(blocks, DELIMITED if text is None else SPACED):
            for ids in batch:
                self._append(ids)
            if raw.size > MAX_DISTINCT_TOKENS or raw.spelling_bytes > MAX_SPELLING_BYTES:
                self._prune(raw)
        progress.finish()
        if self.stats.pruned:
            warn(
                f"too many distinct tokens to hold (over {MAX_DISTINCT_TOKENS:,}): the rarest were "
                f"pruned while reading, which dropped {self.stats.pruned:,} tokens"
            )
        return raw

    def _prune(self, raw: TokenCounter) -> None:
        counts = raw.counts()
        chosen = counts > np.median(counts)
        self.stats.pruned += int(counts[~chosen].sum())
        raw.keep_only(chosen)
        self._ids = self._ids.translate(
            _starts(chosen), np.arange(raw.size, dtype=np.int32), self._threads, squeeze=False
        )

    def _count_final_tokens(self, refined: Iterable[bytes], raw_counts: NDArray[np.int64]) -> None:
        """`refined` has a line of final tokens for each raw token; `_expansions` has the ids."""
        self._tokens = TokenCounter(self._threads, self._longest)
        batches = self._tokens.encode(refined, DELIMITED)
        ids = np.concatenate([np.empty(0, np.int32), *chain.from_iterable(batches)])
        self._expansions = ids
        is_end, is_token = ids == LINE_END, ids >= 0
        weights = raw_counts[np.cumsum(is_end, dtype=np.int32) - is_end]  # its raw token's count
        self._counts = np.zeros(self._tokens.size, np.int64)
        np.add.at(self._counts, ids[is_token], weights[is_token])
        self.stats.too_long += int(weights[ids == TOO_LONG].sum())
        self.stats.tokens = int(self._counts.sum()) + self.stats.pruned
        self.stats.distinct = int(np.count_nonzero(self._counts))

    def _join_phrases(self, tokenizer: Tokenizer) -> None:
        """Join the phrases, and then count again with the joined words as the raw tokens."""
        from w2v.corpus.joining import Joinable

        words = self.every_word()
        corpus = Joinable(self.encode(words, squeeze=False).ids, words.words)
        for pairs in tokenizer.passes.values():
            corpus.join(pairs)
        self._ids = corpus.ids
        spellings = (word + SEQUENCE_END for word in corpus.id_of)
        self._count_final_tokens(sources.as_utf8(spellings), corpus.counts())

    def vocabulary(self, min_count: int, limit: int | None = None) -> Vocabulary:
        if limit and limit < len(self._counts):
            min_count = max(min_count, int(np.partition(self._counts, -limit)[-limit]))
        chosen = self._counts >= max(min_count, 1)
        return Vocabulary.ranked(self._tokens.spell(chosen), self._counts[chosen], 0, limit)

    def every_word(self) -> Vocabulary:
        """All the tokens, in no useful order."""
        return Vocabulary(self._tokens.spell(np.ones(len(self._counts), np.bool_)), self._counts)

    def counts_of(self, words: Sequence[str]) -> NDArray[np.int64]:
        return np.append(self._counts, 0)[np.maximum(self._tokens.ids_of(words), -1)]

    def encode(self, vocabulary: Vocabulary, squeeze: bool = True) -> Corpus:
        """The corpus in this vocabulary's ids, without other words. Call it only once.

        Without `squeeze` empty lines stay, so that line numbers are preserved.
        """
        token_ids = self._tokens.ids_of(vocabulary.words)
        word_of_token = np.full(self._tokens.size + 1, -1, np.int32)
        word_of_token[token_ids[token_ids >= 0]] = np.flatnonzero(token_ids >= 0)
        words = word_of_token[np.maximum(self._expansions, -1)]
        raw_token_starts = np.append(0, 1 + np.flatnonzero(self._expansions == LINE_END))
        starts = _starts(words >= 0)[raw_token_starts]
        ids = self._ids.translate(starts, words[words >= 0], self._threads, squeeze)
        del self._ids
        return Corpus(ids, vocabulary, self.stats)


def _starts(present: NDArray[np.bool_]) -> Ids:
    return np.concatenate([np.zeros(1, np.int32), np.cumsum(present, dtype=np.int32)])


def _reported(blocks: Iterable[bytes], progress: Progress) -> Iterator[bytes]:
    done = 0
    for block in blocks:
        done += len(block)
        progress.update(done)
        yield block
