"""`w2v predict` and `w2v eval labels` on a classifier."""

import json
import subprocess
from pathlib import Path

import pytest

import w2v
from tests.support import W2V, labelled_topics, run, write_labelled

SEA, SKY = "sea1 sea2 sea3", "sky1 sky2 sky3"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("classifier") / "topics.w2v"
    w2v.supervised(labelled_topics(), output=path)
    return path


def test_a_long_stream_is_answered_in_order(model):
    texts = [text for text, _ in labelled_topics(30_000, seed=2)]
    rows = run("predict", model, "-k", 2, input="\n".join(texts)).stdout.splitlines()
    expected = enumerate(w2v.load_model(model).predict_many(texts, 2), 1)
    assert rows == [f"{n}\t{label}\t{p!r}" for n, found in expected for label, p in found]


def test_a_line_is_answered_as_it_arrives(model):
    command = [*W2V, "predict", model, "-k", "1"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        for line, text in enumerate((SEA, SKY), 1):
            print(text, file=process.stdin, flush=True)
            assert process.stdout.readline().split()[:2] == [str(line), text[:3]]
        process.stdin.close()


def test_a_target_a_threshold_and_json(model):
    value = w2v.load_model(model).probability(SEA, "sky")
    assert run("predict", model, SEA, "--target", "__label__sky").stdout == f"1\tsky\t{value!r}\n"
    found = json.loads(run("predict", model, "--threshold", 0.5, "--json", input=f"\n{SKY}").stdout)
    assert [[p["target"] for p in each["predictions"]] for each in found["results"]] == [
        [],
        ["sky"],
    ]
    assert "Some are: sky" in run("predict", model, SEA, "--target", "skye", code=1).stderr


@pytest.mark.parametrize(
    ("header", "rows", "flags"),
    [
        ("", [f"{SEA}\r\n", f"{SKY}\r\n", f" é {SEA}"], []),
        (
            "\ufeffid;Body\r\n",
            [f'1;"{SEA}\r\n""x"""\r\n', f'2;"{SKY}\n;"\r\n', f"3;{SEA}\r\n"],
            ["--text", "body"],
        ),
        ("", [f'{{"b":  "{text}\\n", "n": 1.50}}\n' for text in (SEA, SKY, SEA)], ["--text", "b"]),
    ],
    ids=["lines", "csv", "json"],
)
@pytest.mark.parametrize("copies", [1, 20_000])
def test_keep_prints_the_input_s_own_bytes(model, header, rows, flags, copies):
    content = header + "".join(rows[:2]) * copies + rows[2]
    kept = run("predict", model, "--keep", "sea", *flags, input=content.encode()).stdout
    assert kept == (header + rows[0] * copies + rows[2]).encode()


def test_keep_with_a_threshold_or_several_labels(model):
    lines = f"{SEA}\nsea1 sea2 sky1 sky2\nfarm1 farm2\n"
    for flags, count in ([0.02], 2), ([1], 0), ([0.02, "--keep", "farm"], 3):
        kept = run("predict", model, "--keep", "sea", "--threshold", *flags, input=lines).stdout
        assert kept.splitlines() == lines.splitlines()[:count]


def test_eval_labels(model):
    write_labelled(Path("t.txt"), [(SEA, ["sea", "sky"]), (SKY, "sea")])
    found = json.loads(run("eval", "labels", model, "t.txt", "--per-label", "--json").stdout)
    assert (found["precision"], found["recall"], found["documents"]) == (1 / 2, 1 / 3, 2)
    assert found["per_label"]["sea"] == {
        "precision": 1,
        "recall": 1 / 2,
        "f1": 2 / 3,
        "documents": 2,
        "confused_with": "sky",
    }
    assert found["macro_f1"] == pytest.approx((2 / 3 + 0) / 2)
    Path("t.csv").write_text(f"a,b\n{SEA},sea\n")
    assert (
        "precision\t1.0"
        in run("eval", "labels", model, "t.csv", "--text", "a", "--label", "b").stdout
    )


def test_a_classifier_s_words_are_vectors_and_it_is_no_model_of_words(model, model_file, corpus):
    assert run("similar", model, "sea1", "-k", 1).stdout.split()[1].startswith("sea")
    for command in (["recommend", model, "sea1"], ["eval", "perplexity", model, corpus]):
        assert "this is a classifier" in run(*command, code=1).stderr
    for command in (["eval", "labels", model_file, corpus], ["predict", model_file, "--keep", "x"]):
        assert "needs a classifier" in run(*command, code=1).stderr


def test_every_label_over_the_threshold_counts_unless_k_is_given():
    tagged = [("a", "x"), ("b", "y"), ("a b", ["x", "y"]), ("c", [])]
    w2v.supervised(tagged * 50, output="m.w2v")
    Path("t.jsonl").write_text("".join(json.dumps({"t": t, "l": y}) + "\n" for t, y in tagged))
    asked = "eval", "labels", "m.w2v", "t.jsonl", "--text", "t", "--label", "l", "--json"
    every = json.loads(run(*asked, "--threshold", 0.5).stdout)
    assert (every["precision"], every["recall"], every["documents"]) == (1, 1, 4)
    assert json.loads(run(*asked, "--threshold", 0.5, "-k", 1).stdout)["recall"] == 3 / 4


def test_explain_prints_the_words_that_decided(model):
    asked = "predict", model, "Sea1 sea2 sea3 sky1", "-k", 1, "--explain", "--threads", 1
    rows = [line.split("\t") for line in run(*asked).stdout.splitlines()]
    shares = {row[3]: float(row[4]) for row in rows}
    assert {row[1] for row in rows} == {"sea"} and shares["sea1"] > 0 > shares["sky1"]
    assert '"evidence"' in run(*asked, "--json").stdout
