"""What `predict` and `eval labels` take for their input, and how they read it."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import w2v
from tests.cli.test_conventions import on_a_terminal
from tests.support import W2V, labelled_topics, run, write_labelled

SEA, SKY = "sea1 sea2 sea3", "sky1 sky2 sky3"
FRAME = pd.DataFrame(labelled_topics(400), columns=["body", "topic"])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("classifier") / "topics.w2v"
    w2v.supervised(labelled_topics(), output=path)
    return path


def answers(*arguments, **options):
    rows = run("predict", *arguments, "-k", 1, **options).stdout.splitlines()
    return [" ".join((row if isinstance(row, str) else row.decode()).split()[:2]) for row in rows]


def test_files_and_a_dash_are_read_and_other_arguments_are_a_text(model):
    Path("sky1").write_text(f"{SEA}\n__label__sea {SKY}\n")
    assert answers(model, "sky1") == ["1 sea", "2 sky"]
    assert answers(model, "sky1", "-", input=SEA) == ["1 sea", "2 sky", "3 sea"]
    assert answers(model, "sky2", "sky3") == ["1 sky"]
    assert "-k" in run("predict", model, "sky1", 3, code=2).stderr
    assert len(run("predict", model, SEA, "-k", -1).stdout.splitlines()) == 6


def test_a_model_of_words_reads_a_dash_and_takes_a_file_s_name_for_a_word(model_file):
    Path("sea1").write_text("sky1\n")
    assert answers(model_file, "sea1")[0].startswith("1 sea")
    assert answers(model_file, "-", input="sky1")[0].startswith("1 sky")


@pytest.mark.parametrize("flags", [[], ["--keep", "sea"]])
@pytest.mark.parametrize(
    "content", [f'{{"text": "{SEA}"}}\n', f"id,text\n1,{SEA}\n", f"1\t{SEA}\n2\t{SKY}\n"]
)
def test_a_table_without_its_column_is_refused(model, content, flags):
    done = run("predict", model, *flags, input=content, code=1)
    assert "--text" in done.stderr and not done.stdout
    assert answers(model, "--delimiter", "none", input=content)


def test_a_whole_frame_is_no_list_of_texts(model):
    loaded = w2v.load_model(model)
    for method in (loaded.predict_many, loaded.embed_many, loaded.vectors.embed_many):
        with pytest.raises(w2v.SettingsError, match="one column"):
            method(FRAME)


@pytest.mark.parametrize("flags", [[], ["--threshold", 0.01]])
def test_a_row_with_nothing_to_go_by_passes_no_filter(model, flags):
    commonest = w2v.load_model(model).labels[0]
    rows = [{"t": ""}, {"t": None}, {}, {"t": f"{commonest}1"}, {"t": " "}, {"t": "qqq"}]
    lines = [json.dumps({"id": 1} | row) + "\n" for row in rows]
    done = run("predict", model, "--text", "t", "--keep", commonest, *flags, input="".join(lines))
    assert done.stdout == lines[3] and "dropped 5 row" in done.stderr


def test_a_lone_carriage_return_is_a_space_unless_there_is_no_line_feed(model):
    mixed, old = f"sea1\rsea2\n{SKY}\r\n".encode(), f"{SEA}\r{SKY}\r".encode()
    assert answers(model, input=mixed) == answers(model, input=old) == ["1 sea", "2 sky"]
    assert run("predict", model, "--keep", "sea", input=mixed).stdout == b"sea1\rsea2\n"
    assert run("predict", model, "--keep", "sky", input=old).stdout == f"{SKY}\r".encode()


def test_a_printed_probability_passes_as_its_own_threshold():
    pairs = [(text, label == "sea") for text, label in labelled_topics(noise=0)]
    model = w2v.supervised(pairs, output="m.w2v", epochs=20, threads=1)
    texts = list(dict.fromkeys(text for text, _ in pairs))
    Path("t.txt").write_text("\n".join(texts) + "\n")
    rows = run("predict", "m.w2v", "t.txt", "--target", "True").stdout.splitlines()
    printed = [row.split("\t")[2] for row in rows]
    assert list(map(float, printed)) == [model.probability(text, "True") for text in texts]
    cut = sorted(printed, key=float)[-30]
    kept = run("predict", "m.w2v", "t.txt", "--keep", "True", "--threshold", cut).stdout
    assert float(cut) > 0.999 and kept.count("\n") == sum(float(p) >= float(cut) for p in printed)
    best = texts[printed.index(cut)]
    shown = on_a_terminal("predict", "m.w2v", best, "-k", 1)[1].split()[-1]
    assert 1 - float(cut) <= 1 - float(shown) < (1 - float(cut)) * 1.0001


@pytest.mark.parametrize(
    ("header", "row"), [("", '{{"t": "{}"}}'), ("id,t\n", '1,"{}"')], ids=["json", "csv"]
)
@pytest.mark.parametrize("flags", [["-k", "1"], ["--keep", "sea"], ["--json"]], ids=str)
def test_a_table_s_row_is_answered_as_it_arrives(model, header, row, flags):
    command, pipe = [*W2V, "predict", model, "--text", "t", *flags], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        for before in (header, ""):
            print(before + row.format(SEA), file=process.stdin, flush=True)
            seen = b""
            while b"sea" not in seen:
                seen += os.read(process.stdout.fileno(), 1 << 16)
        process.communicate()
    assert process.returncode == 0


def test_a_huge_line_is_classified_as_its_parts_are(model):
    loaded = w2v.load_model(model)
    words = " ".join(text for text, _ in labelled_topics(300, seed=3))
    counts = pd.Series(words.split() * 40).value_counts()
    unigrams = w2v.supervised(labelled_topics(), word_ngrams=1, subwords="none")
    rows = [unigrams.words.index(word) for word in counts.index]
    weights = (1 + np.log(counts.to_numpy())) * unigrams.labelling.idf[rows]
    expected = weights @ unigrams.feature_rows(rows) / np.linalg.norm(weights)
    np.testing.assert_allclose(unigrams.embed((words + " ") * 40), expected, atol=1e-3)
    assert loaded.predict((words + " ") * 40 + SEA * 2, 1)


@pytest.mark.parametrize("dim", [None, 100])
def test_embed_gives_the_classifier_s_own_vector_at_the_dim_that_was_given(dim):
    model = w2v.supervised(labelled_topics(), dim=dim, output="m.w2v")
    printed = np.array(run("embed", "m.w2v", input=f"{SEA} sea1\n").stdout.split(), float)
    np.testing.assert_allclose(printed, model.embed(f"{SEA} sea1"), rtol=1e-6)
    assert len(printed) == w2v.load("m.w2v").dim == (dim or model.config.dim)


def test_a_given_dim_holds_beside_the_vectors_of_init(model_file):
    model = w2v.supervised(labelled_topics(), dim=4, init=model_file)
    assert model.embed(SEA).shape == (4,) and model.predict(SEA, 1)[0][0] == "sea"


def test_the_model_s_columns_are_used_by_content_and_not_by_name():
    FRAME.to_json("x.jsonl", orient="records", lines=True)
    w2v.supervised("x.jsonl", text="body", label="topic", output="m.w2v")
    expected = run("eval", "labels", "m.w2v", "x.jsonl").stdout
    FRAME.to_csv("x.test")
    write_labelled(Path("lines.csv"), labelled_topics(400))
    assert run("eval", "labels", "m.w2v", "x.test").stdout == expected
    assert run("eval", "labels", "m.w2v", "lines.csv").stdout == expected
    assert run("eval", "labels", "m.w2v", "-", input=Path("x.test").read_text()).stdout == expected
    assert answers("m.w2v", input=f"id,body\n1,{SEA}\n") == ["2 sea"]
    assert answers("m.w2v", input=f"body {SKY}\nwell, body, {SEA}\n") == ["1 sky", "2 sea"]


def test_the_reading_options_are_remembered():
    frame = FRAME.assign(body=FRAME.body + "; caf\u00e9")
    frame.to_csv("t", sep=";", quotechar="'", header=False, index=False, encoding="cp1252")
    layout = {"header": False, "quote": "'", "encoding": "cp1252", "text": 1, "label": 2}
    w2v.supervised("t", output="m.w2v", **layout)
    assert w2v.evaluate_labels("m.w2v", "t").precision > 0.9
    assert len(answers("m.w2v", "t", "--text", 1)) == len(frame)
    assert answers("m.w2v", "--text", "t", input=f'{{"t": "{SEA}"}}') == ["1 sea"]


def test_messages_name_the_cause_in_the_user_s_numbers():
    with pytest.raises(w2v.SettingsError, match="from 1 to 1,073,741,824, not 2000000000"):
        w2v.supervised(labelled_topics(), buckets=2_000_000_000)
    with pytest.raises(w2v.W2VError, match=r"it is 1e\+06"):
        w2v.supervised(labelled_topics(), lr=1e6)
    with pytest.raises(w2v.W2VError, match="swapped"):
        w2v.supervised(FRAME, text="topic", label="body")
