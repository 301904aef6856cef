import pickle
import tracemalloc
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from gensim.models import KeyedVectors

import w2v
from tests.support import QUICK, may_warn, random_vectors, run, topic_lines, topic_of
from w2v.vectors import search


def assert_same_answers(ours, theirs):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    np.testing.assert_allclose([c for _, c in ours], [c for _, c in theirs], atol=1e-5)


def test_neighbours_and_analogies_equal_gensim_s(news_vectors):
    ours, theirs = w2v.load(news_vectors), KeyedVectors.load_word2vec_format(news_vectors)
    for word, found in zip(ours.words[:50], ours.similar_to_each(ours.words[:50]), strict=True):
        assert_same_answers(found, theirs.most_similar(word))
    assert_same_answers(
        ours.analogy("man", "he", "woman"), theirs.most_similar(["he", "woman"], ["man"])
    )


def test_k_may_exceed_the_vocabulary_and_a_zero_row_is_no_neighbour():
    vectors = w2v.Vectors("abc", [[1, 0], [0, 0], [-2, 0]])
    assert vectors.similar("a", 10) == [("c", -1)]


def test_all_neighbours_need_no_square_matrix():
    vectors = random_vectors([f"w{i}" for i in range(12_000)])
    tracemalloc.start()
    assert sum(1 for _ in vectors.similar_to_each(vectors.words, 1)) == 12_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12_000**2 * 4 / 5


def test_a_model_normalises_queries_and_suggests_spellings(model_file):
    vectors = w2v.load(model_file)
    assert vectors.similar("SEA1") == vectors.similar("sea1")
    np.testing.assert_allclose(
        vectors.embed("Sea1 unknown FARM2"), (vectors["sea1"] + vectors["farm2"]) / 2
    )
    with pytest.raises(KeyError, match=r"'muzic1' is not in the vocabulary.*music1"):
        vectors["muzic1"]


@pytest.mark.parametrize("seed", range(3))
def test_clusters_are_the_topics(model_file, seed):
    classes = w2v.cluster(w2v.load(model_file), 6, seed=seed)
    assert (
        len({(topic_of(word), number) for word, number in classes.items()})
        == len(set(classes.values()))
        == 6
    )


def test_alignment_recovers_a_rotation_and_carries_unshared_words():
    target = random_vectors([f"w{i}" for i in range(50)])
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(7, 7)))[0]
    source = w2v.Vectors(target.words[::-1], target.matrix[::-1] @ rotation)
    result = w2v.align(source, target.top(30))
    assert (result.shared, round(result.cosine, 4)) == (30, 1)
    np.testing.assert_allclose(result.vectors.matrix[::-1], target.matrix, atol=1e-5)
    with pytest.raises(w2v.W2VError, match="share no words"):
        w2v.align(source, random_vectors(["other"]))


def test_words_stay_text_in_a_plot():
    words = ["$x$", "<b>", "=1+1", "naïve", "слово", "_a", "$\\frac$"]
    w2v.plot(random_vectors([*words, "a\x01"]), words[:1], "map.svg")
    assert set(words) <= {element.text for element in ElementTree.parse("map.svg").iter()}
    w2v.plot(random_vectors(words), words[:1], "map.png", k=0)
    assert Path("map.png").read_bytes().startswith(b"\x89PNG")


def test_a_character_with_no_font_is_warned_of():
    with pytest.warns(w2v.W2VWarning, match="no installed font"):
        w2v.plot(random_vectors(["\U0010fffd", "b"]), ["b"], "map.png")


def test_close_spellings_are_sought_only_if_the_message_is_read(monkeypatch):
    vectors, searches = random_vectors(["music"]), []
    monkeypatch.setattr("difflib.get_close_matches", lambda *_: searches.append(1) or ["music"])
    with pytest.raises(KeyError) as raised:
        vectors["muzic"]
    assert not searches
    assert "music" in str(pickle.loads(pickle.dumps(raised.value)))


@pytest.mark.parametrize("through", ["pickle", "file"])
def test_unseen_words_survive_normalising_aligning_and_storing(corpus, through):
    w2v.train(corpus, subwords="3-5", output="m.w2v", **QUICK)
    vectors = w2v.load("m.w2v")
    aligned, unseen = w2v.align(vectors, random_vectors(vectors.words, 16)), vectors["mussic3"]
    for changed, expected in (
        (vectors, unseen),
        (vectors.normalized(), unseen / np.linalg.norm(unseen)),
        (aligned.vectors, unseen @ aligned.rotation),
    ):
        changed.save(path := f"{id(changed)}.w2v")  # Windows cannot replace a mapped file
        again = w2v.load(path) if through == "file" else pickle.loads(pickle.dumps(changed))
        np.testing.assert_allclose(again["mussic3"], expected, atol=1e-6)
        assert again.get("zzzz") is None


def test_a_mistaken_call_is_told_the_right_one(corpus, model_file):
    with pytest.warns(w2v.W2VWarning, match="embed_many"):
        w2v.load(model_file).embed(["sea1 sea2", "farm1 farm2"])
    with pytest.raises(KeyError, match="--plus"):
        w2v.load(model_file).similar("sea1 - sea2 + farm1")
    with pytest.warns(w2v.W2VWarning, match="--plus"):
        w2v.train(corpus, subwords="3-4", **QUICK).vectors.similar("sea1 - sea2 + farm1")


def test_a_model_or_a_path_stands_for_its_vectors(model_file):
    model = w2v.load_model(model_file)
    assert w2v.cluster(model, 3) == w2v.cluster(model_file, 3) == w2v.cluster(model.vectors, 3)
    assert w2v.align(model, model).cosine == pytest.approx(1)
    with pytest.raises(w2v.SettingsError, match="expected a Model"):
        w2v.evaluate_perplexity(model.vectors, [["sea1", "sea2"]])


