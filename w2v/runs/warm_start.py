"""Starting from earlier vectors: --init and --freeze.

What becomes of the output side:

- With ns or softmax, earlier words keep their rows.
- With hs, every node stays. Each new word splits a leaf at about the depth that its count deserves.
- With hs+ns, both of those. Going to or from hs or ns alone keeps the half that they share.
- With adaptive, every row stays. New words fill the last cluster, and then new ones.
- After a vector file, --preset best or another loss, it starts afresh.

Weight decay skips the words that the new text lacks. With subwords, a frozen word's n-grams are
frozen too.
"""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.config.catalogue import ITEM_COUNTS, LOSSES, reach
from w2v.config.declarations import column_names, flag
from w2v.config.reading import DIALECT
from w2v.config.settings import LOG_COLUMNS, Config
from w2v.corpus.reader import CountedText
from w2v.corpus.sources import Source, is_table
from w2v.corpus.vocabulary import Vocabulary
from w2v.files import StrPath
from w2v.runtime.arrays import Weights
from w2v.runtime.errors import SettingsError, W2VError, warn
from w2v.runtime.progress import log
from w2v.tables.cells import Layout
from w2v.tables.word_lists import read_words
from w2v.tokens import VERBATIM, Tokenizer
from w2v.vectors.oov import hashing_of, linear_source, ngram_rows
from w2v.vectors.store import Vectors
from w2v.word2vec.inputs.positions import POSITIONS
from w2v.word2vec.models.loading import VectorsLike, checked, open_file
from w2v.word2vec.models.model import Model
from w2v.word2vec.models.parts import Parts, with_parts
from w2v.word2vec.models.words import WordModel
from w2v.word2vec.training.network import Network
from w2v.word2vec.training.trainer import Origin, State

# A small corpus's many epochs and strong decay would wear the vectors down.
_GENTLE = {"epochs": 5, "lr": 0.025, "weight_decay": 0}
_INHERITED = ("arch", "loss", "window", "shrink_windows", "direction")
_SAMPLED_WORDS = 200


def _open(init: VectorsLike) -> WordModel | Vectors:
    """--encoding is the corpus's alone. The vectors' words are UTF-8, as w2v writes them."""
    found = init if isinstance(init, Model | Vectors) else open_file(init, "model")[1]
    found = checked(found) if isinstance(found, Model) and found is not init else found
    return found if isinstance(found, WordModel | Vectors) else found.vectors


def _spelling_of(tokenizer: Tokenizer) -> dict[str, Any]:
    return {
        "tokenize": tokenizer.name,
        "lowercase": tokenizer.lowercase,
        "phrases": tokenizer.phrases,
        "rules": tokenizer.rules,
    }


def _settings_of(old: Config, given: Mapping[str, Any], corpus: Source) -> dict[str, Any]:
    """What a model passes on, less whatever belongs to a choice that the user has changed."""
    names = list(_INHERITED)
    if given.get("loss", old.loss) == old.loss:
        names += LOSSES[old.loss].settings
    if given.get("arch", old.arch) == old.arch:
        names.append("positions")
    if not old.center and not old.freeze:
        names.append("center")
    names_a_log = bool(given.keys() & {*LOG_COLUMNS})
    if not names_a_log and not given.get("items"):
        names.append("paragraphs")
    columns = [*column_names(old.text), *column_names(old.group_by), *column_names(old.item)]
    layout = old.for_other_text({k: v for k, v in given.items() if k in Layout._fields}).layout
    if "text" not in given and (names_a_log or is_table(corpus, columns, layout)):
        names += ["group_by", "item"]
        if given.get("window") != "all":  # which asks for baskets
            names += ["order_by", "date_format"]
        if not names_a_log:
            names.append("text")
        if old.group_by or old.text:
            names += [name for name in DIALECT if getattr(old, name) != getattr(Config, name)]
    settings = {name: getattr(old, name) for name in names}
    settings["items"] = old.items or (old.has_items and not settings.get("group_by"))
    if old.has_whole_baskets and Config(**{**settings, **given}).has_whole_baskets:
        settings["max_context"] = old.max_context
    return settings


