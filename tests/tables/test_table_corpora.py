"""Text and logs in every kind of table give what the same text gives in a plain file."""

import gzip
import json
import sys
import tracemalloc
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import w2v
from tests.support import QUICK, QUICK_FLAGS, may_warn, run, topic_lines

TEXTS = [" ".join(line) for line in topic_lines(700)]
TEXTS[3:6] = ['He said "sea1, sea2"; then\nleft', "naïve\xa0café\r\nsea1\tsea2", "=1+1 | {sea1}"]
FRAME = pd.DataFrame({"id": range(len(TEXTS)), "Body": TEXTS, "label": "leak"})
LOG = pd.DataFrame(
    {
        "user": [7, 7, 8, 8, 8],
        "film": [20, 10, 30, 10, None],
        "time": pd.to_datetime([f"2024-03-0{day} 10:00:00.000000001" for day in (2, 1, 1, 3, 4)]),
    }
)
WRITERS = {
    "t.csv": lambda frame, path: frame.to_csv(path),
    "t.tsv.gz": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "t.jsonl": lambda frame, path: frame.to_json(
        path, orient="records", lines=True, date_format="iso"
    ),
    "t.jsonl.xz": lambda frame, path: frame.to_json(
        path, orient="records", lines=True, force_ascii=False
    ),
    "t.parquet": lambda frame, path: frame.to_parquet(path, row_group_size=100),
}


def plain_tokens():
    lines = (text.replace("\r\n", " ").replace("\n", " ") + "\n" for text in TEXTS)
    Path("plain.txt").write_text("".join(lines), encoding="utf-8")
    return list(w2v.tokenize("plain.txt"))


@pytest.mark.parametrize("name", [*WRITERS, "pandas", "arrow", "texts"])
def test_a_column_gives_the_vectors_of_a_plain_file(name):
    in_memory = {"pandas": FRAME, "arrow": pa.table(FRAME), "texts": w2v.Texts(FRAME.Body)}
    if name in WRITERS:
        WRITERS[name](FRAME, name)
    source, column = in_memory.get(name, name), None if name == "texts" else "body"
    assert list(w2v.tokenize(source, text=column)) == plain_tokens()
    ours, plain = w2v.train(source, text=column, **QUICK), w2v.train("plain.txt", **QUICK)
    assert ours.words == plain.words
    assert np.array_equal(ours.input_rows, plain.input_rows)


@pytest.mark.parametrize("command", ["tokenize", "vocab", "phrases"])
def test_a_piped_and_compressed_table(command):
    plain_tokens()
    lines = "".join(json.dumps({"body": text}) + "\n" for text in TEXTS)
    piped = run(command, "--text", "body", input=gzip.compress(lines.encode()))
    assert piped.stdout == run(command, "plain.txt", input=b"").stdout


def test_held_out_text_may_be_a_table_or_not():
    plain_tokens()
    FRAME.to_csv("t.csv")
    run(
        "train",
        "t.csv",
        "--text",
        "body",
        "--valid",
        "t.csv",
        "--loss",
        "hs",
        "-o",
        "m.w2v",
        *QUICK_FLAGS,
    )
    scores = {w2v.evaluate_perplexity("m.w2v", name).loss for name in ("t.csv", "plain.txt")}
    assert len(scores) == 1


def sequences(source, **settings):
    from w2v.recommend.logs import Log

    config = w2v.Config(**{"group_by": "user", "item": "film", "order_by": "time"} | settings)
    return [items for _, items in Log([source], config, w2v.Progress()).groups()]


@pytest.mark.parametrize("name", ["t.jsonl", "t.parquet", "pandas"])
def test_a_typed_log_spells_its_ids_as_integers(name):
    if name in WRITERS:
        WRITERS[name](LOG, name)
    with pytest.warns(w2v.W2VWarning, match="skipped 1 row.* no user or no film"):
        assert sequences(name if name in WRITERS else LOG) == [["10", "20"], ["30", "10"]]


