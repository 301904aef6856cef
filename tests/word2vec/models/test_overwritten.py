"""What is loaded in Python keeps its answers, whatever then happens to its file."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.support import QUICK, labelled_topics, random_vectors, topic_lines
from w2v.compat import KeyedVectors, fasttext
from w2v.compat.models.fasttext import load_facebook_vectors


def ruin(path):
    """In place, as `cp` does. Reading past a new end would kill the process."""
    with open(path, "r+b") as file:
        file.write(bytes(os.path.getsize(path)))


@pytest.mark.parametrize("load", [w2v.load_model, w2v.load_any, fasttext.load_model])
def test_a_classifier(load):
    w2v.supervised(labelled_topics(200), output="m.w2v")
    expected, model = repr(load(shutil.copy("m.w2v", "copy")).predict("sea1", k=3)), load("m.w2v")
    ruin("m.w2v")
    assert repr(model.predict("sea1", k=3)) == expected


@pytest.mark.parametrize(
    ("format", "load"),
    [
        ("w2v", w2v.load),
        ("w2v", KeyedVectors.load),
        ("fasttext", w2v.load),
        ("fasttext", load_facebook_vectors),
    ],
)
def test_vectors_with_ngrams(format, load):
    w2v.train(topic_lines(), subwords="3-4", buckets=500, output="m", format=format, **QUICK)
    words = ["sea1", "sea123"]
    expected, vectors = np.array(load("m")[words]), load("m")
    ruin("m")
    assert expected.all() and np.array_equal(vectors[words], expected)


@pytest.mark.parametrize("name", ["v.npy", "v.w2v"])
@pytest.mark.parametrize("mmap", [False, True])
def test_only_mmap_maps_the_file(name, mmap):
    random_vectors(["a", "b"]).save(name)
    vectors = w2v.load(name, mmap=mmap)
    ruin(name)
    assert vectors.matrix.any() != mmap


def test_the_arrays_beside_a_pickle_of_gensim_s():
    import gensim

    saved = gensim.models.KeyedVectors(3)
    saved.add_vectors(["a", "b"], np.ones((2, 3)))
    saved.save("k", sep_limit=1)
    vectors = w2v.load("k")
    ruin(Path("k.vectors.npy"))
    assert vectors.matrix.all()
