"""The words whose use differs between two corpora.

Any two trainings differ, most of all for rare words and words of a few documents. So we also deal
the documents of both corpora into random halves, several times, and measure that noise.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.config import Config
from w2v.corpus.documents import Documents
from w2v.corpus.reader import Corpus
from w2v.errors import SettingsError, W2VError, warn
from w2v.evaluation import significance
from w2v.files import StrPath
from w2v.parallel import usable_cores
from w2v.progress import Progress, log, silenced
from w2v.training.network import Network
from w2v.training.run import Run, State
from w2v.vectors.alignment import best_rotation
from w2v.vectors.search import Matrix, mean_row, unit_rows
from w2v.vectors.store import Vectors

_FEW_DOCUMENTS, _FEW_WORDS = 10, 20
_NEIGHBOURS = 8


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

    A document is a file if a folder is given, otherwise a line. `settings` are `train`'s.
    """
    config, progress = Config.from_options(settings), progress or Progress()
    if controls < 3 or not 0 < fdr < 1 or min_shared < 1:
        raise SettingsError(
            "diff needs --controls of 3 or more, --fdr between 0 and 1, and --min-shared above 0"
        )
    documents = Documents([corpus_a, corpus_b], config)
    in_a = documents.origins == 0
    _check_documents(int(in_a.sum()), corpus_a)
    _check_documents(int((~in_a).sum()), corpus_b)
    counts = np.array([documents.corpus(side).vocabulary.counts for side in (in_a, ~in_a)])
    compared = np.flatnonzero(counts.min(axis=0) >= min_shared)
    if len(compared) < _FEW_WORDS:
        raise W2VError(
            f"only {len(compared)} words occur {min_shared} times in both corpora, too few to "
            "align them. Give more text, or lower --min-shared."
        )
    # Every side of every split gets the same settings. Many short runs tell more than few long ones.
    config = Config(**{"epochs": _epochs(int(counts.sum()) // 2), **settings})
    config = config.for_corpus(int(counts.sum()) // 2, len(documents.words), usable_cores())
    log.info(
        f"Comparing {len(compared):,} words, in {in_a.sum():,} documents ({counts[0].sum():,} tokens) and "
        f"{(~in_a).sum():,} ({counts[1].sum():,}), with {controls} control splits of {config.epochs} epochs"
    )

    generator = np.random.default_rng(config.seed)
    splits = [in_a, *(generator.permutation(in_a) for _ in range(controls))]
    distances, rarity, real = [], [], []
    progress.start("training", 2 * len(splits), "runs")
    for split in splits:
        sides = [documents.corpus(side) for side in (split, ~split)]
        matrices = []
        for side in sides:
            matrices.append(_train(config, side))
            progress.update(2 * len(distances) + len(matrices))
        real = real or matrices
        distances.append(_distances(matrices[0][compared], matrices[1][compared]))
        rarity.append(np.log(sum(1 / (side.vocabulary.counts[compared] + 1) for side in sides)))
    progress.finish()

    scores, by_chance = significance.excess_scores(np.array(distances), np.array(rarity))
    q_values = significance.q_values(significance.p_values(scores, by_chance))
    words = [documents.words[word] for word in compared]
    near_a, near_b = (
        _neighbours(documents.words, *side, words, min_shared)
        for side in zip(real, counts, strict=True)
    )
    return [
        WordChange(
            words[i],
            float(scores[i]),
            bool(q_values[i] <= fdr),
            float(q_values[i]),
            float(distances[0][i]),
            *counts[:, compared[i]].tolist(),
            near_a[i],
            near_b[i],
        )
        for i in np.argsort(-scores, kind="stable")
    ]


def _epochs(tokens: int) -> int:
    return int(np.clip(round(12e6 / tokens), 5, 30))


def _check_documents(count: int, path: StrPath) -> None:
    rule = "A document is a file of a folder, or else a line."
    if count < 2:
        raise W2VError(
            f"{path} has {count} document(s), and the control needs many to shuffle. {rule}"
        )
    if count < _FEW_DOCUMENTS:
        warn(f"{path} has only {count} documents, so real changes may be missed. {rule}")


def _train(config: Config, corpus: Corpus) -> Matrix:
    if corpus.longest_line < 2:
        raise W2VError("no line has two words of the vocabulary, and windows never cross lines")
    network = Network(config, corpus)
    network.check_memory(3)
    with silenced():
        return Run(network, corpus, State(network.new_weights())).finish().input_rows


def _distances(a: Matrix, b: Matrix) -> NDArray[np.float64]:
    a, b = unit_rows(a - mean_row(a)), unit_rows(b - mean_row(b))
    return 1 - np.einsum("ij,ij->i", a @ best_rotation(a, b), b).astype(np.float64)


def _neighbours(
    vocabulary: list[str], matrix: Matrix, counts: NDArray[np.int64], words: list[str], least: int
) -> list[list[str]]:
    """Among the words common enough on this side to have a vector that means something."""
    common = np.flatnonzero(counts >= least)
    vectors = Vectors(
        [vocabulary[word] for word in common], matrix[common] - mean_row(matrix[common])
    )
    return [[word for word, _ in found] for found in vectors.similar_to_each(words, _NEIGHBOURS)]
