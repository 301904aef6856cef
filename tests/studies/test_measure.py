import json
import os
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import w2v
from tests.support import QUICK, QUICK_FLAGS, may_warn, run, topic_lines, topic_of, write_lines
from w2v.evaluate.student import student_t
from w2v.studies.measurement import effect_size
from w2v.tables.word_lists import read_four_lists
from w2v.vectors.search import unit_rows

LISTS = [["sea0", "sea1", "sea2"], ["sky0", "sky1", "sky2"], ["sea3", "sea4"], ["sky3", "sky4"]]
EARLIER = topic_lines(600)
LATER = [[{"sea2": "sky2", "sky2": "sea2"}.get(w, w) for w in s] for s in topic_lines(600, 1)]


def test_periods_keep_their_order_and_a_change_shows_beyond_the_intervals():
    table = pd.DataFrame({"era": [1990, 1950] * 600})
    table["body"] = [" ".join(line) for two in zip(LATER, EARLIER, strict=True) for line in two]
    later, earlier = w2v.measure(table, text="body", by="era", pair=("sea1", "sea2"), **QUICK)
    assert (later.corpus, earlier.corpus, later.query) == ("1990", "1950", "sea1 sea2")
    assert later.low < later.mean < later.high < 0.2 < 0.8 < earlier.low < earlier.high <= 1
    alone = w2v.measure({"1950": EARLIER}, pair=[("sea1", "sea2")], **QUICK | {"threads": 32})
    assert alone == [earlier]


def test_neighbours_come_with_how_often_they_are_near():
    rows = w2v.measure(EARLIER, neighbours="sea1", k=5, runs=10, **QUICK)
    shares = [row.share for row in rows]
    assert [topic_of(row.neighbour) for row in rows] == ["sea"] * 5
    assert shares == sorted(shares, reverse=True) and 0.4 < shares[-1] < 1
    assert "sea1" not in [row.neighbour for row in rows]


def test_the_effect_size_is_that_of_the_paper():
    x, y, a, b = (unit_rows(np.random.default_rng(n).normal(size=(n, 6))) for n in (2, 3, 4, 5))
    s = [[np.mean([w @ v for v in a]) - np.mean([w @ v for v in b]) for w in ws] for ws in (x, y)]
    expected = (np.mean(s[0]) - np.mean(s[1])) / np.std(s[0] + s[1], ddof=1)
    assert effect_size(x, y, a, b) == pytest.approx(expected, rel=1e-5)


def test_an_effect_of_unequal_lists_may_pass_two():
    lists = [
        ["sea0", "sea1"],
        [f"sky{n}" for n in range(2, 12)],
        ["sea2", "sea3"],
        ["sky0", "sky1"],
    ]
    (row,) = w2v.measure(EARLIER, weat=lists, runs=10, **QUICK)
    most = np.sqrt(12 * 11 / (2 * 10))  # if each list's words were all alike
    assert 2.3 < row.low < row.mean < row.high and row.mean <= most


def test_intervals_hold_a_known_truth():
    """Words of one topic are alike but for chance, so a test among them has no effect."""
    alike = [[f"sea{n}" for n in range(start, 12, 4)] for start in range(4)]
    generator = np.random.default_rng(0)
    topics = generator.choice(["sea", "sky", "farm"], (20, 150))
    corpora = {
        seed: [[f"{topic}{n}" for n in generator.integers(12, size=10)] for topic in own]
        for seed, own in enumerate(topics)
    }
    rows = w2v.measure(corpora, weat=alike, runs=10, **QUICK | {"threads": 2})
    assert sum(row.low < 0 < row.high for row in rows) >= 18
    (biased,) = w2v.measure(EARLIER, weat=LISTS, runs=10, **QUICK)
    assert biased.low > 1.5


@pytest.mark.parametrize("freedom", [1, 2, 9, 19, 500])
def test_student_s_t(freedom):
    assert student_t(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-3)


@may_warn("with only")
def test_a_rare_word_gets_a_blank_and_a_reason():
    lines = [*EARLIER, ["rare", "sea0"], ["bunched"] * 30]
    lists = [[*LISTS[0], "rare"], *LISTS[1:]]
    pairs = [("sea0", "rare"), ("sea0", "bunched")]
    rare, bunched, weat = w2v.measure(lines, pair=pairs, weat=lists, runs=3, **QUICK)
    assert (rare.mean, rare.low, rare.high, bunched.mean) == (None,) * 4
    assert "'rare'" in rare.reason and "5 times" in rare.reason
    assert "only 1 document" in bunched.reason
    assert weat.mean > 1 and "'rare'" in weat.reason


@may_warn("document", "skipped", "with only")
def test_an_empty_period_is_blank_and_an_empty_table_is_refused():
    table = pd.DataFrame({"era": ["full"] * 600 + ["none"], "body": [*map(" ".join, EARLIER), ""]})
    options = {"text": "body", "pair": ("sea0", "sea1"), "runs": 3, **QUICK}
    full, none = rows = w2v.measure(table, by="era", **options)
    assert (none.corpus, none.mean, full.mean > 0.5) == ("none", None, True)
    assert w2v.measure(table.groupby("era"), **options) == rows
    with pytest.raises(w2v.W2VError, match="empty"):
        w2v.measure(table.head(0), by="era", **options)


def test_few_documents_get_a_warning():
    with pytest.warns(w2v.W2VWarning, match="only 1 document"):
        (row,) = w2v.measure([[w for s in EARLIER for w in s]], pair=("sea0", "sea1"), **QUICK)
    assert row.mean is None


