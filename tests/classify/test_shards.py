"""`predict --add-column` and `--keep`: the input's own rows."""

import csv
import gzip
import io
import json
import os
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from pyarrow import parquet

import w2v
from tests.support import labelled_topics, run
from w2v.cli.main import cli

SEA, SKY = "sea1 sea2 sea3", "sky1 sky2 sky3"
ODD = 'sky, "high"; é'  # a label that needs quotes


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("classifier") / "topics.w2v"
    w2v.supervised([(t, ODD if y == "sky" else y) for t, y in labelled_topics()], output=path)
    return path


@pytest.fixture(scope="module")
def sure(model):
    """The probabilities of the two texts' labels, as they are printed."""
    sea, sky = (repr(w2v.load_model(model).predict(text, 1)[0][1]) for text in (SEA, SKY))
    return {"P": sea, "Q": sky}


def scored(model, *arguments, code=0):
    """What it says, with the rows written to `out` unless they name another file."""
    output = [] if "-o" in arguments else ["-o", "out"]
    done = CliRunner().invoke(cli, ["predict", str(model), *map(str, arguments), *output])
    assert done.exit_code == code and not isinstance(done.exception, Exception), done.output
    return done.output


# In what is wanted, [...] is what is added. P and Q are probabilities.
SHAPES = {
    "csv": f'\ufeffid,t[,y,y_probability]\r\n007,"{SEA}\r\n"[,sea,P]\r\n'
    f'1.50, {SKY}[,"sky, ""high""; é",Q]',
    "tsv": f't\tn[\ty\ty_probability]\n{SEA}\t5" tall[\tsea\tP]\n\t[\t\t]\n',
    "short row": f"t;a;b[;y;y_probability]\n{SEA};1;2[;sea;P]\n{SEA}[;;;sea;P]\n",
    "title": f"Export of May\n\nt,n[,y,y_probability]\n{SEA},1[,sea,P]\n",
    "R": f'"t" "n"[ y y_probability]\n"1" "{SEA}" 1[ sea P]\n"2" "" 2[ "" ""]\n',
    "one column": f"t[,y,y_probability]\n{SEA}[,sea,P]\n[,,]\n",
    "json": f'{{"n":1.50,  "t":"{SEA}", "u":"\\u00e9" [, "y": "sea", "y_probability": P]}} \r\n'
    '{["y": null, "y_probability": null]}\n',
}


@pytest.mark.filterwarnings("ignore:.*no text:w2v.W2VWarning")
@pytest.mark.parametrize("shape", SHAPES)
def test_every_other_byte_stays(model, sure, shape):
    pieces = SHAPES[shape].replace("]", "[").split("[")
    Path("in").write_bytes("".join(pieces[::2]).encode())
    scored(model, "in", "--text", "t", "--add-column", "y")
    assert Path("out").read_bytes().decode() == "".join(pieces).translate(str.maketrans(sure))


@pytest.mark.parametrize("content", [f"t\n{SEA}, too\n", f"t,n\n{SEA}\n\n{SEA},1,,\n"])
def test_new_cells_come_under_their_names(model, content):
    Path("in").write_text(content)
    scored(model, "in", "--text", "t", "--add-column", "y")
    rows = list(csv.DictReader(io.StringIO(Path("out").read_text())))
    assert {row["y"] for row in rows} == {"sea"} and None not in rows[-1]
    assert rows[0]["t"] == content.split("\n")[1]


def test_a_folder_comes_out_in_order_with_one_header(model):
    texts = [text for text, _ in labelled_topics(3000, seed=2)]
    os.mkdir("parts")
    for first in (0, 1000, 2000):
        rows = "\n".join(f"{n},{texts[n]}" for n in range(first, first + 1000))
        Path(f"parts/{first:04}.csv.gz").write_bytes(gzip.compress(f"\ufeffn,t\n{rows}".encode()))
    Path("parts/_SUCCESS").touch(), Path("parts/empty.csv").touch()
    scored(model, "parts", "--text", "t", "--add-column", "y", "-o", "all.csv.gz")
    with gzip.open("all.csv.gz", "rt", encoding="utf-8-sig") as file:
        found = [(int(r["n"]), r["y"], float(r["y_probability"])) for r in csv.DictReader(file)]
    wanted = w2v.load_model(model).predict_many(texts, 1)
    assert found == [(n, *best) for n, (best,) in enumerate(wanted)]


def test_a_target_a_threshold_and_keep_in_a_pipe(model):
    texts = [SEA, "sea1 sky1 sky2", "farm1 farm2"]
    values = [w2v.load_model(model).probability(text, "sea") for text in texts]
    lines = "".join(json.dumps({"t": text}) + "\n" for text in texts)
    flags = "--text", "t", "--add-column", "y", "--target", "sea", "--keep", "sea", "--threshold"
    out = run("predict", model, *flags, repr(values[1]), input=lines).stdout
    assert list(map(json.loads, out.splitlines())) == [
        {"t": texts[0], "y": "sea", "y_probability": values[0]},
        {"t": texts[1], "y": ODD, "y_probability": values[1]},
    ]


