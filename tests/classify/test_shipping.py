"""Files that fastText runs, and files within a budget."""

import os
import re
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.fasttext_oracle import TEXTS, assert_predicts_alike, needs_fasttext, oracle
from tests.support import labelled_topics, may_warn, random_vectors, run, write_labelled
from w2v.classify.shipping.budget import Target
from w2v.classify.shipping.quantising import quantise, relative_error
from w2v.classify.shipping.resizing import resized
from w2v.config.declarations import SIZE

PAIRS, LATER = labelled_topics(), labelled_topics(600, seed=1)


def precision(model):
    return w2v.evaluate_labels(model, LATER).precision


@pytest.fixture(scope="module")
def unlimited():
    return precision(w2v.supervised(PAIRS))


@needs_fasttext
@pytest.mark.parametrize("name", ["m.ftz", "m.bin"])
@pytest.mark.parametrize("loss", ["softmax", "ova", "hs"])
def test_fasttext_runs_our_file_as_we_do(name, loss, unlimited):
    trained = w2v.supervised(PAIRS, loss=loss, output=name)
    opened = assert_predicts_alike(name)
    assert opened.predict_many(TEXTS) == trained.predict_many(TEXTS)
    assert bool(opened.quantised) == (name == "m.ftz")
    scores = w2v.evaluate_labels(name, write_labelled(Path("t.txt"), LATER))
    assert float(oracle("test", name, "t.txt")[1].split()[1]) == pytest.approx(
        scores.precision, 1e-3
    )
    assert scores.precision > unlimited - 0.04 and scores.calibration_error < 0.05


@needs_fasttext
@pytest.mark.parametrize("name", ["m.ftz", "m.bin"])
def test_a_long_text_of_no_use_gets_the_biases(name):
    """fastText has none, and a bias on `</s>` alone would fade as a text grows."""
    generator = np.random.default_rng(0)
    labels = generator.choice(["usual", "rare"], 2000, p=[0.9, 0.1])
    w2v.supervised(
        [("so " * (1 + n % 9) + f"w{n % 3}", y) for n, y in enumerate(labels)], output=name
    )
    for row in oracle("predict-prob", name, "-", texts=["so", "so " * 500]):
        assert row.split()[0] == "__label__usual" and 0.8 < float(row.split()[1]) < 0.95


def test_tokens_are_fasttext_s_own():
    long = "長" * 300
    pairs = [("Yes\xa0! b", "a"), ("yes ! b", "b"), (f"{long} e\u0301", "a")] * 20
    words = w2v.supervised(pairs, output="m.bin").words
    assert sorted(words) == sorted(["</s>", "Yes\xa0!", "b", "yes", "!", long, "e\u0301"])


def test_text_with_no_spaces_is_learned_by_its_characters():
    def unspaced(pairs):
        names = {
            w: chr(0x4E00 + n)
            for n, w in enumerate(sorted({*" ".join(t for t, _ in PAIRS + LATER).split()}))
        }
        return [("".join(map(names.get, text.split())), label) for text, label in pairs]

    model = w2v.supervised(unspaced(PAIRS), output="m.ftz")
    assert w2v.evaluate_labels(model, unspaced(LATER)).precision > 0.85


@pytest.mark.parametrize(
    "settings",
    [
        {"loss": "adaptive"},
        {"loss": "hs", "tree": "learned"},
        {"lowercase": True},
        {"tokenize": "words"},
        {"dim": 1},
    ],
    ids=str,
)
def test_what_fasttext_cannot_hold_is_refused_before_reading(settings):
    Path("c.txt").write_bytes(b"\xff")
    with pytest.raises(w2v.SettingsError, match="fastText"):
        w2v.supervised("c.txt", output="m.ftz", **settings)


@pytest.mark.parametrize("name", ["m.ftz", "m.bin"])
def test_one_of_tf_idf_is_not_converted(name):
    w2v.supervised(PAIRS, output="m.w2v")
    with pytest.raises(w2v.W2VError, match=r"supervised -o m\.ftz"):
        w2v.convert("m.w2v", name)
    assert os.listdir() == ["m.w2v"]


@may_warn("too few to tell")
@pytest.mark.parametrize(
    ("name", "loss"), [("m.w2v", None), ("m.w2v", "adaptive"), ("m.ftz", None), ("m.bin", "hs")]
)
def test_a_budget_is_kept_and_spent(name, loss, unlimited):
    with pytest.raises(w2v.W2VError, match="does not fit") as refusal:
        w2v.supervised(PAIRS, loss=loss, output=name, max_size="1kB")
    least = 1000 * int(re.search(r"--max-size (\d+)kB", str(refusal.value))[1])
    for size in (least, 2 * least, 30_000):
        trained = w2v.supervised(PAIRS, loss=loss, output=name, max_size=size)
        assert size - 6_000 < os.path.getsize(name) <= size
    assert w2v.load_model(name).predict_many(TEXTS) == trained.predict_many(TEXTS)
    scores = w2v.evaluate_labels(name, LATER)
    assert scores.precision > unlimited - 0.04 and scores.calibration_error < 0.05


@pytest.mark.parametrize(
    ("source", "target"),
    [("a.w2v", "b.w2v"), ("a.bin", "b.ftz"), ("a.ftz", "b.ftz"), ("a.bin", "b.w2v")],
)
def test_convert_fits_a_finished_classifier(source, target):
    whole = w2v.supervised(PAIRS, output=source)
    w2v.convert(source, target, max_size="30kB")
    assert os.path.getsize(target) <= 30_000 < os.path.getsize(source)
    scores = w2v.evaluate_labels(target, LATER)
    assert scores.precision > precision(whole) - 0.03 and scores.calibration_error < 0.06
    w2v.convert(target, f"same.{target}", max_size="1MB")
    assert Path(f"same.{target}").read_bytes() == Path(target).read_bytes()
    with pytest.raises(w2v.W2VError, match="The least is"):
        w2v.convert(source, target, max_size=500)


