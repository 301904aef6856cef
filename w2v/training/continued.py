"""Starting from earlier vectors: --init and --freeze."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.catalogue import LOSSES
from w2v.config import LOG_COLUMNS, Config
from w2v.corpus.reader import CountedText
from w2v.corpus.vocabulary import Vocabulary
from w2v.errors import SettingsError, W2VError, warn
from w2v.inputs.positions import POSITIONS
from w2v.inputs.task import Tables
from w2v.progress import log
from w2v.settings import flag
from w2v.training.item_tables import keeps_counts, to_carry
from w2v.training.network import Network
from w2v.training.state import Origin, State
from w2v.vectors.io.reading import VectorsLike, checked, open_file
from w2v.vectors.model import BLEND, Model
from w2v.vectors.store import Vectors

# A small corpus's many epochs and strong decay would wear the vectors down.
_GENTLE = {"epochs": 5, "lr": 0.025, "weight_decay": 0}
_SPELLING = ("tokenize", "lowercase", "phrases")
_INHERITED = ("arch", "loss", "window", "direction", "subwords", *_SPELLING)


def _open(init: VectorsLike, encoding: str | None) -> Model | Vectors:
    """--encoding is the corpus's. It is the vectors' too, unless they are UTF-8, as ours are."""
    if isinstance(init, Model | Vectors):
        return init
    found = open_file(init, encoding=encoding or "utf-8", unless_utf8=True)[1]
    return checked(found) if isinstance(found, Model) else found


class Earlier(Origin):
    """The model or vectors that a run starts from. Their words keep their rows."""

    def __init__(self, init: VectorsLike, given: Mapping[str, Any], is_table: bool) -> None:
        """A corpus that `is_table` is read with a log model's columns, unless others are given."""
        source = _open(init, given.get("encoding"))
        if isinstance(source, Model) and BLEND in source.tables:  # no weights go with a blend
            given = {**{name: getattr(source.config, name) for name in _SPELLING}, **given}
            source = source.vectors
        if isinstance(source, Model) and is_table and not given.keys() & {*LOG_COLUMNS, "text"}:
            given = {**{name: getattr(source.config, name) for name in LOG_COLUMNS}, **given}
        self._model = source if isinstance(source, Model) else None
        self._rows = source.input_rows if isinstance(source, Model) else source.matrix
        self.words, self._adds_words = source.words, False
        self.config = self._config(given)
        self.frozen_words = len(self.words) * self.config.freeze

    def _config(self, given: Mapping[str, Any]) -> Config:
        """The user's settings, over those that define the earlier model."""
        fixed: dict[str, Any] = {"dim": self._rows.shape[1], "subwords": None}
        inherited: dict[str, Any] = {}
        if self._model:
            old = self._model.config
            same_loss = given.get("loss", old.loss) == old.loss
            names = _INHERITED + LOSSES[old.loss].settings * same_loss
            names += ("positions",) * (given.get("arch", old.arch) == old.arch)
            inherited = {name: getattr(old, name) for name in names} | {"items": old.items}
            fixed |= {"subwords": old.subwords, "buckets": old.buckets} if old.subwords else {}
        gentle = {} if given.get("freeze") else _GENTLE
        config = Config.from_options({**gentle, **inherited, **fixed, **given})
        if self._model and old.has_items and old.has_baskets != config.has_baskets:
            kinds = ("sequences in order", "baskets with no order")
            warn(
                f"--init was trained on {kinds[old.has_baskets]}, and this run is on "
                f"{kinds[config.has_baskets]}. Check --order-by and --window (now {config.window})."
            )
        if config.adaptive_input:
            raise SettingsError("--adaptive-input cannot hold the full-width rows of --init")
        for name, value in fixed.items():
            if getattr(config, name) != value:
                raise W2VError(
                    f"{flag(name)} {getattr(config, name)} conflicts with --init, which has {value}"
                )
        return config

    def extend(self, chosen: Vocabulary, text: CountedText, keeps_counts: bool) -> Vocabulary:
        """The earlier words, however rare they are now, and then the new ones.

        The counts are the text's; or if `keeps_counts`, those of `chosen` where it has one.
        """
        known = set(self.words)
        words = self.words + [word for word in chosen.words if word not in known]
        log.info(f"Starting from {len(known):,} words, and adding {len(words) - len(known):,}")
        self._adds_words, counts = len(words) > len(self.words), text.counts_of(words)
        if keeps_counts:
            given = dict(chosen.items())
            counts = np.array(list(map(given.get, words, counts.tolist())), np.int64)
        if not self.config.freeze and (absent := np.mean(counts[: len(known)] == 0)) > 0.5:
            warn(
                f"{absent:.0%} of the earlier words are not in this corpus, and the rest will "
                "drift away from them. Add the earlier text, or pass --freeze."
            )
        return Vocabulary(words, counts)

    def _keeps_layout(self) -> bool:
        """Whether the earlier tree or clusters still fit."""
        if not self._model or self._adds_words:
            return False
        old, new = self._model.config, self.config
        return all(getattr(old, k) == getattr(new, k) for k in ("loss", "tree", "cutoffs", "div"))

    def tables(self) -> Tables:
        return self._model.tables if self._model and self._keeps_layout() else {}

    def carried(self) -> Tables:
        return to_carry(self._model) if self._model and keeps_counts(self.config) else {}

    def has_vectors(self, words: int) -> NDArray[np.bool_]:
        has_one = self._model.is_trained if self._model else self._rows.any(axis=1)
        return np.pad(has_one, (0, words - len(self.words)))

    def state(self, network: Network) -> State:
        model, count, weights = self._model, len(self.words), network.new_weights()
        weights["input"][:count] = self._rows
        if not model:
            return State(weights)
        if model.config.subwords:
            places = np.searchsorted(network.embedding.tables()["buckets"], model.tables["buckets"])
            weights["input"][:count] = model.weights["input"][:count]
            weights["input"][len(network.vocabulary) + places] = model.weights["input"][count:]
        if POSITIONS in weights and POSITIONS in model.weights:
            new, old = (side[POSITIONS] for side in (weights, model.weights))
            reach = min(len(new), len(old)) // 2
            new[len(new) // 2 - reach :][: 2 * reach] = old[len(old) // 2 - reach :][: 2 * reach]
        has_word_rows = "output" in weights and model.config.loss == self.config.loss
        if has_word_rows or self._keeps_layout():
            for name in network.loss.shapes():
                weights[name][: len(model.weights[name])] = model.weights[name]
        else:
            log.info("The vocabulary or the loss has changed, so the output side starts afresh")
        return State(weights, model.offset if self.config.freeze else None)
