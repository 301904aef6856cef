"""The README, the tutorial, the recipes and the Python examples run as written, on news text."""

import codecs
import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gensim.test.utils import datapath

import w2v
from tests.support import labelled_topics

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.fixture(autouse=True)
def users_files(in_own_folder):
    articles = Path(datapath("lee_background.cor")).read_text().splitlines(keepends=True)
    Path("corpus.txt").write_text("".join(articles[:280]))
    Path("held-out.txt").write_text("".join(articles[280:]))
    # Later on, two pairs of words have changed places.
    swaps = {"said": "australia", "government": "people"}
    swaps |= {b: a for a, b in swaps.items()}
    later = [re.sub(r"\w+", lambda w: swaps.get(w[0].lower(), w[0]), a) for a in articles[1::2]]
    periods = {"period": np.repeat(["earlier", "later"], 30), "body": articles[::10] + later[::5]}
    pd.DataFrame(periods).to_csv("articles.csv")
    Path("bias.txt").write_text(blocks("measuring.md", "text")[0])
    for folder, chosen in (("books", articles), ("earlier", articles[::2]), ("later", later)):
        Path(folder).mkdir()
        for number, article in enumerate(chosen):
            Path(folder, f"{number}.txt").write_text(article)
    os.symlink(ROOT / "data", "data")
    topical = [f"__label__{'fire' if 'fire' in a else 'other'} {a}" for a in articles]
    Path("labelled.txt").write_text("".join(topical[::2]))
    Path("labelled-test.txt").write_text("".join(topical[1::2]))


def run_script(script):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", "-eo", "pipefail", "-c", script]
    done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    return done.stdout


FILTER, QUALITY = [script for script in blocks("recipes.md", "sh") if "--keep" in script]
RECIPES = [script for script in blocks("recipes.md", "sh") if script not in (FILTER, QUALITY)]


@pytest.mark.parametrize("script", RECIPES, ids=lambda script: script.split()[1])
def test_recipes(script):
    assert run_script(script) or Path(re.findall(r"\S+\.(?:bin|npy)", script)[-1]).exists()


def test_filtering_by_language():
    """The other two languages are English in ciphers."""
    english = [text for text in Path("corpus.txt").read_text().split(". ") if len(text) > 60]
    english = [text.replace("\n", " ") for text in english[:700]]
    texts = {"en": english, "rot": [codecs.encode(text, "rot13") for text in english]}
    texts["rev"] = [text[::-1] for text in english]
    lines = [f"__label__{name} {text}\n" for name in texts for text in texts[name][:600]]
    Path("languages.txt").write_text("".join(lines))
    rows = [
        json.dumps({"id": number, "text": texts[name][number] + "\n\u00e9"}) + "\n"
        for number in range(600, 700)
        for name in texts
    ]
    Path("crawl.jsonl.gz").write_bytes(gzip.compress("".join(rows).encode()))
    run_script(FILTER)
    assert gzip.decompress(Path("english.jsonl.gz").read_bytes()).decode() == "".join(rows[::3])


