import numpy as np
import pytest

import w2v
from tests.support import ARCHITECTURES, LOSSES, QUICK, TOPICS, topic_lines, topic_of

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
    assert np.array_equal(new.tables["tree"], old.tables["tree"])
    wider = np.pad(old.weights["positions"], ((2, 2), (0, 0)), constant_values=1)
    np.testing.assert_allclose(new.weights["positions"], wider, atol=1e-4)
    assert_new_words_joined_their_topics(w2v.train(LATER, init=old, **QUICK).vectors)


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