@pytest.mark.parametrize(
    "row", ["{},{},{}", "{}\t{}\t{}", "{} {} {}", "{}::{}::{}", "[{}, {}, {}]"]
)
def test_a_log_with_no_header_keeps_its_first_row(row):
    Path("log").write_text(
        "".join(row.format(*r) + "\n" for r in [(7, 5, 9), (1, 2, 3), (7, 6, 8)])
    )
    columns = {"group_by": 1, "item": 2, "order_by": 3}
    assert sequences("log", header=False, **columns) == [["2"], ["6", "5"]]
    with pytest.raises(w2v.W2VError, match=r"--no-header|no object"):
        sequences("log", **columns)


@pytest.mark.parametrize(
    ("content", "column", "expected"),
    [
        ("pos\tgood, fine\nneg\tbad, poor\n", 2, [["good,", "fine"], ["bad,", "poor"]]),
        ('1,"good, fine"\n0,bad\n', 2, [["good,", "fine"], ["bad"]]),
        ("good, fine\nbad\nso so so\n", 1, [["good,", "fine"], ["bad"], ["so", "so", "so"]]),
    ],
)
def test_text_with_no_header(content, column, expected):
    Path("t").write_text(content)
    assert list(w2v.tokenize("t", text=column, header=False)) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,review text\n1,a b\n", "no column 'text'. Its columns are: id, review text"),
        ('{"a": 1}\n{"b": 2}\n', "no column 'text'. Its columns are: a, b"),
        ('{"text": "a"}\n\n{"text": "b\n', "line 3: not JSON Lines"),
        ('{"text": "a"}\n{"text": {"en": "b"}}\n', "line 2: the text is not text.*en"),
        ('[{"text": "a"},\n{"text": "b"}]', "one object to a line"),
        ("id,text\n1,a\n2,b,c\n", "line 3: the row has more cells"),
        ("PAR1\x15 cut short", "truncated or damaged"),
    ],
)
def test_a_bad_table_names_its_cause(content, cause):
    Path("t").write_text(content)
    with pytest.raises(w2v.W2VError, match=cause):
        w2v.count_words("t", text="text")


def test_empty_cells_are_counted_and_a_list_is_its_tokens():
    Path("t").write_text('{"text": ["a", 1]}\n{"text": null}\n{}\n{"text": " "}\n')
    with pytest.warns(w2v.W2VWarning, match=r"skipped 3 row\(s\) with no text"):
        assert list(w2v.tokenize("t", text="text")) == [["a", "1"]]
    with pytest.warns(w2v.W2VWarning, match="skipped 2 empty"):
        assert list(w2v.tokenize(w2v.Texts(pd.Series(["a", None, ""], dtype="string")))) == [["a"]]


def test_a_table_read_as_plain_text_names_the_option(monkeypatch):
    for name, write in WRITERS.items():
        write(FRAME, name)
    for name in ("t.jsonl.xz", "t.csv", "t.tsv.gz"):
        with pytest.raises(w2v.W2VError, match="--text"):
            w2v.count_words(name, tokenize="words")
    with pytest.raises(w2v.W2VError, match="--text"):
        w2v.count_words("t.parquet")
    with pytest.raises(w2v.W2VError, match=r"text=.*id, Body, label"):
        w2v.count_words(FRAME)
    with pytest.raises(w2v.W2VError, match=r"w2v\.Texts"):
        w2v.count_words(FRAME.Body)
    piped = run("vocab", "--text", "body", input=Path("t.parquet").read_bytes(), code=1)
    assert b"cannot be piped" in piped.stderr
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(w2v.W2VError, match=r"\[parquet\] extra"):
        w2v.count_words("t.parquet", text="body")


