"""`supervised`: what it reads, what it chooses, and what it learns."""

import gzip
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import w2v
from tests.support import TOPICS, labelled_topics, may_warn, run, topic_lines, write_labelled
from w2v.classify import choices, holding_out, task
from w2v.classify.separating import separated
from w2v.classify.shipping import shrinking
from w2v.runs.checkpoints import Checkpointer
from w2v.tokens import Tokenizer

PAIRS, LATER = labelled_topics(), labelled_topics(1000, seed=1)
LOSSES = ["softmax", "ova", "hs", "adaptive"]


def precision(model, pairs=LATER):
    return w2v.evaluate_labels(model, pairs).precision


def many_labels(count, seed, labels=300):
    """Each label has four words of its own, and a text has three of those among five others."""
    generator = np.random.default_rng(seed)
    odds = 1 / np.arange(20, labels + 20)
    return [
        (
            " ".join(
                [f"w{label}_{n}" for n in generator.integers(4, size=3)]
                + [f"c{n}" for n in generator.integers(50, size=5)]
            ),
            f"l{label}",
        )
        for label in generator.choice(labels, count, p=odds / odds.sum())
    ]


@pytest.mark.parametrize("threads", [1, 32])
@pytest.mark.parametrize("loss", LOSSES)
def test_every_loss_learns_from_a_corpus_that_is_sorted_by_label(loss, threads):
    model = w2v.supervised(sorted(PAIRS, key=lambda pair: pair[1]), loss=loss, threads=threads)
    scores = w2v.evaluate_labels(model, LATER)
    assert sorted(model.labels) == sorted(TOPICS)
    assert 0.86 < scores.precision < 0.99 and scores.calibration_error < 0.08


@may_warn("never seen")
@pytest.mark.parametrize(
    "settings", [{"loss": loss} for loss in LOSSES] + [{"loss": "hs", "tree": "huffman"}], ids=str
)
def test_many_labels_and_an_exact_top_k(settings):
    model, later = w2v.supervised(many_labels(6000, 0), dim=63, **settings), many_labels(500, 1)
    assert precision(model, later) > 0.93
    assert bool(len(model.parts.get("cutoffs", ()))) == (settings["loss"] == "adaptive")
    for text, _ in later[:5]:
        every = {label: model.probability(text, label) for label in model.labels}
        best = sorted(every.items(), key=lambda pair: -pair[1])
        assert model.predict(text, 7) == best[:7] == model.predict_many([text], 7)[0]
        assert model.predict(text, 999, threshold=best[2][1]) == best[:3]
        assert settings["loss"] == "ova" or sum(every.values()) == pytest.approx(1, abs=1e-5)
        for label, value in best[:200:40]:
            steps = [step.probability for step in model.explain(text, label)]
            assert np.prod(steps) == pytest.approx(value, rel=1e-3)


def test_the_loss_follows_the_labels(monkeypatch):
    several = [(f"{a} {b}", [x, y]) for (a, x), (b, y) in zip(PAIRS, LATER, strict=False)]
    assert w2v.supervised(PAIRS).config.loss == "softmax"
    model = w2v.supervised(several)
    assert model.config.loss == "ova"
    both = dict(model.predict("sea0 sea1 sea2 sea3 sky0 sky1 sky2 sky3", threshold=0.5))
    assert both.keys() == {"sea", "sky"}
    monkeypatch.setattr(choices, "_MANY_LABELS", 5)
    assert w2v.supervised(PAIRS).config.loss == "adaptive"


def test_a_document_may_have_very_many_labels():
    tags = [f"t{n}" for n in range(80)]
    model = w2v.supervised([("left side", tags[:40]), ("right hand", tags[40:])] * 100)
    assert {label for label, _ in model.predict("left side", 80, threshold=0.7)} == {*tags[:40]}


def test_probabilities_are_calibrated_where_the_labels_are_noisy():
    def flipped(seed):
        pairs = labelled_topics(4000, seed, noise=0)
        is_flipped = np.random.default_rng(seed).random(len(pairs)) < 0.25
        return [
            (t, (y in TOPICS[:3]) != flip) for (t, y), flip in zip(pairs, is_flipped, strict=True)
        ]

    for valid in (None, flipped(2)):
        scores = w2v.evaluate_labels(w2v.supervised(flipped(0), valid=valid), flipped(1))
        assert 0.6 < scores.precision < 0.78 and scores.calibration_error < 0.07


