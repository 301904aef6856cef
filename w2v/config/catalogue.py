"""The losses, the file formats and the applications, as the rest of the code knows them.

Each is named by a string, "module:name", and imported only when it is used. So the core imports no
application, and a query waits for no loss, nor for LLVM.
"""

import re
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, NamedTuple

from w2v.files.container import is_container


class LossEntry(NamedTuple):
    """All that other code knows of a loss."""

    path: str  # of its `Loss`
    predictor: str = "SoftmaxPredictor"  # in `models/predicting.py`: what gives its probabilities
    arrays: tuple[str, ...] = ("weights/output",)  # that its model has
    settings: tuple[str, ...] = ()  # that only this loss takes
    is_normalised: bool = True  # whether the loss is -log P(target), whose e^mean is a perplexity
    normalised_part: str | None = None  # if not: a loss within it that is, and gives its perplexity
    decays: bool = True  # whether it has weight decay by default, since it would overfit
    epoch_factor: float = 1.0  # scales the default number of epochs, for a slow loss
    is_baseline: bool = False  # so slow that `compare` may only estimate it, and `train` warns

    @property
    def is_estimated(self) -> bool:
        """Whether it has no exact probabilities."""
        return not (self.is_normalised or self.normalised_part)


_LOSS = "w2v.word2vec.losses."
_NS = LossEntry(
    _LOSS + "negative:NegativeSampling",
    "NoisePredictor",
    settings=("negative", "ns_exponent"),
    is_normalised=False,
    decays=False,
)
_HS = LossEntry(
    _LOSS + "hierarchical.loss:HierarchicalSoftmax",
    "TreePredictor",
    ("weights/nodes", "tables/tree"),
    ("tree",),
)
LOSSES = {
    "ns": _NS,
    "hs": _HS,
    "adaptive": LossEntry(
        _LOSS + "adaptive.loss:AdaptiveSoftmax",
        "ClusterPredictor",
        ("weights/head", "tables/cutoffs", "tables/projected"),
        ("cutoffs", "div"),
        epoch_factor=0.5,
    ),
    "softmax": LossEntry(_LOSS + "softmax:FullSoftmax", epoch_factor=0.5, is_baseline=True),
    "hs+ns": LossEntry(
        _LOSS + "combined:TreeAndNegatives",
        _HS.predictor,
        _HS.arrays + _NS.arrays,
        _HS.settings + _NS.settings,
        is_normalised=False,
        normalised_part="hs",
    ),
}
VARIANTS = {"hs-learned": {"loss": "hs", "tree": "learned"}}  # that `compare` takes for losses
COMPARED = ("ns", "hs", "adaptive", "softmax", *VARIANTS)  # by default

LABEL_LOSSES = {name: LOSSES[name] for name in ("softmax", "hs", "adaptive")}  # a classifier's
LABEL_LOSSES["ova"] = LossEntry(_LOSS + "one_vs_all:OneVsAll", is_normalised=False)


class Format(NamedTuple):
    """A kind of file that holds vectors."""

    suffix: str | None = None  # the extension that picks it, on writing
    writer: str | None = None  # takes the path, the `Vectors`, and their model or None
    # Tells it by its first bytes. With none, `vectors/io/sniffing.py` tells it by its rows.
    signature: Callable[[bytes], object] | None = None
    reader: str | None = None  # takes an `OpenFile`
    carries: tuple[str, ...] = ()  # beside the words and their vectors
    refuses: tuple[str, ...] = ()  # without which its readers would give other vectors than ours
    word_list: str | None = None  # the extension of a second file, which has the words
    folder: tuple[str, ...] = ()  # its files, if it is a folder


_ROWS = "w2v.vectors.io.writing:write_"
FORMATS = {
    "text": Format(".vec", _ROWS + "text"),
    "binary": Format(".bin", _ROWS + "binary"),
    "w2v": Format(
        ".w2v",
        _ROWS + "native",
        is_container,
        "w2v.word2vec.models.stored:read",
        carries=("n-grams", "phrases", "tokenizer"),
    ),
    "glove": Format(None, _ROWS + "glove"),
    "npy": Format(
        ".npy",
        "w2v.vectors.io.bare:write_npy",
        re.compile(rb"\x93NUMPY").match,
        "w2v.vectors.reading:read_npy",
        word_list=".words.txt",
    ),
    "projector": Format(".tsv", "w2v.vectors.io.bare:write_projector", word_list=".metadata.tsv"),
    "fasttext": Format(
        None,
        "w2v.foreign.fasttext.writing:write",
        re.compile(rb"\xba\x16\x4f\x2f|..\0\0(.\0\0\0){2}", re.DOTALL).match,  # old ones: settings
        "w2v.foreign.fasttext.reading:read",
        carries=("n-grams",),
        refuses=("labels", "blended n-grams"),
    ),
    "static": Format(
        None,
        "w2v.foreign.static:write",
        carries=("tokenizer",),
        refuses=("labels", "n-grams", "phrases"),
        folder=("model.safetensors", "tokenizer.json", "config.json", "modules.json"),
    ),
    "gensim": Format(
        signature=re.compile(rb"\x80[\x02-\x05]|ccopy_?reg\n_reconstructor\n").match,  # a pickle
        reader="w2v.foreign.gensim:read",
    ),
}
WRITTEN_FORMATS = tuple(name for name, format in FORMATS.items() if format.writer)

# What the core asks of the applications.
CLASSIFIER_READER = "w2v.classify.stored:read"
FASTTEXT_CLASSIFIER_WRITER = "w2v.foreign.fasttext.classifiers:write_classifier"
ITEM_COUNTS = "w2v.recommend.counts"  # a module
LOG_READER = "w2v.recommend.logs:Log"
PHRASE_READER = "w2v.phrases.stored:load_phrases"
RECOMMENDER = "w2v.recommend.recommending:Recommender"


def reach(name: str | None) -> Any:
    """What a string of this module names."""
    assert name
    return resolve_name(name)
