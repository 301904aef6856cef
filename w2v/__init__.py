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
    "tables.phrase_files": "Phrase load_phrases save_phrases",
    "corpus.phrases": "PhraseText",
    "corpus.pairs": "count_pairs",
    "corpus.sources": "Texts",
    "corpus.text": "count_words tokenize",
    "runtime.errors": "NothingToLearnError SettingsError UnknownWordError W2VError W2VWarning",
    "evaluation.analogies": "AnalogyScores Count WrongAnswer evaluate_analogies",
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
    "training.supervised.train": "supervised",
    "models.classifier.model": "Classifier",
    "models.classifier.scoring": "LabelScore LabelScores",
    "evaluation.labels": "evaluate_labels",
    "training.updating": "Updater",
    "tools.alignment": "Alignment align",
    "tools.blend": "blend",
    "tools.clustering": "cluster",
    "tools.conversion": "convert",
    "tools.health": "info",
    "models.model": "Model Step",
    "plots.word_map": "plot",
    "models.loading": "load load_any load_model",
    "files.pickles": "unpickle",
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
