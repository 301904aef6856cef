from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

import w2v
from tests.support import topic_lines, topic_of, write_lines
from w2v.studies import significance

SWAPS = {"sea2": "farm2", "farm2": "sea2", "court5": "sky5", "sky5": "court5"}


def test_planted_swaps_come_out_on_top_with_their_neighbours():
    a = write_lines(Path("a.txt"), topic_lines(3000, words=30))
    b = write_lines(
        Path("b.txt"), [[SWAPS.get(w, w) for w in line] for line in topic_lines(3000, 1, 30)]
    )
    changes = w2v.diff(a, b, dim=16, epochs=5, sample=0, threads=1)
    assert {change.word for change in changes[:4] if change.significant} == set(SWAPS)
    assert sum(change.significant for change in changes) <= 6
    top = changes[0]
    assert topic_of(top.neighbours_a[0]) == topic_of(top.word)
    assert topic_of(top.neighbours_b[0]) == topic_of(SWAPS[top.word])
    assert top.count_a == a.read_text().split().count(top.word)


def test_random_halves_of_real_documents_flag_almost_nothing():
    documents = Path(datapath("head500.noblanks.cor")).read_text().splitlines()
    for number, index in enumerate(np.random.default_rng(0).permutation(len(documents))):
        Path("ab"[number % 2]).mkdir(exist_ok=True)
        Path("ab"[number % 2], f"{index}.txt").write_text(documents[index])
    changes = w2v.diff("a", "b", dim=32, epochs=5, controls=6, threads=1)
    assert len(changes) > 500
    assert sum(change.significant for change in changes) <= 3
    assert min(min(change.count_a, change.count_b) for change in changes) >= 25


def test_a_corpus_does_not_differ_from_itself():
    news = datapath("lee_background.cor")
    assert not any(c.significant for c in w2v.diff(news, news, dim=16, epochs=5, threads=2))


def test_q_values_are_benjamini_and_hochberg_s():
    q = significance.q_values(np.array([0.04, 0.001, 0.5, 0.03]))
    np.testing.assert_allclose(q, [0.04 * 4 / 3, 0.004, 0.5, 0.04 * 4 / 3])


def test_p_values_are_uniform_when_nothing_changed():
    generator = np.random.default_rng(0)
    rarity = np.tile(generator.uniform(-8, -2, 4000), (7, 1))
    distances = np.exp(
        rarity / 3
        + generator.normal(size=4000)
        + generator.normal(size=rarity.shape) * -rarity / 20
    )
    p = significance.p_values(*significance.excess_scores(distances, rarity))
    assert [(p < 0.5).mean(), (p < 0.05).mean()] == pytest.approx([0.5, 0.05], rel=0.25)


def test_a_corpus_of_one_document_is_refused(corpus):
    with pytest.raises(w2v.W2VError, match="1 document"):
        w2v.diff(corpus, write_lines(Path("one.txt"), topic_lines(1)))