class Earlier(Origin):
    """The model or vectors that a run starts from. Their words keep their vectors."""

    has_prior = False

    def __init__(self, init: VectorsLike, given: Mapping[str, Any], corpus: Source) -> None:
        """A corpus that is a table is read with the model's columns, unless others are given."""
        source = _open(init)
        old = source.config if isinstance(source, WordModel) else None
        if isinstance(source, WordModel) and "blend" in source.parts:  # no weights go with a blend
            source = source.vectors
        self._model = source if isinstance(source, WordModel) else None
        self._compose = source.compose if isinstance(source, Vectors) else None
        self.vectors = source.input_rows if isinstance(source, WordModel) else source.matrix
        self.words, self.known_words = source.words, len(source.words)
        tokenizer = source.config.tokenizer if isinstance(source, WordModel) else source.tokenizer
        inherited = _spelling_of(tokenizer) | (_settings_of(old, given, corpus) if old else {})
        self.config = self._config(old, inherited, given)
        self.frozen_words = len(self.words) if self.config.freeze else 0
        self._thawed: NDArray[np.int32] | None = None

    def freeze_only(self, listed: StrPath | Iterable[str]) -> None:
        """Let all the earlier words train but these."""
        known = Vectors(self.words, self.vectors, tokenizer=self.config.tokenizer)
        words = read_words(listed, known) if isinstance(listed, str | os.PathLike) else [*listed]
        rows = [known.index(word) for word in words]
        if unknown := [word for word, row in zip(words, rows, strict=True) if row is None]:
            warn(f"--init lacks {len(unknown):,} word(s) of --freeze-words, such as {unknown[0]!r}")
        if len(unknown) == len(words):
            raise W2VError("--freeze-words names no word of --init")
        frozen = [row for row in rows if row is not None]
        self._thawed = np.setdiff1d(np.arange(len(known)), frozen).astype(np.int32)

    def _config(
        self, old: Config | None, inherited: Mapping[str, Any], given: Mapping[str, Any]
    ) -> Config:
        """The user's settings, over those that define the earlier model."""
        fixed: dict[str, Any] = {"dim": self.vectors.shape[1], "subwords": None}
        hashing = (old.subwords, old.buckets) if old and old.subwords else hashing_of(self._compose)
        if hashing:
            fixed["subwords"], fixed["buckets"] = hashing
        gentle = {} if given.get("freeze") else _GENTLE
        config = Config.from_options({**gentle, **inherited, **fixed, **given})
        if old and old.has_items and old.has_baskets != config.has_baskets:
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
                    f"{flag(name)} {getattr(config, name)} conflicts with --init, which has "
                    f"{value or 'no subwords'}"
                )
        return config

    def extend(self, chosen: Vocabulary, text: CountedText, keeps_counts: bool) -> Vocabulary:
        """The earlier words, however rare they are now, and then the new ones.

        The counts are the text's; or if `keeps_counts`, those of `chosen` where it has one.
        """
        known = set(self.words)
        words = self.words + [word for word in chosen.words if word not in known]
        log.info(f"Starting from {len(known):,} words, and adding {len(words) - len(known):,}")
        counts = text.counts_of(words)
        if keeps_counts:
            given = dict(chosen.items())
            counts = np.array(list(map(given.get, words, counts.tolist())), np.int64)
        if not self.config.freeze and (absent := np.mean(counts[: len(known)] == 0)) > 0.5:
            warn(
                f"{absent:.0%} of the earlier words are not in this corpus, and the rest will "
                "drift away from them. Add the earlier text, or pass --freeze."
            )
        return Vocabulary(words, counts)

    def _keeps_output_side(self) -> bool:
        """Whether the earlier output rows, tree or clusters are of the kind that is asked for."""
        if not self._model:
            return False
        old, new = self._model.config, self.config
        layout = {"tree", "cutoffs", "div"}.intersection(LOSSES[new.loss].settings)
        # The same arrays mean other things to the full softmax and to negative sampling.
        theirs, ours = (LOSSES[config.loss].settings for config in (old, new))
        shares_a_loss = old.loss == new.loss or not set(theirs).isdisjoint(ours)
        return shares_a_loss and all(getattr(old, name) == getattr(new, name) for name in layout)

    def parts(self) -> Parts:
        ngrams = linear_source(self._compose) if self._compose else None
        parts = with_parts({}, buckets=ngrams.used if ngrams else None, thawed=self._thawed)
        if not (model := self._model):
            return parts
        arrays = LOSSES[self.config.loss].arrays if self._keeps_output_side() else ()
        kept = {k: v for k, v in model.parts.items() if k == "buckets" or f"tables/{k}" in arrays}
        counts = reach(ITEM_COUNTS).counts_to_carry(model) if self.config.keeps_counts else {}
        return {**parts, **kept, **counts}

    def has_vectors(self, words: int) -> NDArray[np.bool_]:
        has_one = self._model.is_trained if self._model else self.vectors.any(axis=1)
        return np.pad(has_one, (0, words - len(self.words)))

    def state(self, network: Network) -> State:
        model, weights = self._model, network.new_weights()
        self._set_input_side(network, weights)
        if not model:
            return State(weights)
        if POSITIONS in weights and POSITIONS in model.weights:
            new, old = (side[POSITIONS] for side in (weights, model.weights))
            reach = min(len(new), len(old)) // 2
            new[len(new) // 2 - reach :][: 2 * reach] = old[len(old) // 2 - reach :][: 2 * reach]
        if self._keeps_output_side():
            network.loss.inherit(weights, model.weights)
        else:
            log.info("The loss or its layout has changed, so the output side starts afresh")
        return State(weights, model.offset if self.config.freeze else None)

    def _set_input_side(self, network: Network, weights: Weights) -> None:
        model, count = self._model, len(self.words)
        buckets, ngrams = network.layout.get("buckets"), weights["input"][network.inputs.words :]
        if model and buckets is not None and "buckets" in model.parts:
            weights["input"][:count] = model.weights["input"][:count]
            ngrams[np.searchsorted(buckets, model.parts["buckets"])] = model.weights["input"][
                count:
            ]
            if model.config.rules != VERBATIM:  # another tool may hash some words otherwise
                return
        elif self._compose and buckets is not None:
            sample = self.words[:: 1 + count // _SAMPLED_WORDS]
            ngrams[:] = ngram_rows(self._compose, buckets, sample)
        network.embedding.set_vectors(weights, self.vectors)