def typed_table(texts):
    count = len(texts)
    return pa.table({
        "t": pa.array(texts, pa.large_string()),
        "when": pa.array(range(count), pa.timestamp("ns", "Europe/Paris")),
        "price": pa.array([Decimal("1.50")] * count),
        "tags": pa.array([[{"a": n}] if n % 2 else None for n in range(count)]),
        "kind": pa.array(["x"] * count).dictionary_encode(),
    }).replace_schema_metadata({"made by": "a test"})  # fmt: skip


@pytest.mark.filterwarnings("ignore:.*no text:w2v.W2VWarning")
def test_parquet_keeps_its_types_and_its_partitions(model, sure):
    table = typed_table([SEA, SKY, None] * 400)
    for country in ("DE", "FR"):
        os.makedirs(f"set/country={country}")
        parquet.write_table(table, f"set/country={country}/0.parquet", compression="zstd")
    scored(model, "set", "--text", "t", "--add-column", "y", "-o", "all.parquet")
    found = parquet.read_table("all.parquet")
    assert found.select(table.column_names).slice(1200).equals(table)
    assert found.schema.metadata[b"made by"] == b"a test"
    assert found["country"].to_pylist() == ["DE"] * 1200 + ["FR"] * 1200
    assert found["y"].to_pylist() == ["sea", ODD, None] * 800
    assert found["y_probability"].to_pylist()[:3] == [float(sure["P"]), float(sure["Q"]), None]
    assert parquet.read_metadata("all.parquet").row_group(0).column(0).compression == "ZSTD"
    piped = run(
        "predict", model, "set/country=FR/0.parquet", "--text", "t", "--keep", "sea", input=b""
    )
    assert parquet.read_table(pa.BufferReader(piped.stdout)).equals(
        table.take([*range(0, 1200, 3)])
    )


def test_keep_spares_a_view_of_strings_and_the_index_of_pandas(model):
    frame = pd.DataFrame({"t": [SKY, SEA] * 400}, pd.RangeIndex(10, 1610, 2, name="id"))
    table = pa.table(frame).append_column("v", pa.array(["x"] * 800, pa.string_view()))
    parquet.write_table(table, "in.parquet")
    scored(model, "in.parquet", "--text", "t", "--keep", "sea", "-o", "kept.parquet")
    kept = pd.read_parquet("kept.parquet")
    assert (kept.index.name, [*kept.index]) == ("id", [*frame.index[1::2]]) and {*kept.v} == {"x"}


@pytest.mark.filterwarnings("ignore:.*no text:w2v.W2VWarning")
def test_an_unknown_text_passes_no_filter_of_fasttext_s_form():
    model = w2v.supervised(labelled_topics(), output="m.ftz")
    Path("in").write_text(f"ᚠᚢᚦ\n{SEA}\n")
    scored("m.ftz", "in", "--keep", model.labels[0], "--threshold", 0)
    assert Path("out").read_text() == f"{SEA}\n"


GOOD = f'{{"t": "{SEA}"}}\n'


@pytest.mark.parametrize(
    ("contents", "said"),
    [
        ([f"t,Y\n{SEA},1\n"], "0 already has a column 'Y'"),
        ([GOOD * 3000 + '{"y_probability": 1}\n'], "line 3,001, already has a column"),
        ([GOOD * 3000 + '{"t": \n'], "0, line 3,001: not JSON Lines"),
        ([f"t,n\n{SEA},1\n", f"t,n\n{SEA},1\n{SEA},1,2\n"], "1, line 3: the row has more cells"),
        ([f"t,n\n{SEA},1\n", f"n,t\n1,{SEA}\n"], "cannot follow"),
        ([f"t,{'n' * 400}{end}\n{SEA},1\n" for end in "ab"], "cannot follow"),
        ([GOOD, pa.table({"t": [SEA]})], "1 is Parquet"),
        ([pa.table({"t": [SEA]}), GOOD], "1 is not Parquet"),
        ([pa.table({"t": [SEA], "y": [1]})], "already has a column 'y'"),
        ([pa.table({"t": [SEA], "n": [1]}), pa.table({"t": [SEA], "n": ["1"]})], "different types"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_fault_is_named_and_nothing_is_written(model, contents, said):
    for name, content in enumerate(contents):
        is_text = isinstance(content, str)
        Path(str(name)).write_text(content) if is_text else parquet.write_table(content, str(name))
    Path("out").write_text("precious")
    assert said in scored(model, *range(len(contents)), "--text", "t", "--add-column", "y", code=1)
    assert Path("out").read_text() == "precious" and len(os.listdir()) == len(contents) + 1


@pytest.mark.parametrize(
    ("flags", "said", "code"),
    [
        (["--text", "t", "-o", "in.jsonl"], "also an input", 1),
        (["--text", "t", "-o", "out.parquet"], "keep the format", 2),
        (["--text", "t", "-k", 3], "takes no -k", 2),
        ([], "with --text", 2),
    ],
)
def test_what_cannot_be_done_is_refused(model, flags, said, code):
    Path("in.jsonl").write_text(GOOD)
    assert said in scored(model, "in.jsonl", "--add-column", "y", *flags, code=code)
