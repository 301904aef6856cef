"""What the rest of the code needs to know of each loss, without importing it or Numba."""

from typing import NamedTuple


class LossEntry(NamedTuple):
    path: str  # module:class
    settings: tuple[str, ...] = ()  # the settings that only this loss takes
    is_normalised: bool = True  # whether the loss is -log P(target), whose e^mean is a perplexity
    epoch_factor: float = 1.0  # scales the default number of epochs, for a slow loss
    is_baseline: bool = False  # so slow that `compare` may only estimate it, and `train` warns


LOSSES = {
    "ns": LossEntry(
        "w2v.word2vec.losses.negative:NegativeSampling", ("negative", "ns_exponent"), False
    ),
    "hs": LossEntry("w2v.word2vec.losses.hierarchical.loss:HierarchicalSoftmax", ("tree",)),
    "adaptive": LossEntry(
        "w2v.word2vec.losses.adaptive.loss:AdaptiveSoftmax", ("cutoffs", "div"), epoch_factor=0.5
    ),
    "softmax": LossEntry(
        "w2v.word2vec.losses.softmax:FullSoftmax", epoch_factor=0.5, is_baseline=True
    ),
    "hs+ns": LossEntry(
        "w2v.word2vec.losses.combined:TreeAndNegatives", ("tree", "negative", "ns_exponent"), False
    ),
}
LEARNED_HS = "hs-learned"  # what `compare` calls hs with --tree learned
COMPARED = ("ns", "hs", "adaptive", "softmax", LEARNED_HS)  # by default

LABEL_LOSSES = {name: LOSSES[name] for name in ("softmax", "hs", "adaptive")}  # a classifier's
LABEL_LOSSES["ova"] = LossEntry("w2v.word2vec.losses.one_vs_all:OneVsAll", is_normalised=False)