def test_word_ngrams_see_order_and_subwords_see_spelling():
    ordered = [("dog bites man", "dull"), ("man bites dog", "news")] * 50
    assert w2v.supervised(ordered).probability("man bites dog", "news") > 0.8
    bag = w2v.supervised(ordered, word_ngrams=1)
    assert bag.probability("man bites dog", "news") == pytest.approx(0.5, abs=0.1)
    model = w2v.supervised(PAIRS, subwords="3-4")
    assert model.predict("farmer farms", 1)[0][0] == "farm"


def test_run_on_words_are_served_by_subwords():
    unspaced = [[(text.replace(" ", ""), label) for text, label in each] for each in (PAIRS, LATER)]
    assert precision(w2v.supervised(unspaced[0]), unspaced[1]) > 0.8
    assert w2v.supervised(unspaced[0], subwords="none").config.subwords is None


def test_word_vectors_bring_words_that_the_corpus_lacks():
    vectors = w2v.train(topic_lines(6000, words=30), dim=16, sample=0).vectors
    few = [
        (" ".join(f"{topic}{n}" for n in range(i, i + 3)), topic)
        for topic in TOPICS
        for i in range(10)
    ]
    unseen = [(f"{topic}20 {topic}25", topic) for topic in TOPICS]
    assert precision(w2v.supervised(few, init=vectors, subwords="none"), unseen) == 1
    assert precision(w2v.supervised(few, subwords="none"), unseen) < 0.2


@pytest.mark.parametrize("loss", LOSSES)
def test_two_labels_fold_to_a_number_for_each_feature_that_occurs(loss, monkeypatch):
    monkeypatch.setattr(shrinking, "WORTH_OF_A_BYTE", 0)
    pairs = [(text, label in TOPICS[:2]) for text, label in PAIRS]
    model = w2v.supervised(pairs, loss=loss, dim=100, subwords="none", output="m.w2v")
    words = [text.split() for text, _ in pairs]
    features = {tuple(w[i : i + n]) for w in words for n in (1, 2) for i in range(len(w) + 1 - n)}
    rows, width = w2v.load_model("m.w2v").weights["input"].shape
    assert 0.999 * len(features) < rows <= len(features) and width == 1 + (loss == "ova")
    assert precision(model, [(text, label in TOPICS[:2]) for text, label in LATER]) > 0.9


@pytest.mark.parametrize("loss", LOSSES)
def test_an_empty_or_unknown_text_gets_the_frequencies(loss):
    model = w2v.supervised([("a b", "x")] * 30 + [("c d", "y")] * 10, loss=loss)
    for text in ("", "  ", "never seen", None, "__label__y"):
        assert model.predict(text) == [("x", 0.75), ("y", 0.25)]


def test_every_form_of_corpus_gives_the_same_classifier():
    frame = pd.DataFrame(PAIRS, columns=["body", "Topic"])
    frame.to_csv("t.csv", sep=";", lineterminator="\r\n", encoding="utf-8-sig")
    frame.assign(Topic=[[label] for _, label in PAIRS]).to_json(
        "t.jsonl", orient="records", lines=True
    )
    frame.assign(Topic="__label__" + frame.Topic).to_parquet("t.parquet")
    lines = write_labelled(Path("t.txt"), PAIRS).read_bytes()
    Path("t.gz").write_bytes(gzip.compress(lines.replace(b"\n", b"\r\n\r\n")))
    Path("last.txt").write_text("\n".join(f"{text}\t__label__{label}" for text, label in PAIRS))
    expected, columns = w2v.supervised(PAIRS, threads=1), {"text": "body", "label": "topic"}
    found = [w2v.supervised(each, threads=1) for each in ("t.txt", "t.gz", "last.txt", iter(PAIRS))]
    found += [
        w2v.supervised(t, threads=1, **columns) for t in (frame, "t.csv", "t.jsonl", "t.parquet")
    ]
    run("supervised", "--threads", 1, input=lines)
    found += [w2v.load_model("classifier.w2v"), pickle.loads(pickle.dumps(expected))]
    for model in found:
        assert model.predict(LATER[0][0]) == expected.predict(LATER[0][0])


def test_texts_are_spelt_as_the_corpus_was_and_labels_are_left_alone():
    pairs = [("Caf\u00e9, CR\u00c8ME!", "Hot Drinks"), ("l\u2019eau (froide)", "Cold/1")] * 20
    model = w2v.supervised(pairs, tokenize="words", lowercase=True)
    assert model.predict("cafe\u0301\xa0cre\u0300me") == model.predict(pairs[0][0])
    assert [model.predict(text)[0][0] for text in ("CAFÉ", "L'eau.")] == ["Hot Drinks", "Cold/1"]


