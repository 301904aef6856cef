"""`--preset best`: two views of one corpus, trained in turn under the same settings, and blended.

CBOW with positions learns grammar, and skip-gram learns topic. The second view carries what the
blend needs of the first among its parts, so a checkpoint of either is an ordinary one.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from w2v.config.settings import ResolvedConfig
from w2v.files.container import Stored
from w2v.runs.checkpoints import Checkpoint
from w2v.runs.starts import Start
from w2v.runtime.progress import Half, Progress, log
from w2v.vectors.projection import Blending
from w2v.word2vec.models.model import Model
from w2v.word2vec.models.parts import Blend, FirstView, Parts
from w2v.word2vec.training.state import Origin
from w2v.word2vec.training.trainer import Trainer


class ViewTrainer(Trainer):
    """The last view's finished model has the blend."""

    def announce(self) -> None:
        self.network.check_memory(2)  # the first view's weights wait for the second's
        super().announce()

    @property
    def is_last(self) -> bool:
        return self.config.arch == "skipgram"

    def model(self) -> Model:
        model = super().model()
        if self.is_last and self.is_finished() and model.parts.first_view:
            _blend(model, model.parts.first_view)
        return model


def train_views(
    start: Start, progress: Progress, run: Callable[[type[Trainer], Start, Progress], Model]
) -> Model:
    if not isinstance(start.origin, Checkpoint):
        start = replace(start, config=_view(start.config, "cbow"))
    if has_first := start.config.arch == "cbow":
        parts = _carried(run(ViewTrainer, start, Half(progress, False, False)))
        start = Start(_view(start.config, "skipgram"), start.corpus, Origin(), start.valid, parts)
    model = run(ViewTrainer, start, Half(progress, True, has_first))
    log.info("Blended the two views")
    return model


def _view(config: ResolvedConfig, arch: str) -> ResolvedConfig:
    return replace(config, arch=arch, positions=arch == "cbow")


def _carried(first: Model) -> Parts:
    ngrams = Stored(first.weights["input"][len(first.words) :]) if first.config.subwords else None
    view = FirstView(first.input_rows, first.output_rows, ngrams)
    return Parts(tree=first.parts.tree, first_view=view)


def _blend(model: Model, first: FirstView) -> None:
    """The views count alike, and CBOW's input and output rows share its half."""
    firsts = [rows for rows in (first.inputs, first.outputs) if rows is not None]
    sides, weights = [model.input_rows, *firsts], [1.0] + [1 / len(firsts)] * len(firsts)
    blending = Blending.fit(sides, model.config.dim, weights)
    blend = Blend(blending.apply(sides))
    if first.ngrams:  # only the two sets of input rows have n-grams
        means, maps = np.stack(blending.means[:2]), np.stack(blending.maps[:2])
        blend = Blend(blend.vectors, first.ngrams, means, maps)
    model.parts = replace(model.parts, blend=blend, first_view=None)
