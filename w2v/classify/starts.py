"""From labelled documents to all that a classifier's trainer needs."""

import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from w2v.classify.bags import Bags, LabelledText
from w2v.classify.choices import Features, choose_features, choose_settings
from w2v.classify.labelled import LabelledSource, read_labelled, reading_of
from w2v.classify.parts import Calibration, Labelling
from w2v.classify.settings import ClassifierConfig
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
from w2v.word2vec.models.loading import as_vectors
from w2v.word2vec.models.parts import with_parts
from w2v.word2vec.training.trainer import Origin

# Documents that calibrate: a tenth, within these bounds. Fewer would mislead.
_MIN_HELD_OUT, _MAX_HELD_OUT = 30, 1_000
_SPARE = 50  # a corpus of so many times those does not miss them, and never trains on them


def read(
    corpus: LabelledSource, given: Mapping[str, Any], request: Request, progress: Progress
) -> LabelTask:
    checkpoint = Checkpoint(request.resume, "supervised") if request.resume else None
    vectors = None if request.init is None else as_vectors(request.init)
    if checkpoint:
        config = checkpoint.config(given, 1, True)
    else:
        config = ClassifierConfig.from_options({**_spelling_of(vectors), **given})
    text = LabelledText(read_labelled(corpus, config), config, request.temp_dir, progress)
    _check_labels(text, config)
    origin, rows = Origin(), None
    if checkpoint:
        saved, origin, parts = checkpoint.model, checkpoint, checkpoint.parts()
        features = Features(Vocabulary(saved.words, saved.counts), parts["buckets"], parts["idf"])
        labels, width = saved.targets, saved.weights["input"].shape[1] - 1
    else:
        config, labels = choose_settings(config, text), text.labels.words
        # More dimensions than labels would stay unused, since the input rows start at zero.
        width = min(config.dim, len(labels)) + (vectors.dim if vectors else 0)
        config = config if config.keeps_dim else replace(config, dim=width)
        features = choose_features(config, text, vectors.words if vectors else [], width)
        # A capital letter could then only make a word unknown.
        has_no_capitals = "".join(features.words.words).islower()
        config = replace(config, lowercase=config.lowercase or has_no_capitals)
        calibration = np.array(Calibration()) if request.valid is None else None
        labelling = Labelling(text.labels.counts, features.idf, calibration=calibration)
        parts = with_parts({}, labelling, buckets=features.buckets)
        rows = _starting_rows(vectors, features.words.words) if vectors else None
    mapping = features.mapping(config)
    bags = text.encode(mapping, features.words, labels)
    if not checkpoint:
        _describe(text, features, bags)
    task = LabelTask(config, bags, origin, parts, labels, text.labelled, width, rows)
    if "calibration" not in parts and request.valid is None:
        raise W2VError(f"{request.resume} was started with --valid: give it again")
    if "calibration" in parts and bags.lines - len(labels) > _SPARE * _MAX_HELD_OUT:
        log.info(f"Holding out {_MAX_HELD_OUT:,} documents, to calibrate the probabilities")
        task = with_some_held_out(task)
    if checkpoint:
        checkpoint.check(task.corpus)
    task = task if checkpoint else with_tree(task)
    if request.valid is None:
        return task
    valid = sources.resolve(request.valid)
    scored = list(read_labelled(valid, reading_of(valid, config, {})))
    held_out = LabelledText(scored, config, request.temp_dir).encode(
        mapping, features.words, labels
    )
    if not held_out.lines:
        raise W2VError("no document of --valid has both a label and a word of the corpus")
    return replace(task, valid=held_out, scored=scored)


def with_some_held_out(task: LabelTask) -> LabelTask:
    """The task with its last documents for `valid`, or as it is if they would be too few."""
    bags = task.corpus
    kept = bags.lines - min(bags.lines // 10, _MAX_HELD_OUT)
    if bags.lines - kept < _MIN_HELD_OUT:
        return task
    return replace(task, corpus=bags.part(0, kept), valid=bags.part(kept, bags.lines))


def with_tree(task: LabelTask) -> LabelTask:
    """The task with a tree that is learned from its documents, if it needs one."""
    config = task.config
    if "tree" not in LABEL_LOSSES[config.loss].settings or config.tree != "learned":
        return task
    tree = tree_from_documents(task.corpus, task.parts["label_counts"], config.seed)
    return replace(task, parts=with_parts(task.parts, tree=tree))


def _spelling_of(vectors: Vectors | None) -> dict[str, Any]:
    """Text is tokenized as that of --init was, or its words would not be found."""
    if not vectors:
        return {}
    tokenizer = vectors.tokenizer
    return {"lowercase": tokenizer.lowercase, **({"tokenize": "words"} if tokenizer.words else {})}


def _check_labels(text: LabelledText, config: ClassifierConfig) -> None:
    if not text.documents:
        raise NothingToLearnError("the corpus is empty")
    if not text.labels:
        raise NothingToLearnError(
            f"no document has a label. Put {config.label_prefix}NAME on each line, or name a "
            "table's columns with --text and --label."
        )
    if len(text.labels) == 1:
        raise NothingToLearnError(
            f"every label is {text.labels.words[0]!r}, and a classifier needs two or more. Give "
            "the other documents a label of their own."
        )
    # Labels that outnumber the words, and outrun the texts, can only be the texts themselves.
    label_words = sum(len(label.split()) * count for label, count in text.labels.items())
    if (
        config.text
        and len(text.labels) > len(text.tokens)
        and label_words >= text.tokens.counts.sum()
    ):
        raise W2VError(
            f"--label {config.label} has {len(text.labels):,} different values, such as "
            f"{text.labels.words[0][:40]!r}, and --text has only {len(text.tokens):,} different "
            "words. Are the two swapped?"
        )
    if unlabelled := text.documents - text.labelled:
        warn(f"skipped {unlabelled:,} document(s) with no label")
    first_of: dict[str, str] = {}
    for label in text.labels.words:
        first = first_of.setdefault(unicodedata.normalize("NFKC", label).lower().rstrip("."), label)
        if first != label:
            return warn(
                f"{first!r} and {label!r} are two labels. If they are one, spell them alike."
            )


def _describe(text: LabelledText, features: Features, bags: Bags) -> None:
    if not bags.lines:
        raise NothingToLearnError("no labelled document has any text, or a word of --min-count")
    log.info(
        f"Read {text.labelled:,} documents, {bags.stats.tokens:,} tokens, {len(text.labels):,} "
        f"labels. Features: {len(features.words):,} words and {len(features.buckets):,} n-grams."
    )
    if empty := text.labelled - bags.lines:
        warn(f"skipped {empty:,} labelled document(s) with no text that it keeps")


def _starting_rows(vectors: Vectors, words: list[str]) -> Matrix:
    """Centred and of length 1; zeros for a word that has no vector."""
    rows, mean = np.zeros((len(words), vectors.dim), np.float32), mean_row(vectors.matrix)
    for row, word in zip(rows, words, strict=True):
        if (vector := vectors.get(word)) is not None and vector.any():
            row[:] = vector - mean
    return unit_rows(rows)
