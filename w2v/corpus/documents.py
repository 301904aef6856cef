"""Corpora held in memory as documents, any choice of which can be trained on."""

import os
from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from w2v import files
from w2v.config import Config
from w2v.corpus.idfile import IdFile
from w2v.corpus.reader import Corpus, Tally
from w2v.corpus.text import token_runs
from w2v.corpus.vocabulary import Vocabulary
from w2v.files import StrPath
from w2v.kernels.interning import LINE_END

_DROPPED = -2


class Documents:
    """A document is a file of a folder, or else a line. All share one vocabulary."""

    def __init__(self, corpora: Sequence[StrPath], config: Config) -> None:
        id_of: defaultdict[str, int] = defaultdict(count().__next__)
        ids, ends, origins = array("i"), [0], list[int]()
        for origin, corpus in enumerate(corpora):
            by_file = os.path.isdir(corpus)
            for path in files.expand_folders([corpus]):
                for tokens, ends_line in token_runs(path, config):
                    ids.extend(map(id_of.__getitem__, tokens))
                    if ends_line and ids and ids[-1] != LINE_END:
                        ids.append(LINE_END)
                        ends += [] if by_file else [len(ids)]
                ends += [len(ids)] if len(ids) > ends[-1] else []
            origins += [origin] * (len(ends) - 1 - len(origins))

        raw = np.frombuffer(ids, np.int32)
        counts = np.bincount(raw[raw != LINE_END], minlength=len(id_of))
        self.words = Vocabulary.ranked(
            list(id_of), counts, config.min_count, config.max_vocab
        ).words
        new_ids = np.append(np.full(len(id_of), _DROPPED), LINE_END).astype(np.int32)
        new_ids[[id_of[word] for word in self.words]] = np.arange(len(self.words))
        self._ids, self._lengths = new_ids[raw], np.diff(ends)
        self.origins = np.array(origins, np.intp)  # which corpus each document is from

    def corpus(self, chosen: NDArray[np.bool_]) -> Corpus:
        """The chosen documents, with their own counts."""
        ids, file = self._ids[np.repeat(chosen, self._lengths) & (self._ids != _DROPPED)], IdFile()
        file.append(ids)
        counts = np.bincount(ids[ids != LINE_END], minlength=len(self.words))
        return Corpus(file, Vocabulary(self.words, counts), Tally())