@pytest.mark.parametrize(("columns", "k"), [(1, 1), (5, 9), (700, 3), (5000, 200)])
def test_the_largest_scores_come_in_order_and_the_earlier_wins_a_tie(columns, k):
    scores = np.random.default_rng(0).integers(50, size=(4, columns)).astype(np.float32)
    scores[1], scores[2, ::2], scores[3, ::3] = 7, -np.inf, np.nan
    for row, (places, values) in zip(scores, search.top_k(scores, k), strict=True):
        assert places == sorted(np.flatnonzero(np.isfinite(row)), key=lambda i, r=row: -r[i])[:k]
        assert values == row[places].tolist()


def test_further_queries_equal_gensim_s(news_vectors):
    ours, theirs = w2v.load(news_vectors), KeyedVectors.load_word2vec_format(news_vectors)
    words = ["police", "man", "said", "fire"]
    assert ours.similarity("man", "said") == pytest.approx(
        theirs.similarity("man", "said"), abs=1e-6
    )
    assert ours.odd_one_out(words) == theirs.doesnt_match(words)
    assert np.array_equal(ours[words], theirs[words])
    assert_same_answers(ours.similar(ours["man"]), theirs.similar_by_vector(theirs["man"]))
    assert_same_answers(
        ours.similar("police", plus=words[1:3], minus="fire"),
        theirs.most_similar(words[:3], ["fire"]),
    )
    assert ours.similar("fire", 1, among=words)[0][0] == theirs.most_similar_to_given(
        "fire", words[:3]
    )
    texts = [words, words[:1], ["unheard-of"], words * 2000]
    expected = [
        theirs[words].mean(axis=0),
        theirs["police"],
        np.zeros(32),
        theirs[words].mean(axis=0),
    ]
    np.testing.assert_allclose(ours.embed_many(texts), expected, atol=1e-6)


@pytest.mark.parametrize(
    "content", ["w{0} m{0}\n", "w{0}\tm{0}\t0.5\r\n", '{0},"w{0}",m{0}\n', "w{0};m{0}\n"]
)
@may_warn("shared words")
def test_a_dictionary_aligns_spaces_that_share_no_word(content):
    source = random_vectors([f"w{i}" for i in range(50)])
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(7, 7)))[0]
    w2v.Vectors([f"m{i}" for i in range(50)], source.matrix @ rotation).save("target.vec")
    source.save("source.vec")
    Path("pairs").write_text("".join(content.format(i) for i in [*range(20), 99]))
    run("align", "source.vec", "target.vec", "--dictionary", "pairs", "-o", "aligned.vec")
    found = run("similar", "aligned.vec", "w40", "--in", "target.vec", "-k", 1)
    assert found.stdout == "w40\tm40\t1.0000\n"
    with pytest.raises(w2v.W2VError, match="20 would fit the other way round"):
        w2v.align("target.vec", source, dictionary="pairs")
    assert w2v.align(source, "target.vec", dictionary={"w1": "m1", "w2": "m2"}).shared == 2


@pytest.mark.parametrize(
    "content", ["a\nb, c\nzz\n", 'word,n\r\n"a",1\r\n"b, c",2\r\n', "\ufeffa\t9\nb, c\t8\nzz\t7"]
)
def test_neighbours_among_the_words_of_a_file(content):
    w2v.Vectors(["a", "b, c", "d", "e"], [[1, 0], [0, 1], [1, 2], [1, 2.1]]).save("v.w2v")
    Path("list").write_text(content, encoding="utf-8")
    done = run("similar", "v.w2v", "d", "a", "--among", "list")
    assert [row.split("\t")[1] for row in done.stdout.splitlines()] == ["b, c", "a", "b, c"]
    assert "passed over 1 unknown" in done.stderr


def test_the_similarity_of_pairs_typed_in_any_way():
    w2v.Vectors(["a", "b, c", "d"], [[1, 0], [0, 1], [3, 4]]).save("v.w2v")
    assert run("similarity", "v.w2v", "a", "d").stdout == "a\td\t0.6000\n"
    done = run("similarity", "v.w2v", input='a d\n\nd\tb, c\t9\na zz\n"b, c",a\n', code=1)
    assert done.stdout == "a\td\t0.6000\nd\tb, c\t0.8000\nb, c\ta\t0.0000\n"
    assert "'zz' is not in the vocabulary" in done.stderr
    assert "line 2: expected two" in run("similarity", "v.w2v", input="a d\na\n", code=1).stderr


@pytest.mark.parametrize(
    "settings", [{}, {"tokenize": "words", "lowercase": True, "subwords": "3-4"}]
)
def test_many_texts_get_the_vectors_that_each_gets_alone(corpus, settings, monkeypatch):
    vectors = w2v.train(corpus, **QUICK | settings).vectors
    odd = ["", "zzz", "Sea1,sky2\xa0farm3\nseaa4\x1fsky1", "sea1 sky2 " * 20_000, "sea1\x1esea2"]
    texts = [*odd, *map(" ".join, topic_lines(3000))][::-1]
    alone = np.array([vectors.embed(text) for text in texts])
    monkeypatch.setattr("w2v.vectors.store._WORTH_COMPILED_CODE", 0)
    for size in (3000, 3004):
        monkeypatch.setattr("w2v.vectors.store._BATCH_OF_TEXTS", size)
        np.testing.assert_allclose(vectors.embed_many(texts), alone, atol=1e-5)
