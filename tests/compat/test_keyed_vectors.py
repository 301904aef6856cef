"""The same answers as gensim's, on the same vectors."""

import inspect
import subprocess
import sys

import gensim
import numpy as np
import pytest
from gensim.test.utils import datapath

from w2v import compat

WORDS = ["police", "man", "said", "fire"]
QUERIES = """
kv.most_similar("man")
kv.most_similar(positive=["he", "woman"], negative=["man"], topn=3)
kv.most_similar([("police", 2.0), "fire", kv["man"]], ["said"], restrict_vocab=500)
kv.most_similar(kv["man"], clip_start=100, clip_end=900)
kv.most_similar(negative="man", topn=0)
kv.most_similar("man", topn=None)
kv.most_similar(7)
kv.most_similar_cosmul(["he", "woman"], ["man"])
kv.most_similar_cosmul([kv["he"]], topn=None)
kv.similar_by_word("man", 3), kv.similar_by_key("man"), kv.similar_by_vector(kv["man"] + kv["he"])
kv.most_similar_to_given("fire", WORDS[:3])
kv.similarity("man", "said"), kv.distance("man", "said")
kv.n_similarity(WORDS[:2], [*WORDS[2:], "unheard-of"])
kv.distances("man"), kv.distances(kv["man"], WORDS), kv.cosine_similarities(kv["he"], kv[WORDS])
kv.doesnt_match([*WORDS, "unheard-of"]), kv.rank_by_centrality(WORDS, use_norm=False)
kv.rank("man", "fire"), kv.closer_than("man", "police")
kv.get_mean_vector([*WORDS, "unheard-of"]), kv.get_mean_vector(WORDS, [1, -2, 3, 4], False, True)
kv.get_mean_vector(["man", np.nan, None, 1.5]), kv.n_similarity(["man", np.nan], WORDS)
kv.most_similar("he"), kv.vectors[:50].__imul__(3), kv.distances("man"), kv.rank("man", "fire")
kv.vectors, kv.index_to_key, kv.key_to_index, kv.vector_size, len(kv), str(kv)
kv.get_vector("man", norm=True), kv.get_normed_vectors(), kv[3], kv.get_index("x y", -1)
kv.get_vecattr("man", "count"), "man" in kv, "MAN" in kv, kv.has_index_for(10**6)
kv.vectors_for_all(["man", "x y", "he", "man"]).vectors
kv.add_vectors(["new", "man"], kv[WORDS[:2]], replace=True), kv.most_similar("said"), kv["new"]
kv.evaluate_word_analogies(datapath("questions-words.txt"))
kv.evaluate_word_analogies(datapath("questions-words.txt"), 2000, False, dummy4unknown=True)
kv.evaluate_word_analogies(datapath("questions-words.txt"), None)
kv.evaluate_word_analogies(datapath("questions-words.txt"), 3)
kv.evaluate_word_analogies(datapath("questions-words.txt"), 3, dummy4unknown=True)
kv.evaluate_word_pairs(datapath("simlex999.txt"), restrict_vocab=None)[2]
list(map(tuple, kv.evaluate_word_pairs(datapath("wordsim353.tsv"))[:2]))
kv.evaluate_word_pairs(datapath("simlex999.txt"), restrict_vocab=2000)[2]
"""


def assert_alike(ours, theirs):
    if isinstance(theirs, list | tuple):
        assert type(ours) is type(theirs) and len(ours) == len(theirs)
        for pair in zip(ours, theirs, strict=True):
            assert_alike(*pair)
    elif isinstance(theirs, float | np.floating | np.ndarray):
        np.testing.assert_allclose(ours, theirs, atol=1e-5, rtol=1e-4)
    else:
        assert ours == theirs


@pytest.mark.parametrize("query", QUERIES.strip().splitlines())
def test_a_query(news_vectors, query):
    loaded = (m.KeyedVectors.load_word2vec_format(news_vectors) for m in (compat, gensim.models))
    assert_alike(*(eval(query, globals() | {"kv": kv}) for kv in loaded))


@pytest.mark.parametrize(
    "query", ['kv["x y"]', 'kv.most_similar("x y")', 'kv.similarity("man", "x y")']
)
def test_an_unknown_key(news_vectors, query):
    with pytest.raises(KeyError, match="x y"):
        eval(query, {"kv": compat.KeyedVectors.load(news_vectors)})


@pytest.mark.parametrize("name", ["Word2Vec", "FastText", "KeyedVectors"])
def test_the_arguments_and_their_defaults_are_gensim_s(name):
    ours, theirs = getattr(compat, name), getattr(gensim.models, name)
    own = {"save", "load", "word_vec", "intersect_word2vec_format", "as_w2v"}

    def parameters(function):
        listed = inspect.signature(function).parameters.values()
        return [
            (p.name, p.default) for p in listed if p.kind != p.VAR_KEYWORD and p.name != "min_count"
        ]

    for method in ["__init__", *(m for m in dir(ours) if m[0] != "_" and m not in own)]:
        if callable(getattr(ours, method)):
            assert parameters(getattr(ours, method)) == parameters(getattr(theirs, method)), method


@pytest.mark.parametrize("options", [{}, {"binary": True}, {"write_header": False}])
def test_each_reads_what_the_other_writes(news_vectors, options):
    for writer, reader in ((compat, gensim.models), (gensim.models, compat)):
        kv = writer.KeyedVectors.load_word2vec_format(news_vectors, limit=99)
        kv.set_vecattr(kv.index_to_key[5], "count", 5000)
        kv.save_word2vec_format("v", "counts", **options)
        reading = {"binary": "binary" in options, "no_header": "write_header" in options}
        again = reader.KeyedVectors.load_word2vec_format("v", "counts", **reading)
        assert again.get_vecattr(again.index_to_key[0], "count") == 5000
        assert np.array_equal(again[kv.index_to_key], kv.vectors)


def test_fasttext_s_models():
    path = datapath("lee_fasttext_new.bin")
    ours, theirs = (
        compat.load_facebook_vectors(path),
        gensim.models.fasttext.load_facebook_vectors(path),
    )
    assert "governmints" in ours and "governmints" not in ours.key_to_index
    assert_alike(ours[["the", "governmints"]], theirs[["the", "governmints"]])
    assert "vectors" not in vars(ours)
    assert_alike(
        ours.most_similar("governmints", topn=3), theirs.most_similar("governmints", topn=3)
    )


def test_it_never_imports_gensim():
    code = "import sys, w2v.compat; sys.exit('gensim' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
