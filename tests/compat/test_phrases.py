"""`Phrases` against gensim's."""

import gensim.models.phrases
import pytest
from gensim.test.utils import datapath, lee_corpus_list

import w2v
from w2v.compat import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phrases, Unsupported, Word2Vec

TEXT = [*lee_corpus_list, [], ["of"], *[["cafe\u0301", "of", "the", "\n", "new_york", "of"]] * 9]


def by_count(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return bigram_count / worda_count + 1 / corpus_word_count


@pytest.mark.parametrize(
    "connector_words", [(), ENGLISH_CONNECTOR_WORDS], ids=["plain", "connectors"]
)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"min_count": 2, "threshold": 0.4, "scoring": "npmi", "delimiter": " "},
        {"threshold": 0.9, "scoring": by_count},
    ],
    ids=["default", "npmi", "own"],
)
def test_two_passes_give_gensim_s_counts_scores_and_sentences(options, connector_words):
    assert ENGLISH_CONNECTOR_WORDS == gensim.models.phrases.ENGLISH_CONNECTOR_WORDS
    text = TEXT
    for _ in range(2):
        ours, theirs = (
            kind(iter(text[:200]), connector_words=connector_words, **options)
            for kind in (Phrases, gensim.models.Phrases)
        )
        for each in (ours, theirs):
            each.add_vocab(text[200:])
        assert (ours.vocab, ours.corpus_word_count) == (theirs.vocab, theirs.corpus_word_count)
        assert ours.export_phrases() == theirs.export_phrases() != {}
        assert ours.find_phrases(text) == theirs.find_phrases(text)
        assert list(ours.freeze()[text]) == list(theirs.freeze()[text])
        assert ours[iter(text[0])] == ours[text][0] == theirs[text[0]]
        text = list(ours[text])


@pytest.mark.parametrize("saver", [Phrases, gensim.models.Phrases])
@pytest.mark.parametrize("name", ["p", "p.gz"])
def test_ours_and_gensim_s_are_loaded(saver, name):
    phrases = saver(TEXT, connector_words=["of", "the"], scoring="npmi", threshold=0.5)
    for saved, kind in ((phrases, Phrases), (phrases.freeze(), FrozenPhrases)):
        saved.save(name)
        loaded = Phrases.load(name)
        assert type(loaded) is kind and loaded.find_phrases(TEXT) == saved.find_phrases(TEXT)


@pytest.mark.parametrize("name", ["phrases-3.6.0.model", "phraser-3.6.0.model"])
def test_those_of_gensim_3(name):
    sentence = ["graph", "minors", "survey", "human", "interface"]
    assert Phrases.load(datapath(name))[sentence] == ["graph_minors", "survey", "human_interface"]


def test_a_scoring_function_is_never_saved_or_loaded():
    ours, theirs = (
        kind(TEXT, scoring=by_count, threshold=0.9) for kind in (Phrases, gensim.models.Phrases)
    )
    with pytest.raises(Unsupported, match="scoring function"):
        ours.save("p")
    theirs.save("p")
    with pytest.raises(Unsupported, match="by_count"):
        Phrases.load("p")
    ours.freeze().save("p")
    assert list(FrozenPhrases.load("p")[TEXT]) == list(theirs.freeze()[TEXT])
    Word2Vec([list("abc")] * 50, sample=0, vector_size=2).save("m")
    with pytest.raises(Unsupported, match="no phrases"):
        Phrases.load("m")


def test_pairs_are_counted_within_each_sequence():
    counted = w2v.count_pairs([[1, "", 1, ""], [], [""], iter([None, 1])])
    assert set(counted) == {(1, "", 2), ("", 1, 1), (None, 1, 1)}
    assert not list(w2v.count_pairs([]))
