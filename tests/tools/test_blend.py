import numpy as np
import pytest

import w2v
from tests.support import QUICK, random_vectors, run

WORDS = [f"w{i}" for i in range(60)]


def cosines(matrix):
    units = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    return units @ units.T


def test_at_full_width_a_cosine_is_the_mean_of_the_sides_on_their_shared_words():
    a, b = random_vectors([*WORDS, "a"], 5), random_vectors(["b", *WORDS[::-1]], 9, seed=1)
    a.save("a.vec")
    w2v.Vectors(b.words, 100 * b.matrix + 7).save("b.bin")
    run("blend", "a.vec", "b.bin", "--dim", 14, "-o", "both.npy")
    both = w2v.load("both.npy")
    expected = sum(cosines(side[WORDS] - side[WORDS].mean(axis=0)) for side in (a, b)) / 2
    assert both.words == WORDS
    np.testing.assert_allclose(cosines(both.matrix), expected, atol=1e-5)


def test_a_narrower_blend_is_the_best_of_its_rank():
    sides = [random_vectors(WORDS, 7, seed) for seed in range(3)]
    whole, narrow = w2v.blend(sides, dim=21).matrix, w2v.blend(sides).matrix
    left, values, _ = np.linalg.svd(whole, full_matrices=False)
    best = left[:, :7] * values[:7]
    np.testing.assert_allclose(narrow @ narrow.T, best @ best.T, atol=1e-4)


def test_an_unseen_word_is_blended_as_a_known_one_would_be(corpus):
    sides = [
        w2v.train(corpus, subwords="3-4", center=False, seed=s, **QUICK).vectors for s in (1, 2)
    ]
    w2v.blend(sides, dim=32).save("both.w2v")
    words = ["mussic3", "sea1"]
    expected = sum(cosines(side[words] - side.matrix.mean(axis=0)) for side in sides) / 2
    np.testing.assert_allclose(cosines(w2v.load("both.w2v")[words]), expected, atol=1e-5)


def test_what_cannot_be_blended():
    a = random_vectors(WORDS)
    for sides, dim, cause in (
        ([a], None, "two sets"),
        (a, None, "two sets"),
        ([a, a], 15, "1 to 14"),
    ):
        with pytest.raises(w2v.SettingsError, match=cause):
            w2v.blend(sides, dim=dim)
    with pytest.raises(w2v.W2VError, match="share no words"):
        w2v.blend([a, random_vectors(["x", "y"])])