def test_raw_text_is_lower_cased_and_cut_at_punctuation_unless_told_otherwise():
    pairs = [*PAIRS, *[("Sea1", "farm")] * 9]
    plain, cased = w2v.supervised(pairs), w2v.supervised(pairs, lowercase=False)
    assert plain.predict("Sea1,SEA2!") == plain.predict("sea1 , sea2 !")
    assert [cased.predict(text)[0][0] for text in ("Sea1", "sea1")] == ["farm", "sea"]


@pytest.mark.parametrize("lowercase", [False, True])
def test_the_compiled_tokens_are_those_of_wordpunct(lowercase):
    tokenizer = Tokenizer.named("wordpunct", lowercase)
    characters = [
        *"aZ_9 .'-\t\x1f\x01\xa0\xad\xc9\u0130\u0301\u03a3",
        *"\u0915\u093f\u200d\u2019\ud55c\ufe0f\U0001f600",
    ]
    generator = np.random.default_rng(0)
    lines = ["".join(generator.choice(characters, 12)) for _ in range(2000)]
    found = separated("\n".join(lines), tokenizer).tobytes().decode().split("\n")
    assert [line.split() for line in found] == [*map(tokenizer.split, lines)]


@pytest.mark.parametrize("first", [0x4E00, 0x3041, 0xE01], ids=["Chinese", "Japanese", "Thai"])
def test_long_documents_of_a_script_with_no_spaces(first):
    """A word is two characters, and the same in reverse is of the other label."""

    def documents(count):
        for label in generator.integers(2, size=count):
            words = (chr(first + n) + chr(first + n + 20) for n in generator.integers(20, size=150))
            yield "".join(word[:: 1 - 2 * label] + chr(first + 41) for word in words), label

    generator = np.random.default_rng(0)
    assert precision(w2v.supervised(documents(40)), [*documents(100)]) == 1


def test_character_ngrams_fade_from_the_frequent_words_unless_they_were_asked_for(monkeypatch):
    monkeypatch.setattr(choices, "_SUBWORD_WORK", 0)
    pairs = [*PAIRS, ("violin", "music")]
    faded, asked = w2v.supervised(pairs), w2v.supervised(pairs, subwords="3-4")
    assert faded.evidence("violins", "music")[0].share > 0
    assert faded.parts["idf"][0] < asked.parts["idf"][0]


def test_words_that_share_their_ngrams_do_not_overshoot():
    assert precision(w2v.supervised(PAIRS, buckets=1)) > 0.85
    lists = [(" ".join(f"order{n}x{m}" for m in range(900)), TOPICS[n % 6]) for n in range(30)]
    assert precision(w2v.supervised([*PAIRS, *lists, ("ha" * 250, "sea")])) > 0.86


def test_a_model_keeps_only_what_is_worth_its_bytes(monkeypatch):
    pairs, later = many_labels(6000, 0, 200), many_labels(500, 1, 200)
    small = w2v.supervised(pairs, threads=1, output="m.w2v")
    monkeypatch.setattr(task, "shrunk", lambda model, *_: model)
    whole = w2v.supervised(pairs, threads=1, output="whole.w2v")
    assert Path("m.w2v").stat().st_size < Path("whole.w2v").stat().st_size / 4
    assert precision("m.w2v", later) >= precision(whole, later) - 0.005
    for word in (small.words[0], small.words[-1]):
        exact = whole.embed(word)
        np.testing.assert_allclose(small.embed(word), exact, atol=np.abs(exact).max() / 200)


@pytest.mark.parametrize("loss", ["softmax", "ova"])
def test_the_shares_of_the_evidence_add_up_to_the_score(loss):
    model = w2v.supervised([(text, label in TOPICS[:3]) for text, label in PAIRS], loss=loss)

    def bias_left(text):
        found = model.evidence(text, True, k=99)
        assert {each.text for each in found} >= set(text.split())
        probability = model.probability(text, True) / model.parts["calibration"][-1]
        return np.log(probability / (1 - probability)) - sum(each.share for each in found)

    assert bias_left("sea1 sky2 sky2 farm3") == pytest.approx(bias_left("forgery sea4"), abs=1e-3)


@pytest.mark.parametrize("loss", LOSSES)
def test_an_unknown_word_s_ngrams_are_its_evidence(loss):
    model = w2v.supervised(PAIRS, loss=loss)
    assert model.evidence("the Farmers!", "farm")[0].text == "farmers"
    assert model.evidence("", "farm") == []


def test_a_classifier_is_no_start_for_another():
    w2v.supervised(PAIRS, output="m.w2v")
    with pytest.raises(w2v.W2VError, match="old and the new documents together"):
        w2v.supervised(PAIRS, init="m.w2v")
    with pytest.raises(w2v.W2VError, match="train anew, on all the documents"):
        w2v.supervised(PAIRS, resume="m.w2v")


