"""From labelled documents to all that a classifier's trainer needs."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from w2v.classify.bags import LabelledText
from w2v.classify.choices import Features, choose_features, choose_loss, choose_settings
from w2v.classify.holding_out import ENOUGH, SPARE, spare_documents
from w2v.classify.label_checks import check_labels
from w2v.classify.labelled import Labelled, LabelledSource, read_labelled, reading_of
from w2v.classify.mean_features import at_usual_length, choose_mean_features, for_dense_file
from w2v.classify.model import Classifier
from w2v.classify.parts import Calibration, Labelling
from w2v.classify.settings import ClassifierConfig
from w2v.classify.shipping.budget import Budget, Target
from w2v.classify.shipping.for_fasttext import in_fasttext_form
from w2v.classify.spelling import NO_SPELLINGS, Spellings
from w2v.classify.task import LabelTask
from w2v.classify.trees import tree_from_documents
from w2v.config.catalogue import LABEL_LOSSES
from w2v.config.request import Request
from w2v.corpus import sources
from w2v.corpus.vocabulary import Vocabulary
from w2v.runs.checkpoints import Checkpoint
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import NothingToLearnError, SettingsError, W2VError, warn
from w2v.runtime.progress import Progress, log
from w2v.vectors.search import mean_row, unit_rows
from w2v.vectors.store import Vectors
from w2v.word2vec.models.layouts import fasttext_tree
from w2v.word2vec.models.loading import as_vectors, open_file
from w2v.word2vec.models.parts import Parts, part_in, with_parts
from w2v.word2vec.training.trainer import Origin


@dataclass(eq=False)
class Start:
    """Documents that are read, and how they are to be trained on, whatever their features."""

    config: ClassifierConfig
    target: Target
    request: Request
    text: LabelledText
    labels: list[str]
    width: int
    vector_of: Callable[[list[str]], Matrix] | None = None  # the rows that these words start with

    def task(self, features: Features) -> LabelTask:
        """A fresh run on these features."""
        calibration = np.array(Calibration()) if self.request.valid is None else None
        labelling = Labelling(self.text.labels.counts, features.idf, calibration=calibration)
        own: list[Any] = [labelling] if self.config.takes_mean else [labelling, features.spellings]
        parts = with_parts({}, *own, buckets=features.buckets, uses=features.uses)
        vectors = self.vector_of(features.words.words) if self.vector_of else None
        return with_tree(replace(self.encoded(features, Origin(), parts), vectors=vectors))

    def encoded(self, features: Features, origin: Origin, parts: Parts) -> LabelTask:
        """With the documents as bags, and any that will calibrate set apart."""
        encoding = features.mapping(self.config), features.spellings, features.words, self.labels
        if not (bags := self.text.encode(*encoding)).lines:
            raise NothingToLearnError(
                "no labelled document has any text, or any word that occurs --min-count times"
            )
        task = LabelTask(
            self.config,
            bags,
            origin,
            parts,
            self.labels,
            len(self.text.taught),
            self.width,
            self.target,
        )
        self._empty = len(self.text.taught) - bags.lines
        if "calibration" in parts and bags.lines - len(self.labels) > SPARE * ENOUGH:
            log.info(f"Holding out {ENOUGH:,} documents, to calibrate the probabilities")
            trained, spare = spare_documents(bags)
            task = replace(task, corpus=trained, valid=spare)
        if self.request.valid is None:
            return task
        scored, valid_text = self._valid
        if not (held_out := valid_text.encode(*encoding)).lines:
            raise W2VError("no document of --valid has both a label and a word of the corpus")
        return replace(task, valid=held_out, scored=scored)

    @cached_property
    def _valid(self) -> tuple[list[Labelled], LabelledText]:
        valid, config = sources.resolve(self.request.valid), self.config
        scored = list(read_labelled(valid, reading_of(valid, config, {}), set(self.labels)))
        text = LabelledText(scored, config, self.request.temp_dir)
        if config.learns_none:
            text.teach_none()
        return scored, text

    def describe(self, features: Features) -> None:
        """What was read, once it is encoded."""
        text, ngrams = self.text, np.count_nonzero(features.idf[len(features.words) : -1])
        log.info(
            f"Read {text.labelled:,} documents, {text.text.stats.tokens:,} tokens, "
            f"{len(text.labels):,} labels. Features: {len(features.words):,} words and "
            f"{ngrams:,} n-grams."
        )
        if with_none := len(text.taught) - text.labelled:
            log.info(f"{with_none:,} more have no label, and teach that none applies")
        if unlabelled := text.documents - len(text.taught):
            warn(f"skipped {unlabelled:,} document(s) with no label")
        if self._empty:
            warn(f"skipped {self._empty:,} labelled document(s) with no text that it keeps")


def fresh(
    corpus: LabelledSource,
    given: Mapping[str, Any],
    request: Request,
    target: Target,
    progress: Progress,
) -> tuple[Start, Features]:
    vectors = None if request.init is None else _word_vectors(request.init)
    # Text is cut as that of --init was, or its words would not be found.
    inherited = {"tokenize": "words"} if vectors and vectors.tokenizer.name == "words" else {}
    config = ClassifierConfig.from_options({**inherited, **given})
    config = in_fasttext_form(config, given) if target.is_fasttext else config
    text = LabelledText(read_labelled(corpus, config), config, request.temp_dir, progress)
    config = choose_loss(config, text)
    if config.learns_none:
        text.teach_none()
    check_labels(text, config)
    config, labels = choose_settings(config, len(text.taught)), text.labels.words
    target = target._replace(size=config.max_size)
    width = _width(
        config, Budget(target, config, labels), len(labels), vectors.dim if vectors else 0
    )
    config = config if config.keeps_dim else replace(config, dim=width)

    keys = _keys_by_token(vectors, config) if vectors else {}
    if target.is_dense:
        config, features = for_dense_file(config, text, [*keys], width, given.keys())
    elif target.is_fasttext:
        config, features = choose_mean_features(
            config, text, [*keys], width, "subwords" not in given
        )
    else:
        features = choose_features(config, text, [*keys], width, "subwords" not in given)
    if target.is_fasttext:
        features = at_usual_length(config, text, features)
    vector_of = partial(_starting_rows, vectors, keys) if vectors else None
    return Start(config, target, request, text, labels, width, vector_of), features


def _width(config: ClassifierConfig, budget: Budget, labels: int, of_vectors: int) -> int:
    """More dimensions than labels would stay unused, since the input rows start at zero."""
    if config.keeps_dim:
        own = min(config.width, labels)
        budget.check_room(min(own + of_vectors, config.width, labels), " Or leave out --dim.")
    else:
        own = int(min(config.dim, labels, max(2, budget.widest() - of_vectors)))
        budget.check_room(min(2 + of_vectors, labels))
        if 2 ** (own + of_vectors) < labels:
            warn(
                f"--max-size leaves {own} dimensions, too few to tell {labels:,} labels well apart"
            )
    return own + of_vectors


def resumed(
    corpus: LabelledSource,
    given: Mapping[str, Any],
    request: Request,
    target: Target,
    progress: Progress,
) -> LabelTask:
    assert request.resume
    checkpoint = Checkpoint(request.resume, "supervised")
    config, saved, parts = checkpoint.config(given, 1, True), checkpoint.model, checkpoint.parts()
    target = target._replace(size=config.max_size)
    if (config.takes_mean, "buckets" not in parts) != (target.is_fasttext, target.is_dense):
        suffix = ".w2v" if not config.takes_mean else ".ftz" if "buckets" in parts else ".bin"
        raise SettingsError(f"{request.resume} was started for a {suffix} file: name one with -o")
    if "calibration" not in parts and request.valid is None:
        raise W2VError(f"{request.resume} was started with --valid: give it again")
    documents = read_labelled(corpus, config, set(saved.targets))
    text = LabelledText(documents, config, request.temp_dir, progress)
    if config.learns_none:
        text.teach_none()
    spellings = Spellings._make(map(np.array, part_in(parts, Spellings) or NO_SPELLINGS))
    features = Features(
        Vocabulary(saved.words, saved.counts), parts.get("buckets"), parts["idf"], spellings
    )
    start = Start(config, target, request, text, saved.targets, saved.weights["input"].shape[1] - 1)
    task = start.encoded(features, checkpoint, parts)
    checkpoint.check(task.corpus)
    return task


def with_tree(task: LabelTask) -> LabelTask:
    """The task with fastText's tree, or one that is learned from its documents, if it needs one."""
    config, counts = task.config, task.parts["label_counts"]
    if "tree" not in LABEL_LOSSES[config.loss].settings:
        return task
    if config.takes_mean:
        tree = fasttext_tree(counts)
    elif config.tree == "learned":
        tree = tree_from_documents(task.corpus, counts, config.seed)
    else:
        return task
    return replace(task, parts=with_parts(task.parts, tree=tree))


def _word_vectors(init: Any) -> Vectors:
    found = open_file(init, "vectors")[1] if isinstance(init, str | os.PathLike) else init
    if isinstance(found, Classifier):
        raise W2VError(
            "--init takes word vectors, and this is a classifier, whose labels would be lost. "
            "Train on the old and the new documents together."
        )
    return as_vectors(found)


def _keys_by_token(vectors: Vectors, config: ClassifierConfig) -> dict[str, str]:
    """The vectors' words that are one token here. Of `Paris` and `paris`, the first is taken."""
    tokenizer, keys = config.tokenizer, dict[str, str]()
    for word in vectors.words:
        if len(tokens := tokenizer.split(word)) == 1 and tokens[0] == tokenizer.normalize(word):
            keys.setdefault(tokens[0], word)
    return keys


def _starting_rows(vectors: Vectors, keys: dict[str, str], words: list[str]) -> Matrix:
    """Centred and of length 1; zeros for a word that has no vector."""
    rows, mean = np.zeros((len(words), vectors.dim), np.float32), mean_row(vectors.matrix)
    for row, word in zip(rows, words, strict=True):
        if (vector := vectors.get(keys.get(word, word))) is not None and vector.any():
            row[:] = vector - mean
    return unit_rows(rows)
