from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.runs.test_checkpoints import interrupted
from tests.support import (
    LOSSES,
    QUICK,
    QUICK_FLAGS,
    READABLE_FORMATS,
    purity,
    run,
    topic_lines,
    topic_of,
)
from w2v.vectors.search import unit_rows

BEST = {"preset": "best", **QUICK}


def test_it_is_the_blend_of_the_two_views_trained_apart(corpus):
    settings = {"window": 8, "weight_decay": 6, **QUICK}
    topic = w2v.train(corpus, **settings)
    grammar = w2v.train(corpus, arch="cbow", positions=True, **settings)
    sides = topic.input_rows, grammar.input_rows, grammar.output_rows
    units = [unit_rows(rows - rows.mean(axis=0)) for rows in sides]
    left, values, _ = np.linalg.svd(np.hstack([units[0], *(u / 2**0.5 for u in units[1:])]))
    expected, found = left[:, :16] * values[:16], w2v.train(corpus, **BEST).vectors.matrix
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-3)


@pytest.mark.parametrize("loss", LOSSES)
def test_given_options_hold_in_both_views(corpus, loss):
    seen = []
    options = {"loss": loss, "window": 3, "weight_decay": 0.0, "dim": 12, "epochs": 2}
    model = w2v.train(corpus, on_epoch=lambda m: seen.append(m.config), **BEST | options)
    assert [config.arch for config in seen] == ["cbow"] * 2 + ["skipgram"] * 2
    assert all(vars(config).items() >= options.items() for config in seen)
    assert model.vectors.dim == 12 and purity(model.vectors) > 0.95


def test_the_corpus_is_read_once_and_there_is_one_bar():
    class Bars(w2v.Progress):
        def start(self, stage, total, unit):
            bars.append([stage, total])

        def update(self, done, **figures):
            bars[-1].append(done)

    bars = []
    w2v.train(iter(topic_lines()), progress=Bars(), **BEST)
    _, (stage, total, *steps) = bars
    assert (stage, total, steps[-1], steps) == ("training", 120_000, 120_000, sorted(steps))


def test_every_format_has_the_blend(corpus):
    run("train", corpus, "--preset", "best", *QUICK_FLAGS, "-o", "best.w2v")
    blend = w2v.load_model("best.w2v").parts["blend"]
    for format in READABLE_FORMATS:
        w2v.train(corpus, output=f"out.{format}", format=format, **BEST)
        assert np.array_equal(w2v.load(f"out.{format}").matrix, blend)


def test_unseen_words_have_vectors_in_the_file_too(corpus):
    vectors = w2v.train(corpus, output="m.w2v", subwords="3-4", lowercase=True, **BEST).vectors
    w2v.convert("m.w2v", "top.w2v", top=70)
    for path in ("m.w2v", "top.w2v"):
        np.testing.assert_allclose(w2v.load(path)["Mussic3"], vectors["mussic3"], atol=1e-6)
    assert {topic_of(word) for word, _ in vectors.similar("mussic3", 5)} == {"music"}


@pytest.mark.parametrize(
    "settings", [{}, {"subwords": "3-4"}, {"threads": 3, "deterministic": True}, {"loss": "hs"}]
)
def test_it_resumes_in_either_view_and_between_them_to_the_same_bytes(corpus, settings):
    w2v.train(corpus, output="whole.w2v", **BEST | settings)
    stops = [interrupted(corpus, 25_000, **BEST | settings)]
    stops += [interrupted(corpus, words, resume="run.w2v") for words in (60_000, 85_000)]
    assert [(stop.config.arch, len(stop.epochs)) for stop in stops] == [
        ("cbow", 1),
        ("cbow", 3),
        ("skipgram", 1),
    ]
    assert not any(stop.checkpoint["finished"] for stop in stops)
    for _ in range(2):  # the second time, the run is already finished
        w2v.train(corpus, resume="run.w2v", output="resumed.w2v", preset="best")
        assert Path("resumed.w2v").read_bytes() == Path("whole.w2v").read_bytes()
    assert np.array_equal(w2v.load("run.w2v").matrix, w2v.load("whole.w2v").matrix)


def test_a_later_run_starts_from_the_blend(corpus):
    best = w2v.train(corpus, lowercase=True, **BEST)
    later = w2v.train([["SEA0", "Wave"]] * 50, init=best, freeze=True, **QUICK)
    assert np.array_equal(later.vectors.matrix[:72], best.vectors.matrix)
    assert later.words[72:] == ["wave"]


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"arch": "skipgram"}, "--arch"),
        ({"positions": True}, "--positions"),
        ({"center": False}, "--no-center"),
        ({"window": "all"}, "--window all"),
        ({"items": True}, "--items"),
        ({"init": "old.w2v"}, "--init"),
        ({"group_by": "a", "item": "b"}, "--group-by"),
    ],
)
def test_what_cannot_go_with_it_is_named(corpus, settings, name):
    with pytest.raises(w2v.SettingsError, match=f"--preset best does not go with {name}"):
        w2v.train(corpus, preset="best", **settings)
