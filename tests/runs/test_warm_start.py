from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gensim.test.utils import datapath

import w2v
from tests.support import ARCHITECTURES, LOSSES, QUICK, TOPICS, may_warn, topic_lines, topic_of
from w2v.word2vec.losses.hierarchical.trees import grow_tree, huffman_tree, paths_of

# Each topic's word 3 gets a new name, and `sky` is no longer spoken of.
NEW_NAMES = {f"{topic}3": f"new{i}" for i, topic in enumerate(TOPICS[:-1])}
LATER = [
    [NEW_NAMES.get(w, w) for w in line]
    for line in topic_lines(seed=2)
    if topic_of(line[0]) != "sky"
]


def assert_new_words_joined_their_topics(vectors):
    for old, new in NEW_NAMES.items():
        assert {topic_of(word) for word, _ in vectors.similar(new, 3)} == {topic_of(old)}


@pytest.mark.parametrize("freeze", [False, True])
@pytest.mark.parametrize("file", ["old.w2v", "old.vec"])
@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("loss", LOSSES)
def test_new_words_land_near_the_right_old_ones(corpus, loss, arch, file, freeze):
    old = w2v.train(corpus, output=file, loss=loss, arch=arch, **QUICK).vectors
    w2v.train(LATER, init=file, freeze=freeze, output="new.w2v", loss=loss, arch=arch, **QUICK)
    new = w2v.load("new.w2v")
    assert new.words[:72] == old.words
    assert np.array_equal(new.matrix[:72], old.matrix) == freeze
    assert_new_words_joined_their_topics(new)


@pytest.mark.parametrize("loss", LOSSES)
def test_with_no_new_words_the_output_side_and_the_settings_carry_over(corpus, loss):
    old = w2v.train(corpus, loss=loss, lowercase=True, **QUICK)
    new = w2v.train(topic_lines(seed=3), init=old, lr=1e-9, epochs=1, sample=0)
    assert (new.config.loss, new.config.dim, new.config.lowercase) == (loss, 16, True)
    for name, matrix in old.weights.items():
        np.testing.assert_allclose(new.weights[name], matrix, atol=1e-4)


def test_positions_and_a_learned_tree_carry_over(corpus):
    old = w2v.train(corpus, arch="cbow", positions=True, loss="hs", tree="learned", **QUICK)
    new = w2v.train(topic_lines(seed=3), init=old, window=7, lr=1e-9, epochs=1, sample=0)
    assert np.array_equal(new.parts["tree"], old.parts["tree"])
    wider = np.pad(old.weights["positions"], ((2, 2), (0, 0)), constant_values=1)
    np.testing.assert_allclose(new.weights["positions"], wider, atol=1e-4)
    assert_new_words_joined_their_topics(w2v.train(LATER, init=old, **QUICK).vectors)


def test_whole_windows_are_stored_and_carry_over(corpus):
    whole = w2v.train(corpus, shrink_windows=False, window=3, output="m.w2v", **QUICK)
    shrunk = w2v.train(corpus, window=3, **QUICK)
    # A line of ten words has 48 pairs within a radius of 3, 34 within 2 and 18 within 1.
    for model, pairs in ((whole, 48), (shrunk, (48 + 34 + 18) / 3)):
        assert model.epochs[0]["pairs"] == pytest.approx(2000 * pairs, rel=0.05)
    assert not w2v.train(LATER, init="m.w2v", **QUICK).config.shrink_windows


@pytest.mark.parametrize("settings", [{}, {"loss": "adaptive"}, {"subwords": "4-5"}], ids=str)
def test_only_the_listed_words_are_frozen_even_after_a_checkpoint(corpus, settings):
    old = w2v.train(corpus, output="old.w2v", **settings, **QUICK).vectors
    Path("fixed.txt").write_text("sea1\r\nfarm3\r\n")

    def interrupt(model):
        raise KeyboardInterrupt

    start = {"init": "old.w2v", "freeze_words": "fixed.txt", "checkpoint": "c.w2v"}
    with pytest.raises(KeyboardInterrupt):
        w2v.train(topic_lines(seed=3), on_epoch=interrupt, **start, **QUICK)
    new = w2v.train(topic_lines(seed=3), resume="c.w2v").vectors
    assert {word for word in old if np.array_equal(old[word], new[word])} == {"sea1", "farm3"}


def test_frozen_words_that_the_start_lacks_are_named(model_file):
    with pytest.warns(w2v.W2VWarning, match="lacks 1 word.*'zebra'"):
        w2v.train(LATER, init=model_file, freeze_words=["sea1", "zebra"], **QUICK)
    with pytest.raises(w2v.W2VError, match="names no word"):
        w2v.train(LATER, init=model_file, freeze_words=[])
    with pytest.raises(w2v.SettingsError, match="or --freeze-words"):
        w2v.train(LATER, init=model_file, freeze=True, freeze_words=["sea1"])
    with pytest.raises(w2v.SettingsError, match="--freeze-words needs --init"):
        w2v.train(LATER, freeze_words=["sea1"])


def test_a_frozen_subword_model_keeps_its_words(corpus):
    old = w2v.train(corpus, subwords="3-4", **QUICK)
    new = w2v.train(LATER, init=old, freeze=True, **QUICK)
    assert np.array_equal(new.vectors.matrix[:72], old.vectors.matrix)
    assert len(new.words) == 77


