"""`gensim.models.callbacks`."""

from typing import Any

from w2v.compat.refusals import stand_ins

__getattr__ = stand_ins(
    __name__, "Callback CoherenceMetric ConvergenceMetric DiffMetric Metric PerplexityMetric"
)


class CallbackAny2Vec:
    """Hooks into training: override any. gensim's own class of this name serves as well."""

    def on_train_begin(self, model: Any) -> None: ...
    def on_epoch_begin(self, model: Any) -> None: ...
    def on_epoch_end(self, model: Any) -> None: ...
    def on_train_end(self, model: Any) -> None: ...
