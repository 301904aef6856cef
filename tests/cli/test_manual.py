"""The manual's recipes and Python examples run as written, on news text."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from gensim.test.utils import datapath

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.fixture(autouse=True)
def users_files(in_own_folder):
    articles = Path(datapath("lee_background.cor")).read_text().splitlines(keepends=True)
    Path("corpus.txt").write_text("".join(articles[:280]))
    Path("held-out.txt").write_text("".join(articles[280:]))
    for folder, chosen in (
        ("books", articles),
        ("earlier", articles[::2]),
        ("later", articles[1::2]),
    ):
        Path(folder).mkdir()
        for number, article in enumerate(chosen):
            Path(folder, f"{number}.txt").write_text(article)
    os.symlink(ROOT / "data", "data")


@pytest.mark.parametrize("script", blocks("recipes.md", "sh"), ids=lambda script: script.split()[2])
def test_recipes(script):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", "-eo", "pipefail", "-c", script]
    done = subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    assert done.stdout or Path("earlier-aligned.bin").exists()


@pytest.mark.parametrize("code", blocks("python.md", "python"), ids=range(2))
def test_python_examples(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out


def test_every_link_between_pages_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("d*/*.md")]:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), (page, target)
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text()) if anchor else [""]
            assert anchor in [h.lower().replace(" ", "-") for h in headings], (page, anchor)
