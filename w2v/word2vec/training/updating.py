"""Online training: many small runs on one model, each at the cost of its own text."""

from dataclasses import replace
from typing import Any

import numpy as np

from w2v.config.settings import Config
from w2v.corpus.idfile import IdFile
from w2v.corpus.reader import Corpus, CorpusStats, CountedText
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import Vocabulary
from w2v.runtime.errors import SettingsError
from w2v.word2vec.models.loading import as_word_model
from w2v.word2vec.models.model import Model
from w2v.word2vec.training.chunks import Totals, check_loss, chunk_size, epoch_chunks, epoch_record
from w2v.word2vec.training.hogwild import Hogwild
from w2v.word2vec.training.network import WordNetwork


class Updater:
    """Trains a copy of a model, `model`, on a few sentences at a time and on one thread.

    The vocabulary stays as it is, and the model's counts go on deciding the subsampling and the
    noise. To add words, or for a large text, use `train(init=...)`.
    """

    def __init__(self, model: Model) -> None:
        model = as_word_model(model, "an Updater")
        config = replace(model.config, threads=1, epochs=1, weight_decay=0)
        if model.parts.keys() & {"composed", "blend", "companions"} or config.window == "all":
            raise SettingsError(
                "an Updater takes a model of text that has one row for each word. For subwords, "
                "--freeze, adaptive input, --preset best or items, use train(init=...)"
            )
        self._ids = {word: index for index, word in enumerate(model.words)}
        self._vocabulary = Vocabulary(model.words, model.counts)
        # A network is fitted to the lengths of lines. These are longer than any window.
        ids = IdFile()
        ids.append(np.zeros(2 * int(config.resolved().window) + 1, np.int32))
        long_line = Corpus(ids, self._vocabulary, CorpusStats())
        self._network = WordNetwork(config.resolved(), long_line, model.parts)
        self._config = config
        self.model = replace(model, weights=self._network.adopt(model.weights))

    def __reduce__(self) -> Any:
        return Updater, (self.model,)  # a pickle would lose the weights' padding

    def train(
        self,
        corpus: Source,
        *,
        epochs: int = 1,
        lr: float = 0.025,
        min_lr: float = 0,
        seed: int = 1,
    ) -> list[dict[str, float]]:
        """Update `model`'s weights in place, and return each epoch's figures.

        The learning rate falls from `lr` to `min_lr`. Words that the model lacks are skipped.
        """
        network, records = self._network, []
        config = replace(self._config, epochs=epochs, lr=lr, min_lr=min_lr, seed=seed)
        network.config, network.corpus = config.resolved(), self._encode(corpus, config)
        if network.corpus.longest_line < 2:
            return []
        size = chunk_size(network, 1, False)
        team = Hogwild(network, self.model.weights, size, {}, 1)
        for epoch in range(epochs):
            span = epoch / epochs, (epoch + 1) / epochs
            chunks = epoch_chunks(network, size, epoch, span)
            *_, totals = team.run(chunks, Totals(), lambda: False)
            check_loss(network, totals.cautious_loss, epoch)
            records.append(epoch_record(network, chunks, totals))
        self.model = replace(self.model)  # with none of the vectors that it had cached
        return records

    def _encode(self, corpus: Source, config: Config) -> Corpus:
        """By way of the text's own words, since `encode` takes time by its vocabulary."""
        text = CountedText(corpus, config)
        words = [word for word in text.every_word().words if word in self._ids]
        own = text.encode(Vocabulary(words, np.ones(len(words), np.int64)))
        ids = np.array([self._ids[word] for word in words], np.int32)
        starts = np.arange(len(words) + 1, dtype=np.int32)
        return Corpus(own.ids.translate(starts, ids, 1, True), self._vocabulary, own.stats)