@may_warn("document")
def test_thousands_of_corpora_take_linear_time_and_one_warning():
    words = np.random.default_rng(0).integers(30_000, size=(10_000, 30))
    table = pd.DataFrame({"id": range(10_000), "body": [" ".join(map(str, row)) for row in words]})
    options = {"text": "body", "by": "id", "min_count": 1}
    w2v.measure(table.head(2), pair=("1", "2"), **options)  # compiles
    started = time.process_time()
    with pytest.warns(w2v.W2VWarning, match="0 has only 1 .* 9,999 more") as warned:
        rows = w2v.measure(table, pair=("1", "2"), **options)
    with pytest.raises(w2v.W2VError, match="id has 10000"):
        w2v.diff(table, **options)
    assert time.process_time() - started < 30  # a pass over all for each takes minutes
    assert [row.corpus for row in rows] == list(map(str, range(10_000))) and len(warned) == 1


def test_the_command_reads_pipes_once_and_draws():
    write_lines(Path("a $x$.txt"), EARLIER)
    Path("weat.txt").write_text("".join(" ".join(words) + "\n" for words in LISTS))
    flags = ["--pair", "Sea1", "sea2", "--pair", "sea1", "gone", "--weat", "weat.txt", "--runs", 3]
    flags += ["--neighbours", "sky1", "-k", 2, "--lowercase", "--plot", "p.svg", *QUICK_FLAGS]
    piped = "".join(" ".join(line) + "\n" for line in LATER)
    rows = json.loads(run("measure", "a $x$.txt", "-", *flags, "--json", input=piped).stdout)[
        "rows"
    ]
    queries = ["Sea1 sea2", "sea1 gone", "sky1", "sky1", "weat.txt"]
    assert [row["query"] for row in rows] == queries * 2
    assert all(row["low"] <= row["mean"] <= row["high"] for row in rows if not row["reason"])
    assert "a $x$.txt" in Path("p.svg").read_text()
    assert "--pair" in run("measure", "weat.txt", code=2).stderr


def test_ctrl_c_ends_the_trainings_that_still_run():
    class Interrupt(w2v.Progress):
        def start(self, stage, total, unit):
            if stage == "training":
                threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()

    with pytest.raises(KeyboardInterrupt):
        w2v.measure(EARLIER, pair=("sea0", "sea1"), epochs=10**6, progress=Interrupt())


@pytest.mark.parametrize(
    "text",
    [
        "a b\nc d\ne f g\nh\n",
        "\ufeff# a test\r\nX: a, b\r\n\r\nY: c, d\r\nA: e; f; g\r\nB words: “h”",
        "X:\na\nb\nY:\nc\nd\n\nA:\ne f\ng\nB:\nh\n",
        "a\nb\n\nc\nd\n\n\ne\nf\ng\n\nh\n",
        "a,b,\nc,d,\ne,f,g\nh,,\n,,\n",
        "X,a,b,b\nY,c,d\nA,e,f,g\nB,h\n",
        "A: e f g\nB: h\nx: a b\ny: c d\n",
        "A,B,X,Y\ne,h,a,c\nf,,b,d\ng,,,\n",
        '{"A": ["e", "f", "g"],\n "B": ["h"], "X": ["a", "b"], "Y": ["c", "d"]}',
        "X,Y,A,B\na,c,e,h\nb,d,f,\n,,g,\n",
        "X\tY\tA\tB\na\tc\te\th\nb\td\tf\n\t\tg\n\t\tg\n",
        '{"X": ["a", "b"], "Y": ["c", "d"], "A": ["e", "f", "g"], "B": ["h"]}',
    ],
)
def test_four_lists_as_people_write_them(text):
    Path("lists").write_bytes(text.encode())
    assert read_four_lists("lists") == [["a", "b"], ["c", "d"], ["e", "f", "g"], ["h"]]


@pytest.mark.parametrize(
    "text", ["", "a b\nc d\ne f\n", "a\nb\nc\nd\ne\n", "X: a\nY: b\nA: c\nB:\n"]
)
def test_other_than_four_lists(text):
    Path("lists").write_text(text)
    with pytest.raises(w2v.W2VError, match="expected four lists"):
        read_four_lists("lists")


def test_the_estimate_is_that_of_the_original_documents_and_json_has_every_run(corpus):
    flags = ["--pair", "sea1", "sea2", "--runs", 15, "--subwords", "3-4", *QUICK_FLAGS, "--json"]
    (row,) = json.loads(run("measure", corpus, *flags).stdout)["rows"]
    assert (len(row["runs"]), len(row["resamples"])) == (3, 15)
    assert row["mean"] == pytest.approx(np.mean(row["runs"]), abs=1e-6)
    assert row["low"] < row["mean"] < row["high"]


@may_warn("only 3 runs")
def test_an_interval_ends_where_an_effect_size_does():
    (row,) = w2v.measure(EARLIER, weat=LISTS, runs=3, **QUICK)
    apart = np.eye(2, dtype=np.float32)
    most = effect_size(apart[[0] * 3], apart[[1] * 3], apart[:1], apart[1:])
    assert row.low < row.mean < row.high <= most + 1e-6 < 2


def test_a_list_of_files_has_the_documents_that_their_folder_has():
    Path("f").mkdir()
    paths = [write_lines(Path(f"f/{n:02}.txt"), EARLIER[n::12]) for n in range(12)]
    listed, folder = w2v.measure({"a": paths, "b": "f"}, pair=("sea1", "sea2"), runs=10, **QUICK)
    assert (listed.low, listed.high) == (folder.low, folder.high)