@pytest.mark.parametrize(
    ("settings", "cause"), [({"dim": 8}, "--dim 8 .* 16"), ({"subwords": "3-6"}, "--subwords")]
)
def test_a_setting_that_does_not_fit_is_named(model_file, settings, cause):
    with pytest.raises(w2v.W2VError, match=cause):
        w2v.train(LATER, init=model_file, **settings)


STILL = {"lr": 1e-9, "epochs": 1, "sample": 0, "threads": 1}


@pytest.mark.parametrize("added", [1, 30, 400])
@pytest.mark.parametrize(
    "settings",
    [
        {"loss": "hs"},
        {"loss": "hs", "tree": "learned"},
        {"loss": "adaptive"},
        {"loss": "adaptive", "max_vocab": 12},
        {"loss": "adaptive", "cutoffs": "9,30", "div": 2},
        {"loss": "softmax"},
    ],
)
@may_warn("collapsed")
def test_new_words_join_the_output_side_and_what_it_learned_stays(
    corpus, held_out, settings, added
):
    old = w2v.train(corpus, **QUICK | settings)
    kept = [[word for word in line if word in old.words] for line in topic_lines()]
    lines = kept + [[f"new{i}", "sea0"] for i in range(added)]
    new = w2v.train(lines, init=old, min_count=1, output="new.w2v", **STILL)
    assert len(new.words) == len(old.words) + added
    before, after = (w2v.evaluate_perplexity(m, held_out).perplexity for m in (old, "new.w2v"))
    # Untrained, the new words can take at most their share of the probability.
    assert before * 0.999 < after < before * max(1.1, 1.3 * len(new.words) / len(old.words))
    trained = w2v.train(lines, init=old, min_count=1, epochs=1, sample=0, threads=1)
    assert w2v.evaluate_perplexity(trained, held_out).perplexity < 1.1 * before


def test_a_grown_tree_is_whole_and_puts_a_common_new_word_near_the_top():
    shares = 1 / np.arange(1.0, 1001)
    tree = huffman_tree(shares / shares.sum())
    shares = np.concatenate([shares, [0.5], np.full(2500, 1e-4)])
    grown = grow_tree(tree, shares / shares.sum())
    depths = np.diff(paths_of(grown, len(shares)).starts)
    assert (0.5**depths).sum() == pytest.approx(1)
    assert np.array_equal(grown[len(shares) :][:999], tree[1000:])
    assert depths[1000] <= 6 and depths.max() <= np.diff(paths_of(tree, 1000).starts).max() + 2


@may_warn("earlier words are not")
def test_aligned_vectors_pass_on_their_spelling_and_their_n_grams(corpus):
    spelling = {"tokenize": "words", "lowercase": True, "phrases": [(1, "sea0", "sea1")]}
    old = w2v.train(corpus, subwords="3-4", **spelling, **QUICK)
    (aligned := w2v.align(old, w2v.train(corpus, **QUICK)).vectors).save("aligned.w2v")
    new = w2v.train(w2v.Texts(["SEA0 Sea1, Farm2!"] * 9), init="aligned.w2v", center=False, **STILL)
    assert (new.words, new.config.tokenizer) == (old.words, old.config.tokenizer)
    for word in ("sea0_sea1", "farm2", "mussic3"):
        np.testing.assert_allclose(new.vectors[word], aligned[word], atol=1e-4)


@pytest.mark.parametrize("given", [{}, {"subwords": "3-4"}, {"freeze": True}])
def test_a_blend_passes_on_its_n_grams(corpus, given):
    old = w2v.train(corpus, preset="best", subwords="3-4", **QUICK)
    new = w2v.train(LATER, init=old, center=False, **STILL | given)
    assert (new.config.subwords, new.config.window) == ((3, 4), 8)
    np.testing.assert_allclose(
        new.vectors.matrix[:72], old.vectors.matrix, atol=0 if "freeze" in given else 1e-4, rtol=0
    )
    assert old.vectors.similarity("mussic3", new.vectors["mussic3"]) > 0.9


@may_warn("collapsed", "earlier words are not")
def test_fasttext_s_model_passes_on_its_n_grams():
    theirs = w2v.load(path := datapath("lee_fasttext_new.bin"))
    new = w2v.train(LATER, init=path, center=False, **STILL)
    for word in ("the", "governments"):
        np.testing.assert_allclose(new.vectors[word], theirs[word], atol=1e-4)


def test_a_log_s_order_is_kept_when_other_columns_are_given():
    rows = [(n, item, time) for n, line in enumerate(LATER) for time, item in enumerate(line)]
    log = pd.DataFrame(rows, columns=["user", "item", "time"])
    old = w2v.train(log, group_by="user", item="item", order_by="time", **QUICK)
    later = log.rename(columns={"user": "member"})
    new = w2v.train(later, init=old, group_by="member", **QUICK)
    assert (new.config.item, new.config.order_by, new.config.has_baskets) == ("item", "time", False)
    assert w2v.train(LATER, init=old, **QUICK).config.has_items
    with pytest.warns(w2v.W2VWarning, match="this run is on baskets"):
        assert w2v.train(log, init=old, window="all", **QUICK).config.has_whole_baskets
