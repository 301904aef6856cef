"""`--preset best`: two views of one corpus, trained in turn under the same settings, and blended.

CBOW with positions learns grammar, and skip-gram learns topic. The second view carries what the
blend needs of the first among its parts, so a checkpoint of either is an ordinary one.

In the blend, the skip-gram's input rows count for half, and the CBOW's input and output rows for a
quarter each. Neither model wins on every corpus, and skip-gram's output rows add nothing. These
weights, the window and the decay were chosen mainly on the MSR analogies, MEN, MTurk and Rare
Words, and not on the sets that the manual reports.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from w2v.config.settings import ResolvedConfig
from w2v.runs.checkpoints import Checkpoint
from w2v.runtime.arrays import Matrix
from w2v.runtime.progress import Progress, halves, log
from w2v.vectors.projection import Blending
from w2v.word2vec.models.parts import Parts, part_in, with_parts, without
from w2v.word2vec.models.words import WordModel
from w2v.word2vec.training.trainer import Origin, State
from w2v.word2vec.training.word_task import WordTask


class FirstView(NamedTuple):
    """The part that the skip-gram keeps of the CBOW: its rows."""

    blend_inputs: Matrix
    blend_outputs: Matrix | None = None
    blend_pieces: Matrix | None = None  # of the n-grams


class SecondView(WordTask):
    """The skip-gram, whose finished model has the blend."""

    def model(self, state: State) -> WordModel:
        model = super().model(state)
        if state.is_finished and (first := part_in(model.parts, FirstView)):
            model.parts = _blended(model, first)
        return model


def train_views(task: WordTask, progress: Progress, run: Callable[..., WordModel]) -> WordModel:
    """`run` trains a task, with a progress and whether it is the last."""
    if not isinstance(task.origin, Checkpoint):
        task = replace(task, config=_view(task.config, "cbow"))
    task.network.check_memory(2)  # the first view's weights wait for the second's
    first_half, second_half = halves(progress)
    if task.config.arch == "cbow":
        parts, config = _carried(run(task, first_half, False)), _view(task.config, "skipgram")
        task = WordTask(config, task.corpus, Origin(), task.valid, parts)
    second = SecondView(task.config, task.corpus, task.origin, task.valid, task.parts)
    model = run(second, second_half, True)
    log.info("Blended the two views")
    return model


def _view(config: ResolvedConfig, arch: str) -> ResolvedConfig:
    return replace(config, arch=arch, positions=arch == "cbow")


def _carried(first: WordModel) -> Parts:
    ngrams = first.weights["input"][len(first.words) :] if first.config.subwords else None
    view = FirstView(first.input_rows, first.output_rows, ngrams)
    return with_parts({}, view, tree=first.parts.get("tree"))


def _blended(model: WordModel, first: FirstView) -> Parts:
    """The views count alike, and CBOW's input and output rows share its half."""
    firsts = [rows for rows in first[:2] if rows is not None]
    sides, weights = [model.input_rows, *firsts], [1.0] + [1 / len(firsts)] * len(firsts)
    blending = Blending.fit(sides, model.config.dim, weights)
    blend = {"blend": blending.apply(sides)}
    if first.blend_pieces is not None:  # only the two sets of input rows have n-grams
        blend["blend_means"] = np.stack(blending.means[:2])
        blend["blend_maps"] = np.stack(blending.maps[:2])
    return {**without(model.parts, "blend_inputs", "blend_outputs"), **blend}
