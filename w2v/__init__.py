"""Fast word2vec: train, query and evaluate word vectors.

    model = w2v.train("corpus.txt", loss="hs")
    model.vectors.similar("king")

The public interface is `__all__`; the modules beneath are free to change. Each name is imported
when first used, so that a query never waits for Numba, nor `w2v --help` for NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from w2v.config.settings import Config
    from w2v.corpus.sources import Texts
    from w2v.evaluation.analogies import AnalogyScores, Count, evaluate_analogies
    from w2v.evaluation.next_item import NextItemScores, Ranking
    from w2v.evaluation.perplexity import Perplexity
    from w2v.evaluation.similarity import SimilarityScores, evaluate_similarity
    from w2v.keywords import (
        PhraseText,
        compare,
        count_words,
        diff,
        evaluate_next_item,
        evaluate_perplexity,
        measure,
        tokenize,
        train,
    )
    from w2v.models.loading import load, load_model
    from w2v.models.model import Model
    from w2v.plots.comparison import plot_comparison
    from w2v.plots.measurements import plot_measurements
    from w2v.plots.word_map import plot
    from w2v.runtime.errors import (
        NothingToLearnError,
        SettingsError,
        UnknownWordError,
        W2VError,
        W2VWarning,
    )
    from w2v.runtime.progress import Progress
    from w2v.studies.change import Changes, WordChange
    from w2v.studies.comparison import LossResult, Scores
    from w2v.studies.measurement import Measurement
    from w2v.tables.phrase_files import Phrase, load_phrases, save_phrases
    from w2v.tools.alignment import Alignment, align
    from w2v.tools.blend import blend
    from w2v.tools.clustering import cluster
    from w2v.tools.conversion import convert
    from w2v.tools.health import info
    from w2v.vectors.store import Vectors

__version__ = "0.1.0"

_EXPORTS = {
    "config.settings": "Config",
    "tables.phrase_files": "Phrase load_phrases save_phrases",
    "corpus.phrases": "PhraseText",
    "corpus.sources": "Texts",
    "corpus.text": "count_words tokenize",
    "runtime.errors": "NothingToLearnError SettingsError UnknownWordError W2VError W2VWarning",
    "evaluation.analogies": "AnalogyScores Count evaluate_analogies",
    "studies.change": "Changes WordChange diff",
    "studies.measurement": "Measurement measure",
    "plots.measurements": "plot_measurements",
    "studies.comparison": "LossResult Scores compare",
    "plots.comparison": "plot_comparison",
    "evaluation.next_item": "NextItemScores Ranking evaluate_next_item",
    "evaluation.perplexity": "Perplexity evaluate_perplexity",
    "evaluation.similarity": "SimilarityScores evaluate_similarity",
    "runtime.progress": "Progress",
    "training.train": "train",
    "tools.alignment": "Alignment align",
    "tools.blend": "blend",
    "tools.clustering": "cluster",
    "tools.conversion": "convert",
    "tools.health": "info",
    "models.model": "Model",
    "plots.word_map": "plot",
    "models.loading": "load load_model",
    "vectors.store": "Vectors",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}

__all__ = [
    "Alignment", "AnalogyScores", "Changes", "Config", "Count", "LossResult", "Measurement",
    "Model", "NextItemScores", "NothingToLearnError", "Perplexity", "Phrase", "PhraseText",
    "Progress", "Ranking", "Scores", "SettingsError", "SimilarityScores", "Texts",
    "UnknownWordError", "Vectors", "W2VError", "W2VWarning", "WordChange",
    "align", "blend", "cluster", "compare", "convert", "count_words", "diff", "evaluate_analogies",
    "evaluate_next_item", "evaluate_perplexity", "evaluate_similarity", "info", "load",
    "load_model", "load_phrases", "measure", "plot", "plot_comparison", "plot_measurements",
    "save_phrases", "tokenize", "train",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'w2v' has no attribute {name!r}")
    return getattr(import_module(f"w2v.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