def test_a_quantised_classifier_of_ours_is_whole():
    pairs = [(f"{t} n{n % 10}", f"{y}{n % 10}") for n, (t, y) in enumerate(labelled_topics(4000))]
    resized(w2v.supervised(pairs), Target(size=150_000, piece=4)).save("m.w2v")
    assert os.path.getsize("m.w2v") <= 150_000
    model = w2v.load_model("m.w2v")
    assert model.quantised and model.predict("sea1 sea2 sea3 n4", 1)[0][0] == "sea4"
    assert model.evidence("sea1 n4", "sea4")[0].share > 0
    assert model.embed("sea1").shape == (model.config.dim,) == model.vectors["sea1"].shape


@needs_fasttext
def test_convert_fits_one_of_fasttext_s():
    write_labelled(Path("c.txt"), PAIRS)
    flags = "-wordNgrams 2 -bucket 20000 -epoch 25 -lr 1 -thread 1 -verbose 0"
    oracle("supervised", "-input", "c.txt", "-output", "m", *flags.split())
    w2v.convert("m.bin", "m.ftz", max_size="40kB")
    assert precision(assert_predicts_alike("m.ftz")) > precision("m.bin") - 0.03


@pytest.mark.parametrize(("name", "size"), [("m.ftz", 30_000), ("m.bin", None), ("m.w2v", 30_000)])
def test_a_run_is_resumed_for_the_same_kind_of_file(name, size):
    w2v.supervised(PAIRS, output=name, max_size=size, checkpoint="run.w2v", threads=1)
    assert precision("run.w2v") > 0.85
    w2v.supervised(PAIRS, output=f"again.{name}", resume="run.w2v")
    assert Path(f"again.{name}").read_bytes() == Path(name).read_bytes()
    with pytest.raises(w2v.SettingsError, match=f"started for a {name[1:]} file"):
        w2v.supervised(PAIRS, output="x.w2v" if name != "m.w2v" else "x.ftz", resume="run.w2v")


@may_warn("fasttext test")
def test_the_command_says_what_it_kept():
    Path("c.csv").write_text("t,y\n" + "".join(f"{t},the {y}\n" for t, y in PAIRS))
    said = run(
        "supervised", "c.csv", "--text", "t", "--label", "y", "-o", "m.ftz", "--max-size", "0.03 MB"
    ).stderr
    model = w2v.load_model("m.ftz")
    assert f"Kept {len(model.words)} words and {len(model.parts['buckets']):,} n-grams" in said
    assert "the sea" in model.labels and "`fasttext test` cannot read" in said


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("2MB", 2e6),
        ("1.5 mb", 1.5e6),
        ("500k", 5e5),
        ("1MiB", 2**20),
        (7, 7),
        ("0", None),
        ("2 TB", None),
        ("-1", None),
    ],
)
def test_sizes(text, size):
    assert SIZE.parse(text) == size


@pytest.mark.parametrize(("piece", "most"), [(1, 0.001), (2, 0.02), (4, 0.12)])
def test_quantising_comes_near_the_least_error_of_its_bits(piece, most):
    """Of normal numbers that is 2^(-16 / piece)."""
    rows = np.random.default_rng(0).standard_normal((5000, 10), np.float32)
    effects = np.ones(len(rows), np.float32)
    error = ((quantise(rows, effects, piece).rows(slice(None), 10) - rows) ** 2).mean()
    assert error < most and relative_error(rows, effects, piece) == pytest.approx(error, rel=0.6)


def test_many_labels_find_their_places_in_few_dimensions():
    generator = np.random.default_rng(0)
    tags = generator.zipf(1.3, (3000, 3)) % 300
    pairs = [(" ".join(f"w{tag}" for tag in own), [f"t{tag}" for tag in own]) for own in tags]
    assert w2v.evaluate_labels(w2v.supervised(pairs, dim=4), pairs).precision > 0.7


@may_warn("too few to tell")
@pytest.mark.parametrize(
    "settings", [{"loss": "hs", "lr": 1.0, "epochs": 25, "dim": 20}, {"max_size": "19kB"}], ids=str
)
def test_many_tags_in_few_dimensions_do_not_diverge(settings):
    tags = np.random.default_rng(0).zipf(1.2, (600, 3)) % 300
    pairs = [(f"how to w{a} w{b} w{c}", [f"t{a}", f"t{b}", f"t{c}"]) for a, b, c in tags]
    commonest = (tags == 1).any(axis=1).mean()
    model = w2v.supervised(pairs, output="m.ftz", threads=1, **settings)
    assert w2v.evaluate_labels(model, pairs).precision >= commonest


def test_word_vectors_and_held_out_scores_count_in_a_budget():
    pairs = [(f"{t} n{n % 10}", f"{y}{n % 10}") for n, (t, y) in enumerate(PAIRS)]
    vectors = random_vectors([f"sea{n}" for n in range(30)], dim=40)
    settings = {"init": vectors, "valid": pairs[:50], "epochs": 20, "max_size": 70_000}
    for name in ("m.ftz", "m.w2v"):
        w2v.supervised(pairs, output=name, **settings)
        assert 60_000 < os.path.getsize(name) <= 70_000
