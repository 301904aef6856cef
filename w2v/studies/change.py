"""The words whose use differs between two corpora.

Any two trainings differ, most of all for rare words and words of a few documents. So we also deal
the documents of both corpora into random halves, several times, and measure that noise.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.config import LOG_COLUMNS, SETTINGS, Config, refuse_settings
from w2v.corpus.documents import Documents
from w2v.corpus.reader import Corpus
from w2v.errors import SettingsError, W2VError, warn
from w2v.files import StrPath
from w2v.machine import usable_cores
from w2v.progress import Progress, log, silenced
from w2v.settings import takes
from w2v.studies import significance
from w2v.training import starts
from w2v.training.pilot import with_tree
from w2v.training.trainer import Trainer
from w2v.vectors.alignment import best_rotation
from w2v.vectors.model import Model
from w2v.vectors.search import Matrix, mean_row, unit_rows
from w2v.vectors.store import Vectors

_FEW_DOCUMENTS, _FEW_WORDS = 10, 20
_NEIGHBOURS = 8
_MODELS_HELD = 6  # the real pair, and two pairs of controls as one follows the other


@dataclass(frozen=True)
class WordChange:
    word: str
    score: float  # its distance beyond the noise, in standard deviations
    significant: bool
    q_value: float  # the least false-discovery rate at which it is significant
    distance: float  # 1 - cosine, after alignment
    count_a: int
    count_b: int
    neighbours_a: list[str]
    neighbours_b: list[str]


@takes(SETTINGS)
def diff(
    corpus_a: StrPath,
    corpus_b: StrPath,
    *,
    controls: int = 10,
    fdr: float = 0.05,
    min_shared: int = 25,
    progress: Progress | None = None,
    **settings: Any,
) -> list[WordChange]:
    """The words seen `min_shared` times in each corpus, most changed first.

    A document is a file if a folder is given, otherwise a line.
    """
    refuse_settings("diff", settings, "early_stop", "freeze", "preset", *LOG_COLUMNS)
    config = Config.from_options(settings)
    if not 3 <= controls <= 10_000 or not 0 < fdr < 1 or min_shared < 1:
        raise SettingsError(
            "diff needs --controls from 3 to 10,000, --fdr in (0, 1), --min-shared above 0"
        )
    documents = Documents([corpus_a, corpus_b], config)
    in_a = documents.origins == 0
    counts = np.array([_counts(documents, in_a, corpus_a), _counts(documents, ~in_a, corpus_b)])
    compared = np.flatnonzero(counts.min(axis=0) >= min_shared)
    if len(compared) < _FEW_WORDS:
        raise W2VError(
            f"only {len(compared)} words occur {min_shared} times in both corpora, too few to "
            "align them. Give more text, or lower --min-shared."
        )
    # Every run gets the same settings. Many short runs tell more than a few long ones.
    tokens = int(counts.sum()) // 2
    config = replace(config, epochs=config.epochs or int(np.clip(round(12e6 / tokens), 5, 30)))
    config = config.for_corpus(tokens, len(documents.words), usable_cores())
    log.info(f"Comparing {len(compared):,} words, with {controls} control splits")

    generator = np.random.default_rng(config.seed)
    splits = [in_a, *(generator.permutation(in_a) for _ in range(controls))]
    runs = _train_sides(config, documents, splits, progress or Progress())
    real = next(runs)
    distances, rarity = np.stack([_measure(a, b, compared) for a, b in chain([real], runs)], 1)
    scores, by_chance = significance.excess_scores(distances, rarity)
    q_values = significance.q_values(significance.p_values(scores, by_chance))

    words = [documents.words[word] for word in compared]
    near_a, near_b = (_neighbours(side, words, min_shared) for side in real)
    columns = (scores, q_values <= fdr, q_values, distances[0], *counts[:, compared])
    rows = zip(words, *(column.tolist() for column in columns), near_a, near_b, strict=True)
    return sorted(starmap(WordChange, rows), key=lambda change: -change.score)


def _counts(documents: Documents, side: NDArray[np.bool_], path: StrPath) -> NDArray[np.int64]:
    count, rule = side.sum(), "A document is a file of a folder, or else a line."
    if count < 2:
        raise W2VError(f"{path} has {count} document(s), and the control shuffles many. {rule}")
    if count < _FEW_DOCUMENTS:
        warn(f"{path} has only {count} documents, so real changes may be missed. {rule}")
    corpus = documents.corpus(side)
    log.info(f"Read {path}: {count:,} documents, {corpus.tokens:,} tokens of the vocabulary")
    return corpus.vocabulary.counts


def _train_sides(
    config: Config, documents: Documents, splits: list[NDArray[np.bool_]], progress: Progress
) -> Iterator[list[Model]]:
    progress.start("training", len(splits), "splits")
    for done, split in enumerate(splits, 1):
        yield [_train(config, documents.corpus(side)) for side in (split, ~split)]
        progress.update(done)
    progress.finish()


def _train(config: Config, corpus: Corpus) -> Model:
    trainer = Trainer(with_tree(starts.fresh(config, corpus)))
    trainer.network.check_memory(_MODELS_HELD)
    with silenced():
        return trainer.train()


def _centred(model: Model, rows: NDArray[np.intp]) -> Matrix:
    return model.input_rows[rows] - mean_row(model.input_rows[rows])


def _measure(a: Model, b: Model, compared: NDArray[np.intp]) -> NDArray[np.float64]:
    """Each word's distance after alignment, and its rarity, which sets how noisy that is."""
    ours, theirs = unit_rows(_centred(a, compared)), unit_rows(_centred(b, compared))
    cosines = np.einsum("ij,ij->i", ours @ best_rotation(ours, theirs), theirs)
    rarity = np.log(1 / (a.counts[compared] + 1) + 1 / (b.counts[compared] + 1))
    return np.array([1 - cosines, rarity])


def _neighbours(model: Model, words: list[str], least: int) -> list[list[str]]:
    """Among the words common enough on this side to have a vector that means something."""
    common = np.flatnonzero(model.counts >= least)
    vectors = Vectors([model.words[word] for word in common], _centred(model, common))
    return [[word for word, _ in found] for found in vectors.similar_to_each(words, _NEIGHBOURS)]
