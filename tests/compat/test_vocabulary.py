"""Choosing the vocabulary, and freezing part of it, as gensim does."""

from pathlib import Path

import gensim
import numpy as np
import pytest
from gensim.test.utils import lee_corpus_list

from tests.support import purity, topic_lines
from w2v import compat
from w2v.compat import KeyedVectors, Word2Vec, utils

BOTH = (compat.models, gensim.models)
LINES = topic_lines()
SMALL = {"vector_size": 16, "sample": 0, "workers": 1}


def rule(word, count, min_count):
    return {"t": utils.RULE_DISCARD, "z": utils.RULE_KEEP}.get(word[0], utils.RULE_DEFAULT)


@pytest.mark.parametrize("trim_rule", [None, rule])
@pytest.mark.parametrize(
    "options", [{}, {"max_vocab_size": 900}, {"max_final_vocab": 300}, {"sorted_vocab": 0}], ids=str
)
def test_the_words_and_their_counts_are_gensim_s(options, trim_rule):
    ours, theirs = models = [module.Word2Vec(vector_size=2, **options) for module in BOTH]
    for text, update in ((lee_corpus_list[:200], False), (lee_corpus_list[200:], True)):
        counts = []
        for model in models:
            model.build_vocab(text, update=update, keep_raw_vocab=True, trim_rule=trim_rule)
            counts.append(
                {key: model.wv.get_vecattr(key, "count") for key in model.wv.key_to_index}
            )
        assert counts[0] == counts[1] and ours.raw_vocab == dict(
            filter(lambda e: e[1], theirs.raw_vocab.items())
        )
        assert ours.effective_min_count == theirs.effective_min_count
        assert options.get("sorted_vocab", 1) or ours.wv.index_to_key == theirs.wv.index_to_key


@pytest.mark.parametrize(
    "options",
    [{"sorted_vocab": 0}, {"window": 99_999}, {"seed": None}, {"shrink_windows": False}],
    ids=str,
)
@pytest.mark.parametrize("kind", [Word2Vec, compat.FastText])
def test_it_trains_and_is_saved_with_what_libraries_pass(kind, options):
    model = kind(LINES, hashfxn=len, trim_rule=rule, **SMALL, **options)
    model.train(LINES[:2], epochs=1)
    model.secret = object()
    model.save("m", separately=[], sep_limit=0, ignore=["secret"], pickle_protocol=2)
    assert purity(kind.load("m").wv.as_w2v()) > 0.9


@pytest.mark.parametrize("options", [{}, {"sg": 1, "hs": 1}], ids=str)
def test_a_row_whose_lockf_is_zero_never_moves(options):
    Word2Vec(LINES, **SMALL).wv.vectors_for_all(["sea1", "sky2"]).save_word2vec_format("two.vec")
    model = Word2Vec(**SMALL, **options)
    model.build_vocab(LINES)
    model.wv.intersect_word2vec_format("two.vec")
    for lines in (LINES, LINES[:3]):  # a whole run, and then a small one
        before = model.wv.vectors.copy()
        model.train([*lines, ["sea1", "sky2", "sea0"]], epochs=1)
        model.save("m")
        model = Word2Vec.load("m")
        still = {
            key
            for key, row in model.wv.key_to_index.items()
            if (before[row] == model.wv[key]).all()
        }
        assert still >= {"sea1", "sky2"} and "sea0" not in still
    assert np.array_equal(model.wv["sea1"], KeyedVectors.load("two.vec")["sea1"])
    model.wv.vectors_lockf[:] = 1
    model.train(LINES, epochs=1)
    assert (before != model.wv.vectors).any(axis=1).all()


def test_rows_kept_free_and_the_attributes_of_keys():
    made = []
    for module in BOTH:
        kv = module.KeyedVectors(2, count=3, dtype=np.float16)
        assert [kv.add_vector(key, [n, 1]) for n, key in enumerate("abc")] == [0, 1, 2]
        for key, count in zip("abc", (1, 9, 5), strict=True):
            kv.set_vecattr(key, "count", count)
            kv.set_vecattr(key, "tag", key * 3)
        kv.sort_by_descending_frequency()
        kv.save("kv")
        kv = KeyedVectors.load("kv")
        made.append((kv.index_to_key, kv.vectors.tolist(), kv.get_vecattr("a", "tag")))
    assert made[0] == made[1] == (list("bca"), [[1, 1], [2, 1], [0, 1]], "aaa")
    kv = KeyedVectors(2, count=3)
    kv.add_vector("a", [1, 2])
    kv.save_word2vec_format("v")
    assert Path("v").read_text().split()[:3] == ["1", "2", "a"]


@pytest.mark.parametrize("deacc", [False, True])
def test_simple_preprocess(deacc):
    text = "Don't—Šéf_2nd _x a 12 ab3cd İzmir ｆｕｌｌ x² internationalisations नमस्ते 東京タワー"
    for doc in (text, text.encode() + b"\xff ok"):
        assert utils.simple_preprocess(doc, deacc) == gensim.utils.simple_preprocess(doc, deacc)


def test_a_folder_of_sentences_and_text8():
    Path("texts").mkdir()
    for name, lines in (("b.txt.gz", LINES[:5]), ("a.txt", LINES[5:9])):
        utils.save_as_line_sentence(lines, f"texts/{name}")
    theirs = gensim.models.word2vec
    assert list(compat.PathLineSentences("texts", 4, 3)) == list(
        theirs.PathLineSentences("texts", 4, 3)
    )
    Path("text8").write_text(" ".join(word for line in LINES for word in line))
    assert list(compat.Text8Corpus("text8", 70)) == list(theirs.Text8Corpus("text8", 70))