def test_a_quality_filter():
    """A poor document is in capitals."""
    good = [text for text in Path("corpus.txt").read_text().split(". ") if len(text) > 150]
    rows = [{"text": text, "rating": "high"} for text in good]
    rows += [{"text": text.upper(), "rating": "low"} for text in good]
    Path("rated.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows[::2]))
    Path("shards").mkdir()
    for first in (1, 3):
        Path(f"shards/{first}.jsonl").write_text("\n".join(map(json.dumps, rows[first::4])))
    run_script(QUALITY)
    kept = pd.read_json("kept.jsonl.gz", lines=True)
    assert (kept.rating == "high").mean() > 0.95 and len(kept) > 0.95 * len(good) / 2
    assert kept.quality_probability.min() >= 0.5


@pytest.mark.parametrize(
    "code", blocks("python.md", "python") + blocks("switching.md", "python"), ids=lambda _: ""
)
def test_python_examples(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", ["../README.md", "classifying.md"])
def test_a_newcomer_s_first_pages(page, capsys):
    for script in blocks(page, "sh"):  # one that ends by training prints nothing, and writes a file
        assert run_script(script) or Path(re.findall(r"-o (\S+)\s*\Z", script)[0]).stat().st_size
    (code,) = blocks(page, "python")
    exec(code, {})
    assert blocks(page, "sh") and capsys.readouterr().out


@pytest.mark.parametrize(
    ("page", "script"),
    [(p, s) for p in ("items.md", "measuring.md", "serving.md") for s in blocks(p, "sh")],
    ids=lambda text: text.split()[0],
)
def test_a_page_s_commands(page, script):
    assert run_script(script) or Path(re.findall(r"-o (\S+)\s*\Z", script)[0]).stat().st_size


def test_the_tutorial():
    first, tree, compared, plain = blocks("tutorial.md", "sh")
    assert "river" in run_script(first) and "node 0" in run_script(tree)
    assert len(run_script(compared).splitlines()) == 8 and Path("cost.png").stat().st_size
    assert "Epoch 3" in run_script(plain)


def test_nce_trains_as_written_and_normalises_itself():
    loss, script = blocks("adding-a-loss.md", "python")
    Path("nce.py").write_text(loss)
    checks = """
assert 1 / 1.5 < np.percentile(sums, 5) and np.percentile(sums, 95) < 1.5
assert np.exp(scores).std(axis=1).min() > 1  # untrained, every score would be 0
# Without its offsets it learns as much, but does not normalise itself.
made = nce.NoiseTerms
nce.NCE.formula = lambda self: made(self.terms.noise, 0 * self.terms.offsets)
plain = w2v.train("corpus.txt", loss="nce", tokenize="words", lowercase=True)
assert np.median(np.exp(plain.input_rows[:200] @ plain.output_rows.T).mean(axis=1)) < 0.3

settings = {"arch": "cbow", "threads": 2, "deterministic": True, "valid": "held-out.txt"}
w2v.train("corpus.txt", loss="nce", checkpoint="m.w2v", epochs=2, **settings)
assert w2v.train("corpus.txt", resume="m.w2v").config.loss == "nce"
"""
    subprocess.run([sys.executable, "-c", script + checks], check=True)


def test_the_manual_is_short_and_no_paragraph_hides_in_a_table():
    pages = [page.read_text() for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))]
    assert sum(len(page.split()) for page in pages) <= 15_000
    rows = [line for page in pages for line in page.splitlines() if line.startswith("|")]
    assert [cell for row in rows for cell in row.split("|") if len(cell.split()) > 25] == []


def run_recipe(mark):
    (code,) = [code for code in blocks("recipes.md", "python") if mark in code]
    exec(code, names := {})
    return names


def test_a_vector_database_ranks_as_the_model_does():
    run_script(*[script for script in blocks("recipes.md", "sh") if "index.npy" in script])
    names, model = run_recipe("index.npy"), w2v.load_model("items.w2v")
    served = model.recommend(names["history"], 5, mix=0, recency=0.5, keep_seen=True)
    assert names["best"] == [item for item, _ in served]


def test_planted_errors_are_found():
    rows = pd.DataFrame(labelled_topics(600, noise=0.3), columns=["body", "topic"])
    planted = rows.index[rows.topic == "sea"][:20]
    rows.loc[planted, "topic"] = "sky"
    rows.to_csv("tickets.csv", index=False)
    assert run_recipe("tickets.csv")["rows"].nsmallest(20, "belief").index.isin(planted).sum() >= 17


def test_classifying_documents():
    articles = Path("corpus.txt").read_text().splitlines()
    labels = [bool(re.search("Afghan|Palestin", article)) for article in articles]
    pd.DataFrame({"body": articles, "label": labels}).to_csv("articles.csv")
    assert run_recipe("sklearn")["accuracy"] > 0.92 > 0.1 + 1 - np.mean(labels)


def test_the_layer_for_pytorch():
    pytest.importorskip("torch")
    names = run_recipe("torch")
    known, unknown = names["embedded"].detach().numpy()
    assert np.array_equal(known, names["vectors"]["police"]) and not unknown.any()


def test_the_folder_for_model2vec():
    embedded = run_recipe("model2vec")["embedded"]
    assert embedded.shape == (1, 100) and embedded.any()


def test_spacy_finds_a_capitalised_word():
    spacy = pytest.importorskip("spacy")
    vectors = run_recipe("spacy")["vectors"]
    (token,) = spacy.load("pipeline")("The")
    assert np.array_equal(token.vector, vectors["the"])


def test_a_graph_s_communities_are_neighbours():
    ends = np.random.default_rng(0).integers(200, size=(6000, 2))
    kept = (ends[:, 0] // 50 == ends[:, 1] // 50) | (np.arange(6000) < 200)
    np.savetxt("edges.csv", ends[kept], "%d", ",")
    vectors = run_recipe("edges.csv")["vectors"]
    alike = [int(vectors.similar(node, 1)[0][0]) // 50 == node // 50 for node in range(200)]
    assert np.mean(alike) > 0.95


def test_every_link_between_pages_leads_somewhere():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("[dtw]*/**/*.md")]:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), (page, target)
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text()) if anchor else [""]
            assert anchor in [h.lower().replace(" ", "-") for h in headings], (page, anchor)
