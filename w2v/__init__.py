"""Fast word2vec: train, query and evaluate word vectors.

    model = w2v.train("corpus.txt", loss="hs")
    model.vectors.similar("king")

The public interface is `__all__`; the modules beneath are free to change. Each name is imported
when first used, so that `w2v --help` does not wait for NumPy or Numba. Editors read `__init__.pyi`.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_EXPORTS = {
    "config.settings": "Config",
    "phrases.stored": "Phrase load_phrases save_phrases",
    "phrases.text": "PhraseText",
    "phrases.pairs": "count_pairs",
    "corpus.sources": "Texts",
    "corpus.text": "count_words tokenize",
    "runtime.errors": "NothingToLearnError SettingsError UnknownWordError W2VError W2VWarning",
    "evaluate.analogies": "AnalogyScores Count WrongAnswer evaluate_analogies",
    "studies.change": "Changes WordChange diff",
    "studies.measurement": "Measurement measure",
    "studies.measurement_plot": "plot_measurements",
    "studies.comparison": "LossResult Scores compare",
    "studies.comparison_plot": "plot_comparison",
    "recommend.next_item": "NextItemScores Ranking evaluate_next_item",
    "evaluate.perplexity": "Perplexity evaluate_perplexity",
    "evaluate.similarity": "SimilarityScores evaluate_similarity",
    "runtime.progress": "Progress",
    "training": "train",
    "classify.train": "supervised",
    "classify.model": "Classifier",
    "classify.evidence": "Evidence",
    "classify.scoring": "LabelScore LabelScores evaluate_labels",
    "word2vec.training.updating": "Updater",
    "tools.alignment": "Alignment align",
    "tools.blend": "blend",
    "tools.clustering": "cluster",
    "tools.conversion": "convert",
    "tools.info": "info",
    "word2vec.models.model": "Model Step",
    "word2vec.models.words": "WordModel",
    "tools.word_map": "plot",
    "word2vec.models.loading": "load load_any load_model",
    "foreign.pickles": "unpickle",
    "vectors.store": "Vectors",
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'w2v' has no attribute {name!r}")
    return getattr(import_module(f"w2v.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
