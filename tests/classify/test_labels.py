"""Labels as people keep them: each form is read, or refused with the option that reads it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import w2v
from tests.support import may_warn, run
from w2v.compat import fasttext

TEXTS = ["red apple", "green pear", "red pear", "grey stone"] * 20
TAGS = [["0"], ["1"], ["0", "1"], []] * 20
COLUMNS = {"text": "text", "label": "tags"}


def answers(model):
    return [sorted(dict(model.predict(text, threshold=0.5))) for text in TEXTS[:4]]


def flags(tags):
    return [int(name in tags) for name in "01"]


FORMS = {
    "list": list,
    "numbers": lambda tags: [*map(int, tags)],
    "floats": lambda tags: np.array(tags, float),
    "array": lambda tags: np.array(tags, str),
    "NumPy's scalars": lambda tags: [*np.array(tags)],
    "JSON": json.dumps,
    "vector": flags,
    "vector of floats": lambda tags: np.array(flags(tags), float),
    "vector of bools": lambda tags: [*map(bool, flags(tags))],
    "cats": lambda tags: {name: float(name in tags) for name in "01"},
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_list_in_every_kind_of_table(form):
    frame = pd.DataFrame({"text": TEXTS, "tags": [*map(form, TAGS)]})
    frame.to_csv("t.csv")
    frame.to_json("t.jsonl", orient="records", lines=True)
    frame.to_parquet("t.parquet")
    model = w2v.supervised(zip(TEXTS, frame.tags, strict=True))
    assert answers(model) == TAGS[:4]
    for table in (frame, "t.csv", "t.jsonl", "t.parquet"):
        assert w2v.supervised(table, **COLUMNS).predict("red") == model.predict("red")
        scores = w2v.evaluate_labels(model, table, threshold=0.5, **COLUMNS)
        assert (scores.documents, scores.macro_f1) == (80, 1)


def test_a_column_for_each_label():
    rows = [(text, *flags(tags)) for text, tags in zip(TEXTS, TAGS, strict=True)]
    frame = pd.DataFrame([*rows, ("red apple", None, None)], columns=["text", "a", "b"])
    frame.to_csv("t.csv")
    log = run("supervised", "t.csv", "--text", "text", "--label", "a", "--label", "b").stderr
    assert "skipped 1 document" in log
    assert answers(w2v.load_model("classifier.w2v")) == [["a"], ["b"], ["a", "b"], []]
    assert (
        "recall\t1.0" in run("eval", "labels", "classifier.w2v", "t.csv", "--threshold", 0.5).stdout
    )
    with pytest.raises(w2v.W2VError, match="'b' must be 0 or 1, not '-1'"):
        w2v.supervised(frame.assign(b=-1), text="text", label=["a", "b"])


@may_warn("no label")
@pytest.mark.parametrize("separator", [",", "|", "; "])
def test_a_separator_is_asked_for_and_then_remembered(separator):
    frame = pd.DataFrame({"text": TEXTS, "tags": [*map(separator.join, TAGS)]})
    with pytest.raises(w2v.W2VError, match=f"--label-separator '[{separator[0]}]'"):
        w2v.supervised(frame, **COLUMNS)
    model = w2v.supervised(frame, label_separator=separator[0], **COLUMNS)
    assert answers(model) == TAGS[:4]
    assert w2v.evaluate_labels(model, frame, threshold=0.5).macro_f1 == 1
    assert len(w2v.supervised(frame, label_separator="none", **COLUMNS).labels) == 3


@pytest.mark.parametrize(
    "labels",
    [
        ["Paris, TX", "Paris, ON", "London, ON", "London, TX", "Rome, TX", "Rome, ON"],
        ["good", "bad", "very good", "very bad", "Food, drink"],
        ["[urgent]", "[1-5]", "(0, 10]", "{x}", "1.5", "1.10", "NA", "nan", "None"],
    ],
)
def test_labels_that_only_look_like_lists_stay_whole(labels):
    pairs = [(f"w{n}", label) for n, label in enumerate(labels)]
    assert w2v.supervised(pairs).labels == sorted(labels)


@pytest.mark.parametrize(
    "line",
    [
        "__label__{a}, __label__{b} text",
        "__label__{a},__label__{b} text",
        "__label__{a}__label__{b} text",
        "__label__{a},word{n} text",
    ],
)
def test_a_token_that_runs_on_is_shown(line):
    lines = (line.format(a="abc"[n % 3], b="abc"[n % 2], n=n) for n in range(30))
    Path("c.txt").write_text("\n".join(lines))
    for train in (w2v.supervised, fasttext.train_supervised):
        with pytest.raises(w2v.W2VError, match=r"ends a label, so '__label__[abc][,_]"):
            train("c.txt")


def test_a_line_with_no_label_teaches_none_only_beside_lines_with_several():
    Path("one.txt").write_text("__label__a red\n__label__b green\nstone\n" * 20)
    Path("two.txt").write_text(Path("one.txt").read_text() + "__label__a __label__b red green\n")
    with pytest.warns(w2v.W2VWarning, match="skipped 20 document"):
        assert w2v.supervised("one.txt").config.loss == "softmax"
    assert not w2v.supervised("two.txt").predict("stone", threshold=0.5)


@pytest.mark.parametrize("gap", [" ", "\t"])
def test_the_first_word(gap):
    Path("c.txt").write_text(f"spam{gap}Win cash now\nham{gap}See you, mum\n" * 9)
    assert "--label-from first-word" in run("supervised", "c.txt", code=1).stderr
    model = w2v.supervised("c.txt", label_from="first-word")
    assert model.labels == ["ham", "spam"] and "spam" not in model.words
    Path("t.txt").write_text("cash __label__spam\n")
    assert [w2v.evaluate_labels(model, name).precision for name in ("c.txt", "t.txt")] == [1, 1]


@may_warn("skipped 1 doc")
def test_a_folder_for_each_label():
    for label, text in (("good news", "Fine.\nVery fine."), ("bad", "Dull,\r\n\r\nand long")):
        Path("mail", label).mkdir(parents=True)
        for n in range(3):
            Path("mail", label, f"{n}.txt").write_text(text)
    Path("mail/README").write_text("Some mail")
    assert "--label-from folder" in run("supervised", "mail", code=1).stderr
    model = w2v.supervised("mail", label_from="folder")
    assert dict(zip(model.labels, model.label_counts, strict=True)) == {"good news": 3, "bad": 3}
    assert w2v.evaluate_labels(model, "mail").precision == 1


def test_missing_values_and_whole_numbers():
    cells = ["1.0", "2.0", "1", "NULL", r"\N", "N/A", "#N/A", "NaN", "?"]
    Path("t.csv").write_text("text,tags\n" + "".join(f"w{cell[0]},{cell}\n" for cell in cells))
    with pytest.warns(w2v.W2VWarning, match="skipped 5 document"):
        model = w2v.supervised("t.csv", **COLUMNS)
    assert model.labels == ["1", "2", "?"] and model.target_id("2.0") == 1
    with pytest.warns(w2v.W2VWarning, match="skipped 2 document"):
        assert "NULL" in w2v.supervised("t.csv", missing=["?", "NaN"], **COLUMNS).labels


def test_a_model_s_own_labels_are_never_read_as_anything_else():
    pairs = [("a", "['x', 'y']"), ("b", "z")]
    model = w2v.supervised(pairs, label_separator="none")
    assert w2v.evaluate_labels(model, pairs, label_separator=",").recall == 1
