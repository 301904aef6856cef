"""Corpora held in memory as documents, any choice of which can be trained on."""

import os
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from w2v import files
from w2v.config import Config
from w2v.corpus import sources
from w2v.corpus.idfile import IdFile
from w2v.corpus.interning import LINE_END
from w2v.corpus.reader import Corpus, CountedText, Tally
from w2v.corpus.vocabulary import Vocabulary
from w2v.files import StrPath

_DROPPED = -2


class Documents:
    """A document is a file of a folder, or else a line. All share one vocabulary."""

    def __init__(self, corpora: Sequence[StrPath], config: Config) -> None:
        lines_in, origins = list[int](), list[int]()  # of each document, empty ones included

        def blocks() -> Iterator[str]:
            for origin, corpus in enumerate(corpora):
                for path in files.expand_folders([corpus]):
                    lines = 0
                    for block in sources.text_blocks(sources.Paths([path]), config) or ():
                        lines += block.count("\n")
                        yield block
                    lines_in.extend(
                        [lines] if os.path.isdir(corpus) and not config.text else [1] * lines
                    )
                origins.extend([origin] * (len(lines_in) - len(origins)))

        text = CountedText(sources.Blocks(blocks()), config)
        self.words = text.vocabulary(config.min_count, config.max_vocab).words
        kept = set(self.words)
        every = self.words + [word for word in text.every_word().words if word not in kept]
        file = text.encode(Vocabulary(every, np.zeros(len(every), np.int64)), squeeze=False).ids
        ids = file.read(0, file.length)

        is_end = ids == LINE_END
        ends_empty_line = is_end & np.append(True, is_end[:-1])
        line_lengths = np.diff(np.flatnonzero(is_end), prepend=-1) * ~ends_empty_line[is_end]
        lengths = np.diff(np.append(0, np.cumsum(line_lengths))[np.cumsum([0, *lines_in])])
        self._ids = np.where(ids < len(self.words), ids, np.int32(_DROPPED))[~ends_empty_line]
        self._lengths = lengths[lengths > 0]
        self.origins = np.array(origins, np.intp)[lengths > 0]  # which corpus each document is from

    def corpus(self, chosen: NDArray[np.bool_]) -> Corpus:
        """The chosen documents, with their own counts."""
        ids, file = self._ids[np.repeat(chosen, self._lengths) & (self._ids != _DROPPED)], IdFile()
        file.append(ids)
        counts = np.bincount(ids[ids != LINE_END], minlength=len(self.words))
        return Corpus(file, Vocabulary(self.words, counts), Tally())
