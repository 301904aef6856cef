import json
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import w2v
from tests.support import ARCHITECTURES, LOSSES, QUICK, may_warn, run, topic_lines, topic_of
from w2v.recommend import counts as cooccurrence

DATA = Path(__file__).parents[2] / "data"
COLUMNS = {"group_by": "order", "item": "product"}
HISTORY = ["farm3", "sea0", "sea4"]


@pytest.fixture(scope="module")
def ordered():
    return w2v.train(topic_lines(), items=True, **QUICK)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    path = tmp_path_factory.mktemp("shop") / "shop.w2v"
    w2v.train(DATA / "orders.csv", output=path, order_by="time", **COLUMNS, **QUICK)
    return path


def assert_ranks(found, model, scores, seen):
    best = [row for row in np.argsort(-scores) if model.words[row] not in seen][: len(found)]
    assert [item for item, _ in found] == [model.words[row] for row in best]
    np.testing.assert_allclose([score for _, score in found], scores[best], rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("keep_seen", [False, True])
def test_a_history_is_scored_by_the_formula(ordered, keep_seen):
    after = Counter()
    for line in topic_lines():
        for i, j in combinations(range(10), 2):
            after[line[i], line[j]] += (line[i] != line[j] and j - i <= 5) / (j - i)
    counts = np.array([[after[h, item] for item in ordered.words] for h in HISTORY])
    inputs = ordered.input_rows[[ordered.words.index(item) for item in HISTORY]]
    scores = np.average(inputs @ ordered.output_rows.T + 2 * np.log1p(counts), 0, [0.36, 0.6, 1])
    found = ordered.recommend(HISTORY, 20, mix=2, recency=0.6, keep_seen=keep_seen)
    assert_ranks(found, ordered, scores, [] if keep_seen else HISTORY)


def test_a_basket_has_no_order():
    model = w2v.train(topic_lines(), items=True, window="all", **QUICK)
    rows, units = [model.words.index(item) for item in HISTORY], model.vectors.normalized().matrix
    scores = model.input_rows[rows] @ model.output_rows.T + 9 * units[rows] @ units.T
    assert_ranks(model.recommend(HISTORY), model, scores.mean(axis=0), HISTORY)
    assert model.recommend(HISTORY[::-1] + HISTORY[:1]) == model.recommend(HISTORY)
    with pytest.raises(w2v.SettingsError, match="--recency needs an order"):
        model.recommend(HISTORY, recency=0.5)


def test_unknown_items_are_passed_over_and_none_known_gets_the_popular(ordered):
    with pytest.warns(w2v.W2VWarning) as caught:
        some, none, empty = ordered.recommend_for_each([["x", "sea1", "y"], ["z"], []], 3)
    assert [str(w.message)[:23] for w in caught] == [
        "passed over 3 unknown i",
        "2 histories have no kno",
    ]
    assert some == ordered.recommend("sea1", 3)
    assert none == empty == list(zip(ordered.words, ordered.counts[:3] / 20_000, strict=False))


def test_batches_equal_single_calls_across_blocks(ordered, monkeypatch):
    monkeypatch.setattr("w2v.recommend.ranking._ITEMS_PER_BLOCK", 25)
    histories = topic_lines(30, seed=5)
    for found, history in zip(ordered.recommend_for_each(iter(histories)), histories, strict=True):
        assert dict(found) == pytest.approx(dict(ordered.recommend(history)), abs=1e-4)
    assert len(ordered.recommend("sea1", 10**9)) == 71


def test_containers_that_would_be_misread_are_refused(ordered):
    frame = pd.DataFrame({"user": [1, 1], "item": ["sea0", "sea1"]})
    for histories in (frame, {1: ["sea0"]}, frame.groupby("user")["item"], [frame], "sea0"):
        with pytest.raises(w2v.SettingsError, match="histories"):
            ordered.recommend_for_each(histories)
    lists = frame.groupby("user")["item"].agg(list)
    assert ordered.recommend_for_each(lists) == [ordered.recommend(frame.item)]


def test_a_later_log_is_read_with_the_model_s_columns(shop):
    later = w2v.train(DATA / "orders-later.csv", init=shop, **QUICK)
    assert (later.config.order_by, len(later.words)) == ("time", 41)
    assert (
        w2v.train(DATA / "orders-later.csv", init=shop, **COLUMNS, **QUICK).config == later.config
    )


@may_warn("collapsed")
def test_items_between_tabs_stay_whole():
    Path("lines.txt").write_text("oat milk\ttea\n" * 50)
    assert w2v.train("lines.txt", items=True, **QUICK).words == ["oat milk", "tea"]


def test_numbers_are_items():
    model = w2v.train(np.tile(np.arange(20), (200, 1)), items=True, **QUICK)
    for history in (7, [6, 7], np.array([6, 7]), [6.0, 7.0], "7"):
        assert model.recommend(history, 1)[0][0] == "8"


@pytest.mark.parametrize("arch", ARCHITECTURES)
@pytest.mark.parametrize("loss", LOSSES)
def test_forward_predicts_only_from_what_came_before(loss, arch):
    """Each `start` is followed by its `end`, and an `end` by nothing."""
    lines = [[f"start{i}", f"end{i}"] for i in range(8)] * 300
    settings = {"loss": loss, "arch": arch, "items": True, "direction": "forward", **QUICK}
    settings["weight_decay"] = 0  # which would move every row
    model, untrained = w2v.train(lines, **settings), w2v.train(lines, **settings, lr=1e-12)
    moved = np.abs(model.input_rows - untrained.input_rows).max(axis=1) > 1e-6
    assert moved.tolist() == [word.startswith("start") for word in model.words]
    if model.output_rows is not None:
        assert model.recommend("start3", 1, mix=0)[0][0] == "end3"


def test_a_loss_with_no_output_rows_recommends_by_its_probabilities():
    model = w2v.train(topic_lines(), items=True, loss="hs", **QUICK)
    served = {item: np.exp(score) for item, score in model.recommend("sea1", mix=0, keep_seen=True)}
    assert served == pytest.approx(dict(model.predict("sea1")), rel=1e-4)
    assert {topic_of(item) for item, _ in model.recommend(["sea1", "sea2"])} == {"sea"}


def test_training_chooses_how_fast_a_history_fades():
    """In one log the next item depends on the last alone, and in the other on a whole session."""
    generator = np.random.default_rng(0)
    walks = np.cumsum(generator.integers(1, 12, (2000, 20)), axis=1) % 300
    tastes = generator.integers(30, size=(2000, 1)) * 12 + generator.integers(12, size=(2000, 20))
    tastes = np.where(
        generator.random(tastes.shape) < 0.5, tastes, generator.integers(360, size=tastes.shape)
    )
    chosen = [w2v.train(log, items=True, **QUICK).parts["recency"][0] for log in (walks, tastes)]
    assert chosen[0] <= 0.5 < chosen[1]


@pytest.mark.parametrize("settings", [{}, {"window": "all"}, {"loss": "hs"}])
def test_a_loaded_model_serves_from_the_mapped_file(settings):
    w2v.train(topic_lines(), items=True, output="m.w2v", **settings, **QUICK)
    model = w2v.load_model("m.w2v")
    ranker = model.recommender.ranker()
    arrays = [*(rows for p in ranker.products for rows in p[:2]), *(ranker.counted or ())]
    if "loss" in settings:  # its output side is a function of the tree's rows
        arrays[1] = model.predictor._nodes
    assert len(arrays) == 4 and not any(array.flags.writeable for array in arrays)


def test_convert_gives_the_rows_as_trained(shop):
    model = w2v.load_model(shop)
    for side in ("input", "output"):
        run("convert", shop, "rows.npy", "--vectors", side, "--no-center")
        assert np.array_equal(np.load("rows.npy"), model.weights[side])
    with pytest.raises(w2v.W2VError, match=r"--no-center needs a \.w2v model"):
        w2v.convert("rows.npy", "again.npy", center=False)


def test_the_command_takes_items_lines_a_log_or_all(shop):
    def rows(*arguments, typed=""):
        done = run("recommend", shop, "-k", 1, *arguments, input=typed.encode())
        return [
            line.split("\t") for line in done.stdout.decode().splitlines()
        ], done.stderr.decode()

    model = w2v.load_model(shop)
    ((best, score),) = model.recommend(["oat milk", "coffee, ground"], 1)
    assert rows("oat milk", "coffee, ground") == ([[best, f"{score:.4f}"]], "")
    typed = '"oat milk"\tcoffee,\xa0ground\r\noat milk,"coffee, ground"\n'
    typed += "oat milk; coffee, ground\nwhat else\n"
    found, said = rows(typed=typed)
    assert [row[:2] for row in found] == [
        ["1", best],
        ["2", best],
        ["3", best],
        ["4", model.words[0]],
    ]
    assert "2 unknown item(s)" in said and "popular" in said
    assert [row[0] for row in rows("--all")[0]] == model.words
    Path("log.csv").write_text('order,product,time\nB,"coffee, ground",2\nA,x,1\nB,oat milk,1\n')
    a, b = json.loads(run("recommend", shop, "--log", "log.csv", "--json").stdout)["results"]
    assert (a["query"], a["popular"], a["unknown"]) == ("A", True, ["x"])
    assert (b["query"], b["items"][0]["item"]) == ("B", best)
    assert "only one" in run("recommend", shop, "oat milk", "--all", code=2).stderr


def test_baskets_are_bounded_by_default_and_have_no_direction():
    def config(**settings):
        return w2v.train(DATA / "orders.csv", **COLUMNS, **settings, **QUICK).config

    assert [config().max_context, config(max_context=0).max_context] == [10, 0]
    assert config(order_by="time").max_context == 0
    assert config(window=5).has_baskets and not config(window=5, direction="forward").has_baskets
    with pytest.raises(w2v.SettingsError, match="--direction forward needs an order"):
        config(direction="forward")
    huge = [[f"i{n % 500}" for n in range(12_000)]]
    assert w2v.train(huge, items=True, window="all", **QUICK).epochs[0]["tokens"] == 12_000


@pytest.mark.parametrize("settings", [{}, {"window": "all"}, {"loss": "hs"}])
@may_warn("was trained on")
def test_a_checkpoint_serves_as_the_model_does(ordered, settings):
    options = {"items": True, "init": ordered, **QUICK, **settings}
    model = w2v.train(topic_lines(seed=4), checkpoint="run.w2v", **options)
    again = w2v.train(topic_lines(seed=4), resume="run.w2v")
    for saved in (w2v.load_model("run.w2v"), again):
        assert saved.recommend(HISTORY) == model.recommend(HISTORY)
        assert saved.recommender.popularity.sum() == 40_000


def test_the_counts_of_a_huge_log_are_a_fair_sample(monkeypatch):
    monkeypatch.setattr(cooccurrence, "MAX_TOKENS", 1 << 15)
    monkeypatch.setattr(cooccurrence, "_STRETCH", 1 << 8)
    lines = [[f"a{shop}", f"b{shop}"] for shop in range(4) for _ in range(20_000)]
    model = w2v.train(lines, items=True, **QUICK | {"epochs": 1})
    np.testing.assert_allclose(model.parts["companion_counts"][:, 0], 20_000, rtol=0.05)


def test_an_item_model_s_vector_file_is_centred_when_that_is_asked_for():
    w2v.train(topic_lines(), items=True, center=True, output="v.vec", **QUICK)
    assert np.abs(w2v.load("v.vec").matrix.mean(axis=0)).max() < 1e-6
