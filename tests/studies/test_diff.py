import json
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

import w2v
from tests.support import QUICK_FLAGS, run, topic_lines, topic_of, write_lines
from w2v.studies import change as significance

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
    p = significance.p_values(*significance.excess_scores(distances, rarity))[0]
    assert [(p < 0.5).mean(), (p < 0.05).mean()] == pytest.approx([0.5, 0.05], rel=0.25)


def test_a_corpus_of_one_document_is_refused(corpus):
    with pytest.raises(w2v.W2VError, match="1 document"):
        w2v.diff(corpus, write_lines(Path("one.txt"), topic_lines(1)))


def test_two_seeds_agree_and_noise_is_called_noise():
    lines = Path(datapath("head500.noblanks.cor")).read_text().splitlines()[:120]
    sides = w2v.Texts(lines[:60]), w2v.Texts(lines[60:])
    with pytest.warns(w2v.W2VWarning, match="mostly noise"):
        one, two = (w2v.diff(*sides, dim=24, epochs=4, seed=seed) for seed in (1, 2))
    scores = {change.word: change.score for change in one}
    assert np.corrcoef([(scores[c.word], c.score) for c in two], rowvar=False)[0, 1] > 0.6
    assert one.is_mostly_noise and two.is_mostly_noise


def test_a_table_and_chosen_words():
    later = [[SWAPS.get(w, w) for w in line] for line in topic_lines(seed=1)]
    rows = [("new", line) for line in later] + [("old", line) for line in topic_lines()]
    Path("t.csv").write_text("when,body\n" + "".join(f"{w},{' '.join(s)}\n" for w, s in rows))
    Path("words.txt").write_text("Sea2\nnothing\n")
    flags = ["--text", "body", "--by", "when", "--lowercase", "--controls", 4, *QUICK_FLAGS]
    done = run("diff", "t.csv", *flags, "--words", "words.txt", "--words", "sky1,sea1", "--json")
    first, *others = (found := json.loads(done.stdout))["words"]
    assert (first["word"], first["significant"], found["mostly_noise"]) == ("sea2", True, False)
    assert first["count_a"] == sum(line.count("sea2") for line in later)
    assert sorted(other["word"] for other in others) == ["sea1", "sky1"]
    assert "'nothing'" in done.stderr
    with pytest.raises(w2v.W2VError, match="two values of --by, and body has"):
        w2v.diff("t.csv", text="when", by="body")
