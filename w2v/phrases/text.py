"""Joining words that occur together far more often than chance into phrases: new_york.

With N tokens, and counts c(a), c(b) and c(ab), a pair's score is

    word2phrase:  (c(ab) - min_count) * N / (c(a) * c(b))
    npmi:         log(c(ab) * N / (c(a) * c(b))) / -log(c(ab) / N),   from -1 to 1

Pairs above the threshold are joined greedily from the left. Each further pass can join phrases.
"""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from w2v import files
from w2v.config.declarations import takes
from w2v.config.reading import READING
from w2v.config.settings import PHRASE_THRESHOLDS, Config, only
from w2v.corpus.joining import Joinable
from w2v.corpus.reader import CountedText
from w2v.corpus.sources import Source
from w2v.files import StrPath
from w2v.phrases.pairs import count_id_pairs
from w2v.phrases.stored import Phrase, PhraseList, read_stop_words
from w2v.runtime.errors import SettingsError, W2VError, warn
from w2v.runtime.progress import Progress, log
from w2v.tokens import replace_spaces

_MAX_PASSES = 1_000


class PhraseText:
    """A corpus, read once, in which phrases are joined."""

    @takes(only(*READING))
    def __init__(
        self,
        corpus: Source,
        *,
        temp_dir: StrPath | None = None,
        progress: Progress | None = None,
        **settings: Any,
    ) -> None:
        """Read the corpus."""
        self._given, self._temp_dir = settings, temp_dir
        self._joined: list[tuple[int, str, str]] = []  # each pair so far, with its pass
        self._read(corpus, Config.from_options(settings), progress)

    def _read(self, corpus: Source, config: Config, progress: Progress | None = None) -> None:
        self._config = config
        text = CountedText(corpus, config, self._temp_dir, progress)
        if not text.stats.tokens:
            raise W2VError("the corpus is empty: it has no tokens")
        vocabulary = text.every_word()
        self._corpus = Joinable(text.encode(vocabulary).ids, vocabulary.words)

    def learn(
        self,
        *,
        scoring: str = "word2phrase",
        threshold: float | Sequence[float] | None = None,
        min_count: int = 5,
        passes: int | None = None,
        stop_words: Iterable[str] | StrPath = (),
    ) -> list[Phrase]:
        """Find phrases and join them. `threshold` may give one value for each pass.

        `stop_words` are never joined: a list of words, or the path of a file of them.
        """
        if isinstance(stop_words, str | os.PathLike):
            stop_words = read_stop_words(stop_words)
        stops = {self._config.tokenizer.normalize(word) for word in stop_words}
        phrases: list[Phrase] = []
        for stage, cutoff in enumerate(pass_thresholds(scoring, threshold, passes), 1):
            counts, id_of = self._corpus.counts(), self._corpus.id_of
            words, eligible = list(id_of), np.append(counts >= min_count, False)  # for LINE_END
            eligible[[id_of[word] for word in stops & id_of.keys()]] = False
            keys, pair_counts = count_id_pairs(self._corpus.ids, eligible)
            is_frequent = pair_counts >= min_count
            keys, pair_counts = keys[is_frequent], pair_counts[is_frequent]
            lefts, rights, total = keys >> 32, keys & 0xFFFFFFFF, counts.sum()
            expected = counts[lefts] / total * counts[rights]
            if scoring == "npmi":
                scores = np.log(pair_counts / expected) / -np.log(pair_counts / total)
            else:
                scores = (pair_counts - min_count) / expected
            best = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > cutoff)]
            found = [Phrase(stage, words[lefts[i]], words[rights[i]], scores.item(i)) for i in best]
            self._join(replace(self._config, phrases=found))  # type: ignore[arg-type]
            phrases += found
        if not phrases:
            warn("no pair of words scores above the threshold; lower --threshold or --min-count")
        return PhraseList(phrases, self._config.tokenize, self._config.lowercase)

    def join(self, phrases: Iterable[Phrase] | StrPath) -> None:
        """Join phrases found earlier, perhaps in other text: a list, or the path of a saved one.

        If that text was cut into words or lower-cased, so is this one, unless it was told not to.
        """
        config = Config.from_options({**self._given, "phrases": phrases})
        spelt_alike = replace(config, phrases=None)
        if spelt_alike != self._config and not self._joined:
            self._read(self, spelt_alike)
        self._join(replace(self._config, phrases=config.phrases))

    def _join(self, config: Config) -> None:
        for stage, pairs in config.tokenizer.passes.items():
            number = 1 + (self._joined[-1][0] if self._joined else 0)
            self._joined += ((number, *pair) for pair in sorted(pairs))
            length = self._corpus.ids.length
            count = self._corpus.join(pairs)
            times = length - self._corpus.ids.length
            log.info(f"Pass {stage}: {count:,} phrases, joined {times:,} times")

    @property
    def spelling(self) -> dict[str, Any]:
        """The keywords with which `train` spells other text as this now stands."""
        spelling = {"tokenize": self._config.tokenize, "lowercase": self._config.lowercase}
        return spelling | ({"phrases": self._joined} if self._joined else {})

    def text(self) -> Iterator[str]:
        """The corpus as it now stands, in pieces of text."""
        spellings = np.array([*map(replace_spaces, self._corpus.id_of), "\n"], object)
        for start, ids in self._corpus.ids.overlapping_blocks():
            piece = " ".join(spellings[ids].tolist()).replace(" \n", "\n").replace("\n ", "\n")
            yield piece[len(spellings[ids[0]]) :] if start else piece

    def __iter__(self) -> Iterator[list[str]]:
        """Each line's tokens, so that this can be given to `train`."""
        return (line.split(" ") for lines in files.split_lines(self.text()) for line in lines)


def pass_thresholds(
    scoring: str, threshold: float | Sequence[float] | None, passes: int | None
) -> list[float]:
    if scoring not in PHRASE_THRESHOLDS:
        choices = ", ".join(PHRASE_THRESHOLDS)
        raise SettingsError(f"--scoring must be one of {choices}, not {scoring!r}")
    values = np.ravel(PHRASE_THRESHOLDS[scoring] if threshold is None else threshold).tolist()
    if not all(map(math.isfinite, values)) or (scoring == "npmi" and max(values) >= 1):
        raise SettingsError(
            "--threshold must be a number, and below 1 for npmi, which runs from -1 to 1"
        )
    if passes is not None and (not 1 <= passes <= _MAX_PASSES or len(values) not in (1, passes)):
        raise SettingsError(
            f"--passes must be from 1 to {_MAX_PASSES}, with one --threshold or one for each pass"
        )
    return values * (passes or 1) if len(values) == 1 else values
