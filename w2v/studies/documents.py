"""Corpora held in memory as documents, for the bootstrap and the permutation test to resample."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.config.declarations import column_names
from w2v.config.settings import Config
from w2v.corpus import sources
from w2v.corpus.idfile import IdFile, Ids
from w2v.corpus.interning import LINE_END
from w2v.corpus.raw_text import describe_raw_text
from w2v.corpus.reader import Corpus, CorpusStats, CountedText
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import Vocabulary
from w2v.runtime.errors import SettingsError
from w2v.runtime.progress import Progress
from w2v.tables.columns import read_texts
from w2v.tokens import SEQUENCE_END, TOKEN_END, replace_spaces, tidy

RULE = "A document is one of several files, a row of a table, or else a line or a paragraph."


@dataclass(frozen=True, eq=False)
class Documents:
    """The documents of several corpora, as ids in one vocabulary."""

    words: list[str]
    ids: Ids
    lengths: NDArray[np.intp]  # of each document, in ids
    origins: NDArray[np.intp]  # which corpus each is from
    names: list[str]  # of the corpora

    def counts(self, chosen: NDArray[np.bool_]) -> NDArray[np.int64]:
        ids = self.ids[np.repeat(chosen, self.lengths)]
        return np.bincount(ids[ids != LINE_END], minlength=len(self.words))

    def corpus(self, times: NDArray[Any]) -> Corpus:
        """A corpus in which document i occurs times[i] times."""
        file, counts = IdFile(), np.zeros(len(self.words), np.int64)
        for chosen in (times > copy for copy in range(int(times.max()))):
            file.append(self.ids[np.repeat(chosen, self.lengths)])
            counts += self.counts(chosen)
        return Corpus(file, Vocabulary(self.words, counts), CorpusStats())

    def document_frequency(self, word: int) -> int:
        """How many documents have the word."""
        places = np.flatnonzero(self.ids == word)
        return len(np.unique(np.searchsorted(np.cumsum(self.lengths), places, "right")))

    def each_corpus(self, config: Config) -> Iterator["Documents"]:
        """Each with the vocabulary that it would have alone, in a time set by its own size."""
        starts = np.cumsum(self.lengths) - self.lengths
        ends_of_corpora = np.cumsum(np.bincount(self.origins, minlength=len(self.names)))
        for chosen in np.split(np.argsort(self.origins, kind="stable"), ends_of_corpora[:-1]):
            lengths = self.lengths[chosen]
            shifts = starts[chosen] - (np.cumsum(lengths) - lengths)
            ids = self.ids[np.arange(lengths.sum()) + np.repeat(shifts, lengths)]
            is_word = ids != LINE_END
            used, places, counts = np.unique(ids[is_word], return_inverse=True, return_counts=True)
            seen = [self.words[word] for word in used.tolist()]
            words = Vocabulary.ranked(seen, counts, config.min_count, config.max_vocab).words
            id_of = {word: place for place, word in enumerate(words)}
            ids[is_word] = np.array([id_of.get(word, len(words)) for word in seen])[places]
            yield _known_only(Documents(words, ids, lengths, self.origins[chosen], self.names))


def _known_only(documents: Documents) -> Documents:
    """Drop the out-of-vocabulary tokens, whose ids lie beyond the words."""
    is_known = documents.ids < len(documents.words)
    starts = np.cumsum(documents.lengths) - documents.lengths
    lengths = np.add.reduceat(is_known, starts, dtype=np.intp)
    return replace(documents, ids=documents.ids[is_known], lengths=lengths)


def read_documents(
    corpora: Iterable[tuple[str, Source]], config: Config, by: str | None, progress: Progress
) -> Documents:
    """With `by`, each value of that column is a corpus, in the order in which they first appear."""
    outline = _Outline(config, by)
    text = CountedText(sources.Blocks(outline.blocks(corpora)), config, progress=progress)
    words = text.vocabulary(config.min_count, config.max_vocab).words
    describe_raw_text(words, config)
    kept = set(words)
    every = words + [word for word in text.every_word().words if word not in kept]
    file = text.encode(Vocabulary(every, np.zeros(len(every), np.int64)), squeeze=False).ids
    ids = file.read(0, file.length)

    is_end = ids == LINE_END
    ends_empty_line = is_end & np.append(True, is_end[:-1])
    line_lengths = np.diff(np.flatnonzero(is_end), prepend=-1)
    line_lengths[ends_empty_line[is_end]] = 0
    line_starts = np.append(0, np.cumsum(line_lengths))
    lengths = np.diff(line_starts[np.cumsum([0, *outline.lines])])
    origins = np.array(outline.origins, np.intp)[lengths > 0]
    whole = Documents(words, ids[~ends_empty_line], lengths[lengths > 0], origins, outline.names)
    return _known_only(whole)


class _Outline:
    """Records each document's number of lines and its corpus, while passing its text on."""

    def __init__(self, config: Config, by: str | None) -> None:
        if by is not None and not config.text:
            raise SettingsError("--by needs --text: the table's column of text")
        self._config, self._by = config, by
        self._origin_of: dict[str, int] = {}  # by value of the `by` column
        self.lines: list[int] = []
        self.origins: list[int] = []
        self.names: list[str] = []

    def blocks(self, corpora: Iterable[tuple[str, Source]]) -> Iterator[str]:
        for name, corpus in corpora:
            if self._by is None:
                yield from self._whole(corpus)
                self.origins += [len(self.names)] * (len(self.lines) - len(self.origins))
                self.names.append(name)
            else:
                yield from self._split(corpus, str(self._by))

    def _whole(self, corpus: Source) -> Iterator[str]:
        resolved, config = sources.resolve(corpus), self._config
        if config.paragraphs and (batches := sources.cell_batches(resolved, config)) is not None:
            yield from map(self._rows, batches)
            return
        has_files = len(sources.paths_of(resolved)) > 1 and not config.text
        for part in [sources.Paths([path]) for path in resolved] if has_files else [resolved]:
            lines, blocks = 0, sources.text_blocks(part, config)
            for block in map(_as_line, sources.sequence_blocks(part)) if blocks is None else blocks:
                lines += block.count("\n")
                yield block
            self.lines += [lines] if has_files else [1] * lines

    def _split(self, corpus: Source, by: str) -> Iterator[str]:
        if not (tables := sources.tables_of(sources.resolve(corpus))):
            raise SettingsError("--by needs a table: a file or a DataFrame")
        text = column_names(self._config.text)
        for table in tables:
            for _, (values, texts) in read_texts(table, text, self._config.layout, [by]):
                known = self._origin_of
                self.origins += (known.setdefault(tidy(value), len(known)) for value in values)
                yield self._rows(texts)
        self.names = list(self._origin_of)

    def _rows(self, texts: list[str]) -> str:
        """Each is one document, however many paragraphs it has."""
        if not self._config.paragraphs:
            self.lines += [1] * len(texts)
            return sources.as_lines(texts)
        documents = list(map(sources.as_paragraphs, texts))
        self.lines += (document.count("\n") for document in documents)
        return "".join(documents)


def _as_line(sequence: str) -> str:
    tokens = filter(None, sequence.removesuffix(SEQUENCE_END).split(TOKEN_END))
    return sources.as_lines([" ".join(map(replace_spaces, tokens))])
