"""From labelled documents to all that a classifier's trainer needs."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from w2v.classify import holding_out
from w2v.classify.bags import Bags, LabelledText
from w2v.classify.choices import Features, choose_features, choose_loss, choose_settings
from w2v.classify.label_checks import check_labels
from w2v.classify.labelled import LabelledSource, read_labelled, reading_of
from w2v.classify.model import Classifier
from w2v.classify.parts import Calibration, Labelling
from w2v.classify.settings import ClassifierConfig
from w2v.classify.spelling import NO_SPELLINGS, Spellings
from w2v.classify.task import LabelTask
from w2v.classify.trees import tree_from_documents
from w2v.config.catalogue import LABEL_LOSSES
from w2v.config.request import Request
from w2v.corpus import sources
from w2v.corpus.vocabulary import Vocabulary
from w2v.runs.checkpoints import Checkpoint
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import NothingToLearnError, W2VError, warn
from w2v.runtime.progress import Progress, log
from w2v.vectors.search import mean_row, unit_rows
from w2v.vectors.store import Vectors
from w2v.word2vec.models.loading import as_vectors, open_file
from w2v.word2vec.models.parts import part_in, with_parts
from w2v.word2vec.training.trainer import Origin


def read(
    corpus: LabelledSource, given: Mapping[str, Any], request: Request, progress: Progress
) -> LabelTask:
    checkpoint = Checkpoint(request.resume, "supervised") if request.resume else None
    vectors = None if request.init is None else _word_vectors(request.init)
    if checkpoint:
        config, known = checkpoint.config(given, 1, True), set(checkpoint.model.targets)
    else:
        # Text is cut as that of --init was, or its words would not be found.
        inherited = {"tokenize": "words"} if vectors and vectors.tokenizer.name == "words" else {}
        config, known = ClassifierConfig.from_options({**inherited, **given}), set()
    text = LabelledText(read_labelled(corpus, config, known), config, request.temp_dir, progress)
    config = config if checkpoint else choose_loss(config, text)
    if config.learns_none:
        text.teach_none()
    origin, rows = Origin(), None
    if checkpoint:
        saved, origin, parts = checkpoint.model, checkpoint, checkpoint.parts()
        spellings = Spellings._make(map(np.array, part_in(parts, Spellings) or NO_SPELLINGS))
        features = Features(
            Vocabulary(saved.words, saved.counts), parts["buckets"], parts["idf"], spellings
        )
        labels, width = saved.targets, saved.weights["input"].shape[1] - 1
    else:
        check_labels(text, config)
        config, labels = choose_settings(config, len(text.taught)), text.labels.words
        # More dimensions than labels would stay unused, since the input rows start at zero.
        width = min(config.dim, len(labels)) + (vectors.dim if vectors else 0)
        config = config if config.keeps_dim else replace(config, dim=width)
        keys = _keys_by_token(vectors, config) if vectors else {}
        features = choose_features(config, text, [*keys], width, "subwords" not in given)
        calibration = np.array(Calibration()) if request.valid is None else None
        labelling = Labelling(text.labels.counts, features.idf, calibration=calibration)
        parts = with_parts(
            {}, labelling, features.spellings, buckets=features.buckets, uses=features.uses
        )
        if vectors:
            rows = _starting_rows(vectors, [keys.get(word, word) for word in features.words.words])
    encoding = features.mapping(config), features.spellings, features.words, labels
    bags = text.encode(*encoding)
    if not checkpoint:
        _describe(text, features, bags)
    task = LabelTask(config, bags, origin, parts, labels, len(text.taught), width, rows)
    if "calibration" not in parts and request.valid is None:
        raise W2VError(f"{request.resume} was started with --valid: give it again")
    if "calibration" in parts and bags.lines - len(labels) > holding_out.SPARE * holding_out.ENOUGH:
        log.info(f"Holding out {holding_out.ENOUGH:,} documents, to calibrate the probabilities")
        trained, spare = holding_out.spare_documents(bags)
        task = replace(task, corpus=trained, valid=spare)
    if checkpoint:
        checkpoint.check(task.corpus)
    task = task if checkpoint else with_tree(task)
    if request.valid is None:
        return task
    valid = sources.resolve(request.valid)
    scored = list(read_labelled(valid, reading_of(valid, config, {}), set(labels)))
    valid_text = LabelledText(scored, config, request.temp_dir)
    if config.learns_none:
        valid_text.teach_none()
    held_out = valid_text.encode(*encoding)
    if not held_out.lines:
        raise W2VError("no document of --valid has both a label and a word of the corpus")
    return replace(task, valid=held_out, scored=scored)


def with_tree(task: LabelTask) -> LabelTask:
    """The task with a tree that is learned from its documents, if it needs one."""
    config = task.config
    if "tree" not in LABEL_LOSSES[config.loss].settings or config.tree != "learned":
        return task
    tree = tree_from_documents(task.corpus, task.parts["label_counts"], config.seed)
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


def _describe(text: LabelledText, features: Features, bags: Bags) -> None:
    if not bags.lines:
        raise NothingToLearnError("no labelled document has any text, or a word of --min-count")
    log.info(
        f"Read {text.labelled:,} documents, {bags.stats.tokens:,} tokens, {len(text.labels):,} "
        f"labels. Features: {len(features.words):,} words and {len(features.buckets):,} n-grams."
    )
    if with_none := len(text.taught) - text.labelled:
        log.info(f"{with_none:,} more have no label, and teach that none applies")
    if unlabelled := text.documents - len(text.taught):
        warn(f"skipped {unlabelled:,} document(s) with no label")
    if empty := len(text.taught) - bags.lines:
        warn(f"skipped {empty:,} labelled document(s) with no text that it keeps")


def _starting_rows(vectors: Vectors, words: list[str]) -> Matrix:
    """Centred and of length 1; zeros for a word that has no vector."""
    rows, mean = np.zeros((len(words), vectors.dim), np.float32), mean_row(vectors.matrix)
    for row, word in zip(rows, words, strict=True):
        if (vector := vectors.get(word)) is not None and vector.any():
            row[:] = vector - mean
    return unit_rows(rows)
