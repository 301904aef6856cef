import math
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

import w2v
from tests.support import QUICK, run
from w2v.corpus import idfile
from w2v.phrases.stored import read_stop_words


def city_lines():
    generator = np.random.default_rng(0)
    units = [*(f"w{i}" for i in range(300)), *["new york city", "of the", "ha ha ha"] * 3]
    return [" ".join(generator.choice(units, 8)).split() for _ in range(1500)]


def join_plainly(lines, scoring, threshold):
    counts = Counter(word for line in lines for word in line)
    pairs, total = Counter(pair for line in lines for pair in pairwise(line)), counts.total()

    def score(a, b):
        if scoring == "npmi":
            return math.log(pairs[a, b] * total / counts[a] / counts[b]) / math.log(
                total / pairs[a, b]
            )
        return (pairs[a, b] - 5) * total / counts[a] / counts[b]

    for line in map(list, lines):
        joined = []
        while line:
            is_phrase = (
                len(line) > 1 and pairs[line[0], line[1]] >= 5 and score(*line[:2]) > threshold
            )
            joined.append("_".join(line[: 1 + is_phrase]))
            del line[: 1 + is_phrase]
        yield joined


@pytest.mark.parametrize("block", [5, 1 << 18])
@pytest.mark.parametrize(("scoring", "threshold"), [("word2phrase", 10), ("npmi", 0.5)])
def test_two_passes_equal_the_formula_applied_greedily(monkeypatch, scoring, threshold, block):
    monkeypatch.setattr(idfile, "BLOCK_IDS", block)
    monkeypatch.setattr("w2v.phrases.pairs._PAIRS_PER_MERGE", 3000)
    text = w2v.PhraseText(city_lines())
    text.learn(scoring=scoring, threshold=threshold, passes=2)
    once = list(join_plainly(city_lines(), scoring, threshold))
    assert list(text) == list(join_plainly(once, scoring, threshold))
    assert {"new_york_city", "ha_ha_ha"} <= {word for line in text for word in line}


def test_stop_words_are_never_joined():
    found = w2v.PhraseText(city_lines(), lowercase=True).learn(scoring="npmi", stop_words=["The"])
    assert {phrase.left for phrase in found} == {"new", "york", "ha"}


def test_a_stop_word_file():
    Path("stop.txt").write_text('# English\nthe, "of";a\ni # a pronoun\n,\n')
    assert read_stop_words("stop.txt") == ["the", "of", "a", "i", ","]


def test_saved_phrases_apply_to_new_text():
    w2v.save_phrases(w2v.PhraseText(city_lines()).learn(scoring="npmi", passes=2), "phrases.tsv")
    text = w2v.PhraseText([["in", "new", "york", "city"], ["new"], ["york", "x"]])
    text.join(w2v.load_phrases("phrases.tsv"))
    assert list(text) == [["in", "new_york_city"], ["new"], ["york", "x"]]


def test_a_threshold_that_npmi_cannot_reach_is_refused():
    with pytest.raises(w2v.SettingsError, match="below 1 for npmi"):
        w2v.PhraseText(city_lines()).learn(scoring="npmi", threshold=100)


def test_a_path_stands_for_the_stop_words_or_the_phrases_in_it():
    Path("stop.txt").write_text("the\n")
    found = w2v.PhraseText(city_lines()).learn(scoring="npmi", stop_words="stop.txt")
    assert {phrase.left for phrase in found} == {"new", "york", "ha"}
    w2v.save_phrases(found, "phrases.tsv")
    text = w2v.PhraseText([["new", "york"]])
    text.join("phrases.tsv")
    assert list(text) == [["new_york"]]


@pytest.fixture
def news():
    reading = {"tokenize": "words", "lowercase": True}
    text = w2v.PhraseText(path := datapath("lee_background.cor"), **reading)
    w2v.save_phrases(text.learn(passes=2, threshold=20), "phrases.tsv")
    return path, list(text), {**reading, "phrases": "phrases.tsv"}