def test_a_label_has_one_spelling_and_near_misses_are_named():
    pairs = [("a", "caf\u00e9"), ("b", "cafe\u0301"), ("c", "c"), ("d", "c++")]
    for corpus in (pairs, write_labelled(Path("c.txt"), pairs)):
        model = w2v.supervised(corpus)
        assert model.labels == ["caf\u00e9", "c", "c++"]
        assert w2v.evaluate_labels(model, corpus).precision == 1
    assert model.probability("a", "cafe\u0301") == model.predict("a")[0][1]
    with pytest.warns(w2v.W2VWarning, match="'c' and 'C.' are two labels"):
        w2v.supervised([*pairs, ("c", "c"), ("e", "C.")])


def test_a_very_long_document():
    text = " ".join(f"sea{n % 30}" for n in range(100_000))
    model = w2v.supervised([*PAIRS, (text, "sea")], subwords="1-3", epochs=2)
    assert model.predict(text, 1)[0][0] == "sea"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a b\nc d\n", "no document has a label"),
        ("__label__x a b\n__label__x c\n", "every label is 'x'"),
        ("__label__x\n__label__y\n", "no labelled document has any text"),
        ("__label__ x a b\n", "no name after it"),
        ('{"text": "a", "label": "x"}\n', "--text and --label"),
    ],
)
def test_a_corpus_that_cannot_be_learned_is_refused_by_name(content, message):
    Path("c.txt").write_text(content)
    with pytest.raises(w2v.W2VError, match=message):
        w2v.supervised("c.txt")


def test_what_is_skipped_is_counted():
    with pytest.warns(w2v.W2VWarning) as caught:
        model = w2v.supervised([*PAIRS, ("sea1", "N/A"), ("sea2", None), ("", "sea")])
        scores = w2v.evaluate_labels(
            model, [("sea1 sea2", ["sea", "moon"]), ("sea1", "moon"), ("a", [])]
        )
    assert [str(each.message) for each in caught] == [
        "skipped 2 document(s) with no label",
        "skipped 1 labelled document(s) with no text that it keeps",
        "skipped 1 document(s) with no label",
        "1 label(s) were never seen in training, and count as misses: moon",
    ]
    assert (scores.documents, scores.precision, scores.recall) == (2, 1 / 2, 1 / 3)
    assert scores.per_label["sea"] == w2v.LabelScore(1 / 2, 1, 2 / 3, 1)
    assert scores.unknown_labels == {"moon": 2}


@pytest.mark.parametrize("kind", ["pilot", "valid", "spare"])
@pytest.mark.parametrize("loss", ["ova", "hs"])
def test_a_resumed_run_gives_the_same_bytes(loss, kind, monkeypatch):
    if kind == "spare":
        monkeypatch.setattr(holding_out, "SPARE", 1)
        monkeypatch.setattr(holding_out, "ENOUGH", 150)
    valid, save = {"valid": LATER} if kind == "valid" else {}, Checkpointer.take
    w2v.supervised(PAIRS, loss=loss, threads=1, output="whole.w2v", **valid)

    def save_and_stop(self, trainer, *rest):
        save(self, trainer, *rest)
        if len(trainer.state.epochs) == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpointer, "take", save_and_stop)
        w2v.supervised(PAIRS, loss=loss, threads=1, checkpoint="run.w2v", **valid)
    assert precision("run.w2v") > 0.8
    with pytest.raises(w2v.W2VError, match="corpus differs"):
        w2v.supervised(
            [(text, "sea") for text, _ in PAIRS[:9]] + PAIRS[9:], resume="run.w2v", **valid
        )
    with pytest.raises(w2v.W2VError, match="w2v supervised"):
        w2v.train(topic_lines(), resume="run.w2v")
    w2v.supervised(PAIRS, resume="run.w2v", output="resumed.w2v", **valid)
    assert Path("resumed.w2v").read_bytes() == Path("whole.w2v").read_bytes()


def test_valid_is_scored_after_each_epoch():
    w2v.supervised(PAIRS, valid=LATER, epochs=3, report="report.json")
    epochs = json.loads(Path("report.json").read_text())["epochs"]
    assert len(epochs) == 3 and all(0.8 < epoch["valid_precision"] < 1 for epoch in epochs)
    assert all(0 < epoch["valid_loss"] < np.log(6) / 2 for epoch in epochs)


def test_there_is_one_progress_bar_for_the_training():
    class Recording(w2v.Progress):
        def start(self, stage, total, unit):
            stages.append(stage)

    stages = []
    w2v.supervised(PAIRS, progress=Recording())
    assert stages == ["reading", "training"]