def test_integers_are_tokens():
    walks = np.random.default_rng(0).integers(-1, 30, size=(300, 8))
    spelt = w2v.train([list(map(str, walk)) for walk in walks], **QUICK)
    for corpus in (walks, walks.tolist(), map(iter, walks)):
        assert np.array_equal(w2v.train(corpus, **QUICK).vectors[7], spelt.vectors["7"])
    for wrong in (walks / 2, [b"ab cd"], [[True, False]]):
        with pytest.raises(w2v.W2VError, match="strings or integers"):
            w2v.count_words(wrong)


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.parquet"])
def test_memory_does_not_grow_with_the_table(name):
    def peak(rows):
        WRITERS[name](pd.DataFrame({"body": [f"{n} " + "w" * 400 for n in range(rows)]}), name)
        tracemalloc.start()
        assert sum(1 for _ in w2v.tokenize(name, text="body")) == rows
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(60_000) < 1.5 * peak(15_000)


@pytest.mark.parametrize("convert", [pd.DataFrame, pa.table, pa.record_batch])
def test_nanoseconds_order_a_log_and_a_decimal_id_is_a_plain_number(convert):
    films = [Decimal(text) for text in ("0E-10", "100.0000000000", "1.5000000000")]
    times = pd.to_datetime([1_700_000_000_000_000_000 + n for n in (3, 2, 1)])
    log = convert(pd.DataFrame({"user": 7, "film": films, "time": times}))
    assert sequences(log) == [["1.5", "100", "0"]]


def test_a_null_of_arrow_s_is_missing():
    table = pa.table({"text": ["a b", None, "None"], "tokens": [["a", None, "b"], None, ["None"]]})
    expected = [["a", "b"], ["None"]]
    with pytest.warns(w2v.W2VWarning, match="skipped 1 row"):
        assert list(w2v.tokenize(table.to_batches()[0], text="text")) == expected
    for column in (table["text"], table["text"].chunk(0), table["tokens"]):
        with pytest.warns(w2v.W2VWarning, match="skipped 1 empty"):
            assert list(w2v.tokenize(w2v.Texts(column))) == expected
    assert list(w2v.tokenize(table["tokens"])) == expected


@may_warn("skipped")
def test_numpy_s_scalars_are_spelt_as_python_s_are():
    cells = np.array([7, np.nan, 0.5], np.float32)
    assert list(w2v.tokenize(w2v.Texts(cells))) == [["7"], ["0.5"]]


@pytest.mark.parametrize("command", ["tokenize", "vocab --min-count 1", "phrases"])
def test_a_cut_emoji_and_deep_nesting(command):
    Path("cut").write_text('{"t": "so good \\ud83d"}\n')
    assert "?" in run(*command.split(), "cut", "--text", "t").stdout.split()
    Path("deep").write_text('{"t": "a"}\n{"t": ' + "[" * 900 + '"b"' + "]" * 900 + "}\n")
    assert "line 2" in run(*command.split(), "deep", "--text", "t", code=1).stderr


def test_a_cut_emoji_in_a_log_or_a_token_list():
    Path("log").write_text('{"user": "\\ud83d", "film": "a\\ud83d", "time": "\\ud83d"}\n')
    assert sequences("log", order_by=None) == [["a?"]]
    with pytest.raises(w2v.W2VError, match="line 1: cannot order"):
        sequences("log")
    assert list(w2v.tokenize([["a" * 200 + "\ud83d"]])) == [["a" * 200 + "?"]]


@pytest.mark.timeout(60)
@pytest.mark.parametrize("count", [20_000, 200_000])
def test_a_long_json_array_is_refused_at_once(count):
    Path("t").write_text(json.dumps(["a few words, in a string of some sixty characters"] * count))
    with pytest.raises(w2v.W2VError, match="line 1: not JSON Lines"):
        w2v.count_words("t", text="text")


@pytest.mark.timeout(60)
def test_long_runs_of_digits_or_spaces_take_linear_time():
    for cell in ("1" * 300_000 + "x", "2024-01-01 10" + " " * 300_000 + "x"):
        with pytest.raises(w2v.W2VError, match="cannot order"):
            sequences(pd.DataFrame({"user": [1], "film": [1], "time": [cell]}))
    for line in ("a" + " " * 300_000 + "b", "a b " + "1" * 300_000 + "x"):
        Path("t").write_text(f"{line}\n" * 3)
        with pytest.raises(w2v.W2VError, match="a word and its count"):
            w2v.train([["a"]], read_vocab="t")
