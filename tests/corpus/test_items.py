"""Items stay whole, whether they come in lines, in list cells or in a log."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import w2v
from tests.support import may_warn, run
from w2v.corpus.reader import CountedText
from w2v.recommend.logs import Log

BASKETS = [["oat milk", "eggs"], ["oat milk"], ["eggs", "coffee, ground", "rye bread"]]
URLS = [f"https://shop.example/{n}?q=" + "x" * 3000 for n in range(3)]


def read(source, **settings):
    """The sequences that training sees, which `tokenize` must agree with."""
    text = CountedText(source, w2v.Config(**settings))
    corpus, lines = text.encode(text.vocabulary(1)), [[]]
    for token in corpus.ids.read(0, corpus.ids.length):
        if token < 0:
            lines.append([])
        else:
            lines[-1].append(corpus.vocabulary.words[token])
    assert "group_by" in settings or list(w2v.tokenize(source, **settings)) == lines[:-1]
    return lines[:-1]


def saved(text, name="baskets.txt"):
    Path(name).write_bytes(text.encode())
    return name


@pytest.mark.filterwarnings("error::w2v.W2VWarning")
@pytest.mark.parametrize("name", ["baskets.txt", "baskets.csv"])
@pytest.mark.parametrize(
    "text",
    [
        "oat milk\teggs\noat milk\neggs\tcoffee, ground\trye bread\n",
        'oat milk,eggs\noat milk\neggs,"coffee, ground",rye bread',
        'oat milk, eggs\noat milk\neggs, "coffee, ground", rye bread\n',
        '\ufeffoat  milk,eggs,\r\noat\xa0milk,,\r\n,,\r\neggs,"coffee, ground",rye bread\r\n',
        "oat milk;eggs\noat milk\neggs;coffee, ground;rye bread\n",
    ],
)
def test_lines_of_items_are_cut_at_their_separator(text, name):
    assert read(saved(text, name), items=True) == BASKETS


@pytest.mark.parametrize(
    "lines",
    [
        [["a", "b"], ["c"]],
        [["coffee,_ground", "eggs"], ["tea", "coffee,_ground"]],
        [["1,000", "b"], *([f"a{n}", "b"] for n in range(9))],
        np.random.default_rng(0).choice([f"5{n},1{n}" for n in range(9)], (30, 5)).tolist(),
    ],
    ids=range(4),
)
def test_spaces_separate_items_that_hold_commas(lines):
    assert read(saved("".join(" ".join(line) + "\n" for line in lines)), items=True) == lines


def test_names_that_begin_and_end_alike_are_cut_at_commas():
    names = [f"Acme {n} large" for n in range(200)]
    lines = np.random.default_rng(0).choice(names, (300, 4)).tolist()
    assert read(saved("".join(",".join(line) + "\n" for line in lines)), items=True) == lines


def test_recommend_reads_the_lines_that_were_trained_on():
    lines = "".join("\t".join(basket) + "\n" for basket in BASKETS)
    w2v.train(saved(lines * 5), items=True, output="m.w2v", threads=1)
    results = json.loads(run("recommend", "m.w2v", "--json", input=lines).stdout)["results"]
    assert [result["unknown"] for result in results] == [[], [], []]
    assert "oat milk\t10\n" in run("vocab", "baskets.txt", "--items").stdout
    assert run("tokenize", "baskets.txt", "--items").stdout.startswith("oat_milk eggs\n")


def test_a_column_of_lines_of_items_reads_as_the_lines_do():
    frame = pd.DataFrame({"basket": [";".join(basket) for basket in BASKETS]})
    assert read(frame, text="basket", items=True) == BASKETS
    assert read(w2v.Texts(frame.basket), items=True) == BASKETS


def test_a_log_read_as_lines_of_items_is_warned_of():
    with pytest.warns(w2v.W2VWarning, match="--group-by"):
        read(saved("order,item\n1,tea\n1,green tea\n2,milk\n"), items=True)


def tables(baskets):
    frame = pd.DataFrame({"user": range(len(baskets)), "basket": baskets})
    frame.to_json("t.jsonl", orient="records", lines=True)
    frame.to_parquet("t.parquet")
    return ["t.jsonl", "t.parquet", frame, pd.read_parquet("t.parquet"), pa.table(frame)]


@pytest.mark.parametrize("baskets", [BASKETS, [URLS, URLS[:2]]], ids=["names", "urls"])
@may_warn("skipped")
def test_a_list_cell_is_its_items(baskets):
    assert read(baskets) == read(w2v.Texts(baskets)) == baskets
    for table in tables([*baskets, [], None, [None, " "]]):
        assert read(table, text="basket") == read(table, text="basket", items=True) == baskets
        assert read(table, group_by="user", item="basket") == baskets


@may_warn("skipped")
def test_lists_and_texts_may_share_a_row_or_a_column():
    frame = pd.DataFrame({"title": ["Big\xa0Sale", "No tags"], "tags": [["Oat  Milk"], None]})
    assert read(frame, text=["title", "tags"], lowercase=True) == [
        ["big", "sale", "oat milk"],
        ["no", "tags"],
    ]
    assert read(frame, text="tags", tokenize="words") == [["Oat", "Milk"]]


def test_a_list_s_items_keep_their_order_within_their_row_s():
    log = pd.DataFrame({"user": 1, "time": [2, 1], "item": [["d d", "c"], ["b", "a"]]})
    config = w2v.Config(group_by="user", item="item", order_by="time")
    assert list(Log([log], config, w2v.Progress()).groups()) == [("1", ["b", "a", "d d", "c"])]


def ways_to_give(items):
    log = "user,item\n" + "".join(f"1,{item}\n" for item in items)
    yield saved(log, "log.csv"), {"group_by": "user", "item": "item"}
    yield pd.DataFrame({"basket": [items]}), {"text": "basket"}
    yield [items], {"items": True}
    for mark in " \t,":
        yield saved(mark.join(items)), {"items": True}


def test_long_items_are_kept_up_to_the_limit():
    for source, settings in ways_to_give(items := [*URLS, "é" * 8192]):
        assert read(source, **settings) == [items]


@pytest.mark.parametrize("length", [16_385, 100_000])
def test_a_longer_item_is_refused(length):
    for source, settings in ways_to_give(["tea", "x" * length]):
        with pytest.raises(w2v.W2VError, match="16,384 bytes"):
            read(source, **settings)


@pytest.mark.parametrize("name", ["m.w2v", "m.vec", "m.bin"])
def test_long_items_survive_saving(name):
    w2v.train([URLS] * 5, items=True, output=name, threads=1)
    assert w2v.load(name).words == URLS
