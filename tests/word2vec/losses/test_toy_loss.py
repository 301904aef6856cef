"""A loss from outside the package is treated like any other."""

from typing import NamedTuple

import pytest

import w2v
from tests.support import ARCHITECTURES, QUICK, may_warn, purity
from w2v.config.catalogue import LOSSES, LossEntry
from w2v.kernels.compiler.jit import float32, method
from w2v.word2vec.losses.drivers.logistic import LogisticLoss
from w2v.word2vec.losses.drivers.terms import set_term


class AgainstAll(NamedTuple):
    """A yes for the target, and a no for every other."""

    words: int

    @method
    def begin_batch(self, targets, step):
        pass

    @method
    def list_terms(self, examples, index, step, is_measured, terms, at):
        for word in range(self.words):
            set_term(
                terms, at + word, word, float32(1 if word == examples.targets[index] else -0.1)
            )
        return self.words, 0


class OneVersusAll(LogisticLoss):
    def __init__(self, side, saved):
        super().__init__(side, side.frequencies + 0.1, usual=side.words, most=side.words)

    def formula(self):
        return AgainstAll(self.side.words)


@pytest.mark.parametrize("arch", ARCHITECTURES)
@may_warn("answer no question")
def test_it_trains_saves_resumes_and_is_compared_like_any_other(corpus, arch, monkeypatch):
    monkeypatch.setitem(LOSSES, "all", LossEntry(f"{__name__}:OneVersusAll", is_normalised=False))
    settings = {**QUICK, "arch": arch, "threads": 2, "deterministic": True}
    w2v.train(corpus, loss="all", checkpoint="m.w2v", valid=corpus, **settings)
    assert purity(w2v.load("m.w2v")) > 0.95
    assert w2v.train(corpus, resume="m.w2v").config.loss == "all"
    (result,) = w2v.compare(corpus, losses=["all"], **settings)
    assert (result.loss, result.perplexity, result.parameters) == ("all", None, 2 * 72 * 16)