def test_joining_while_reading_equals_training_on_the_joined_text(news):
    path, joined, reading = news
    assert any(token.count("_") > 1 for line in joined for token in line)
    assert list(w2v.tokenize(path, **reading)) == joined
    assert w2v.count_words(path, min_count=0, **reading) == w2v.count_words(joined, min_count=0)
    ours, piped = w2v.train(path, **reading, **QUICK), w2v.train(joined, **QUICK)
    assert ours.words == piped.words
    assert np.array_equal(ours.input_rows, piped.input_rows)


def test_a_model_spells_new_text_as_it_was_trained(news):
    path, joined, reading = news
    model = w2v.train(path, output="m.w2v", checkpoint="run.w2v", loss="hs", **reading, **QUICK)
    Path("phrases.tsv").unlink()
    w2v.convert("m.w2v", "vectors.w2v", top=len(model.words) - 1)
    expected = model.vectors[["the", "prime_minister"]].mean(axis=0)
    for vectors in map(w2v.load, ("m.w2v", "vectors.w2v")):
        for text in ("The Prime Minister.", ["The", "Prime", "Minister"]):
            np.testing.assert_allclose(vectors.embed(text), expected, atol=1e-6)
    assert w2v.evaluate_perplexity("m.w2v", path).tokens == sum(map(len, joined))
    assert w2v.train(path, resume="run.w2v").words == model.words
    assert w2v.train(path, init="m.w2v", epochs=1).words == model.words
    assert w2v.info("m.w2v")["config"]["phrases"] == len(model.config.phrases) > 100


def test_the_phrases_are_an_input_that_no_output_replaces(news):
    with pytest.raises(w2v.W2VError, match="also an input"):
        w2v.train(news[0], phrases="phrases.tsv", output="phrases.tsv")


@pytest.fixture(scope="module")
def raw_news():
    path, reading = datapath("lee_background.cor"), {"tokenize": "words", "lowercase": True}
    text = w2v.PhraseText(path, **reading)
    return path, text, text.learn(passes=2, threshold=20)


@pytest.mark.parametrize("resave", [str, lambda text: text.replace("\n", "\t\r\n")])
def test_the_spelling_travels_in_the_phrase_file(raw_news, resave):
    path, text, found = raw_news
    w2v.save_phrases(found, "p.tsv")
    Path("p.tsv").write_bytes(resave(Path("p.tsv").read_text()).encode())
    w2v.save_phrases(w2v.load_phrases("p.tsv"), "copy.tsv")
    for given in ("p.tsv", "copy.tsv", found):
        assert list(w2v.tokenize(path, phrases=given)) == list(text)
        (other := w2v.PhraseText(path)).join(given)
        assert list(other) == list(text)
    assert run("phrases", path, "--apply", "p.tsv").stdout == "".join(text.text())
    assert next(w2v.tokenize(path, phrases="p.tsv", lowercase=False))[0] == "Hundreds"


def test_a_newer_phrase_file_is_called_so():
    Path("p.tsv").write_text("# w2v phrases version 4\n1\ta\tb\t9\n")
    with pytest.raises(w2v.W2VError, match="newer w2v"):
        w2v.load_phrases("p.tsv")


@pytest.mark.parametrize("tokenize", ["words", "whitespace"])
def test_a_model_of_a_phrase_text_keeps_its_phrases_and_its_spelling(tokenize):
    text = w2v.PhraseText(datapath("lee_background.cor"), tokenize=tokenize, lowercase=True)
    text.learn(threshold=20), text.learn(threshold=20)
    model = w2v.train(text, output="m.w2v", **QUICK)
    assert dict(zip(model.words, model.counts, strict=True)) == w2v.count_words(list(text))
    vectors = w2v.load("m.w2v")
    assert np.array_equal(vectors.embed("New South Wales"), vectors["new_south_wales"])
