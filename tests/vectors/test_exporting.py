"""What a model gives to a vector file, and what it says of the rest."""

import logging
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.support import QUICK, QUICK_FLAGS, may_warn, run

ORDERS = Path(__file__).parents[2] / "data" / "orders.csv"
LOG = {"group_by": "order", "item": "product", "order_by": "time"}


@pytest.fixture
def summary(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("w2v"), "propagate", True)
    caplog.set_level(logging.INFO, "w2v")
    return lambda: [message for message in caplog.messages if " out the " in message]


def test_an_item_model_s_exports_rank_as_it_does():
    model = w2v.train(ORDERS, output="trained.npy", **LOG, **QUICK)
    model.save("items.w2v")
    model.save("saved.npy")
    run("convert", "items.w2v", "converted.npy")
    run("convert", "items.w2v", "index.npy", "--vectors", "output")
    w2v.convert("items.w2v", "top.npy", top=20)
    index = w2v.load("index.npy")
    for queries in map(w2v.load, ["trained.npy", "saved.npy", "converted.npy", "top.npy"]):
        for item in queries:
            best = [index.words[row] for row in np.argsort(-index.matrix @ queries[item])[:10]]
            assert best == [name for name, _ in model.recommend(item, mix=0, keep_seen=True)]


def test_an_item_model_s_own_cosines_stay_centred():
    model = w2v.train(ORDERS, output="items.w2v", **LOG, **QUICK)
    centred = model.input_rows - model.input_rows.mean(axis=0)
    w2v.convert("items.w2v", "copy.w2v")
    assert Path("copy.w2v").read_bytes() == Path("items.w2v").read_bytes()
    run("convert", "items.w2v", "centred.npy", "--center")
    for name in ("items.w2v", "centred.npy"):
        np.testing.assert_allclose(w2v.load(name).matrix, centred, atol=1e-5)


@may_warn("collapsed")
def test_an_item_model_with_no_output_rows_exports_centred_rows():
    model = w2v.train(ORDERS, output="items.npy", loss="hs", **LOG, **QUICK)
    raw = model.input_rows
    np.testing.assert_allclose(w2v.load("items.npy").matrix, raw - raw.mean(axis=0), atol=1e-6)


def test_center_centres_a_model_that_was_trained_without(corpus):
    w2v.train(corpus, output="raw.w2v", center=False, **QUICK)
    w2v.convert("raw.w2v", "v.npy", center=True)
    np.testing.assert_allclose(np.load("v.npy").mean(axis=0), 0, atol=1e-5)
    with pytest.raises(w2v.W2VError, match=r" --center needs a \.w2v model"):
        w2v.convert("v.npy", "v.vec", center=True)


@pytest.mark.parametrize(
    ("settings", "left_out"),
    [
        ({"subwords": "3-4"}, "the n-grams"),
        ({"loss": "hs", "lowercase": True}, "the tree and the tokenizer"),
        ({"loss": "adaptive"}, "the clusters"),
        ({"items": True}, "the item counts"),
        ({"phrases": [(1, "sea0", "sea1")]}, "the phrases"),
    ],
)
def test_the_summary_names_what_a_format_leaves_out(corpus, summary, settings, left_out):
    w2v.train(corpus, output="m.bin", **settings, **QUICK).save("m.w2v")
    w2v.convert("m.w2v", "m.bin")
    w2v.convert("m.w2v", "m.bin", top=5)
    assert summary() == [f"The binary format leaves out {left_out}, which a .w2v file keeps"] * 3


def test_vectors_alone_keep_their_tokenizer_but_no_tree(corpus, summary):
    w2v.train(corpus, output="plain.vec", **QUICK)
    w2v.train(corpus, output="m.w2v", loss="hs", lowercase=True, **QUICK)
    w2v.convert("m.w2v", "top.w2v", top=5)
    w2v.convert("top.w2v", "top.vec")
    assert summary() == [
        "Vectors alone leave out the tree, which only the whole model keeps",
        "The text format leaves out the tokenizer, which a .w2v file keeps",
    ]


def test_the_commands_print_that_summary(corpus, model_file):
    trained = run("train", corpus, "--loss", "hs", "-o", "m.vec", *QUICK_FLAGS)
    assert "leaves out the tree" in trained.stderr
    assert "leaves out the tokenizer" in run("convert", model_file, "m.vec").stderr
    assert not run("convert", model_file, "m.vec", "-q").stderr


@pytest.mark.parametrize("name", ["m.safetensors", "m.NPZ", "m.csv.gz", "m.tar.gz", "m.model"])
def test_another_format_s_extension_needs_a_format(model_file, name):
    with pytest.raises(w2v.SettingsError, match=r"does not write vectors as .*--format"):
        w2v.load_model(model_file).save(name)
    assert not Path(name).exists()
    w2v.convert(model_file, name, format="binary")
    assert w2v.info(name)["format"] == "binary"


@pytest.mark.parametrize(
    "command", ["train bad -o", "convert bad", "align bad bad -o", "blend bad bad -o"]
)
def test_every_command_refuses_that_extension_before_it_reads(command):
    Path("bad").write_bytes(b"\xff")
    assert "vectors as .parquet" in run(*command.split(), "m.parquet", code=2).stderr


def test_an_unknown_extension_gives_text(model_file):
    w2v.convert(model_file, "m.emb")
    assert w2v.info("m.emb")["format"] == "text"
