"""Starting from earlier vectors: --init and --freeze."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from w2v.config import OWN_SETTINGS, Config, flag
from w2v.corpus.reader import CountedText
from w2v.corpus.vocabulary import Vocabulary
from w2v.errors import SettingsError, W2VError, warn
from w2v.files import StrPath
from w2v.kernels.rows import Weights
from w2v.losses.base import Structure
from w2v.progress import log
from w2v.training.network import Network
from w2v.vectors.io.reading import checked, open_file
from w2v.vectors.model import Model
from w2v.vectors.store import Vectors

_GENTLE = {"epochs": 5, "lr": 0.025}  # a small corpus's many epochs would wear the vectors down
_INHERITED = ("arch", "loss", "window", "tokenize", "lowercase", "subwords")


def _open(path: StrPath, encoding: str | None) -> Model | Vectors:
    """--encoding is the corpus's. It is the vectors' too, unless they are UTF-8, as ours are."""
    found = open_file(path, encoding=encoding or "utf-8", unless_utf8=True)[1]
    return checked(found) if isinstance(found, Model) else found


class Start:
    """The model or vectors that a run starts from. Their words keep their rows."""

    def __init__(self, init: StrPath | Model | Vectors, encoding: str | None) -> None:
        self._source = init if isinstance(init, Model | Vectors) else _open(init, encoding)
        self._model = self._source if isinstance(self._source, Model) else None
        self._rows = (
            self._source.input_rows if isinstance(self._source, Model) else self._source.matrix
        )
        self.words = self._source.words

    def config(self, given: Mapping[str, Any]) -> Config:
        """The user's settings, over those that define the earlier model."""
        fixed: dict[str, Any] = {"dim": self._rows.shape[1], "subwords": None}
        inherited: dict[str, Any] = {}
        if self._model:
            old = self._model.config
            same_loss = given.get("loss", old.loss) == old.loss
            names = _INHERITED + OWN_SETTINGS.get(old.loss, ()) * same_loss
            inherited = {name: getattr(old, name) for name in names}
            fixed |= {"subwords": old.subwords, "buckets": old.buckets} if old.subwords else {}
        gentle = {} if given.get("freeze") else _GENTLE
        config = Config.from_options({**gentle, **inherited, **fixed, **given})
        if config.adaptive_input:
            raise SettingsError("--adaptive-input cannot hold the full-width rows of --init")
        for name, value in fixed.items():
            if getattr(config, name) != value:
                raise W2VError(
                    f"{flag(name)} {getattr(config, name)} conflicts with --init, which has {value}"
                )
        return config

    def extend(self, chosen: Vocabulary, text: CountedText, freeze: bool) -> Vocabulary:
        """The earlier words, however rare they are now, and then the new ones."""
        known = set(self.words)
        words = self.words + [word for word in chosen.words if word not in known]
        log.info(f"Starting from {len(known):,} words, and adding {len(words) - len(known):,}")
        counts = text.counts_of(words)
        if not freeze and (absent := np.mean(counts[: len(known)] == 0)) > 0.5:
            warn(
                f"{absent:.0%} of the earlier words are not in this corpus, and the rest will "
                "drift away from them. Add the earlier text, or pass --freeze."
            )
        return Vocabulary(words, counts)

    def structure(self, config: Config, vocabulary: Vocabulary) -> Structure | None:
        """The earlier tree or clusters, if they still fit."""
        if not self._model or len(vocabulary) != len(self.words):
            return None
        old = self._model.config
        is_same = (old.loss, old.cutoffs, old.div) == (config.loss, config.cutoffs, config.div)
        return self._model.tables if is_same else None

    def fill(self, network: Network, weights: Weights) -> Structure:
        """Copy in the earlier weights. Returns any tables that the new model must keep."""
        model, count = self._model, len(self.words)
        weights["input"][:count] = (
            model.weights["input"][:count] if network.config.subwords and model else self._rows
        )
        if not model:
            return {}
        if model.config.subwords:
            places = np.searchsorted(
                network.embedding.structure["buckets"], model.tables["buckets"]
            )
            weights["input"][len(network.vocabulary) + places] = model.weights["input"][count:]
        has_word_rows = "output" in weights and model.config.loss == network.config.loss
        if has_word_rows or self.structure(network.config, network.vocabulary) is not None:
            for name in network.loss.shapes():
                weights[name][: len(model.weights[name])] = model.weights[name]
        else:
            log.info("The vocabulary or the loss has changed, so the output side starts afresh")
        return {"offset": model.offset} if network.config.freeze else {}
