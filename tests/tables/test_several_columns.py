"""--text, --group-by and --order-by, each with more than one column."""

import json
from pathlib import Path

import pytest

import w2v
from tests.support import may_warn, run
from w2v.recommend.logs import Log
from w2v.studies.documents import read_documents

LOG = """member,date,hour,item
a b,2024-01-02,10,tea
a b,2024-01-01,11,jam
a,2024-01-02,9,egg
a b,2024-01-02,9,milk
a b,,9,lost
"""
ARTICLES = "era,title,body\nold,Tea,is green\nold,,no title\nnew,No body,\nnew,,\n"


def groups(text, **columns):
    Path("log.csv").write_text(text)
    return list(Log(["log.csv"], w2v.Config(item="item", **columns), w2v.Progress()).groups())


def test_a_group_is_the_rows_that_agree_in_every_column():
    with pytest.warns(w2v.W2VWarning, match="skipped 1 row"):
        assert groups(LOG, group_by=["member", "date"]) == [
            (("a", "2024-01-02"), ["egg"]),
            (("a b", "2024-01-01"), ["jam"]),
            (("a b", "2024-01-02"), ["tea", "milk"]),
        ]
    assert len(groups("x,y,item\n1,23,tea\n12,3,jam\n", group_by=("x", "y"))) == 2
    assert groups("x,y,item\n", group_by=("x", "y")) == []


def test_a_later_column_breaks_the_ties_of_an_earlier_one():
    whole = LOG.removesuffix("a b,,9,lost\n")
    assert groups(whole, group_by="member", order_by=["date", "hour"]) == [
        ("a", ["egg"]),
        ("a b", ["jam", "milk", "tea"]),
    ]


@may_warn("skipped")
def test_a_row_s_texts_are_one_sequence():
    Path("t.csv").write_text(ARTICLES)
    done = run("tokenize", "t.csv", "--text", "title", "--text", "body")
    assert done.stdout == "Tea is green\nno title\nNo body\n"
    assert "skipped 1 row(s) with no title and no body" in done.stderr
    config = w2v.Config(text=["title", "body"], min_count=1)
    documents = read_documents([("t", "t.csv")], config, "era", w2v.Progress())
    assert (documents.names, documents.lengths.tolist()) == (["old", "new"], [4, 3, 3])


def test_one_column_is_a_plain_name():
    assert w2v.Config(text=["body"]).text == w2v.Config(text=("body", "body")).text == "body"
    for wrong in ([], ["a", None], 1.5):
        with pytest.raises(w2v.SettingsError, match="--text must be"):
            w2v.Config(text=wrong)


def test_a_model_keeps_its_columns_and_recommends_for_each_group():
    Path("log.csv").write_text(LOG)
    columns = ["--group-by", "member", "--group-by", "date", "--item", "item"]
    run("train", "log.csv", *columns, "--min-count", 1, "-o", "m.w2v")
    assert w2v.load_model("m.w2v").config.group_by == ("member", "date")
    asking = ["recommend", "m.w2v", "--log", "log.csv", "-k", 1]
    assert run(*asking).stdout.split("\t")[:2] == ["a", "2024-01-02"]
    assert json.loads(run(*asking, "--json").stdout)["results"][0]["query"] == ["a", "2024-01-02"]
