"""What a user's editor, type checker and help() see."""

import ast
import inspect
import pydoc
import subprocess
import sys
from pathlib import Path

import pytest

import w2v
from scripts.write_stubs import STUB, stubs
from w2v.cli.main import cli


def test_help_shows_every_option_as_a_keyword_with_its_meaning():
    shown, keywords = " ".join(pydoc.render_doc(w2v.train).split()), inspect.signature(w2v.train)
    options = [p for p in cli.commands["train"].params if p.name not in ("corpus", "quiet")]
    assert len(options) > 40
    for option in options:
        assert option.name in keywords.parameters
        assert f"{option.name}: {option.help}" in shown.replace("- ", "-").replace(
            "; -is", "; - is"
        )


@pytest.mark.parametrize("name", w2v.__all__)
def test_a_public_name_has_a_docstring_of_its_own(name):
    """It reads the source, since dataclasses, NamedTuples and `takes` all make up a `__doc__`."""
    (definition,) = ast.parse(inspect.getsource(getattr(w2v, name))).body
    assert ast.get_docstring(definition)


def test_the_stubs_are_those_of_the_declarations():
    assert STUB.read_text() == stubs(), "run python -m scripts.write_stubs"


def test_mypy_catches_a_misspelt_keyword_and_knows_the_results():
    Path("script.py").write_text(
        "import w2v\n"
        "model: w2v.Model = w2v.train('c.txt', dim=50, loss='hs', subwords='3-6', output='m.w2v')\n"
        "scores: w2v.AnalogyScores = w2v.evaluate_analogies(model.vectors)\n"
        "w2v.train('c.txt', dims=50)\n"
        "w2v.diff('a', 'b', lowercase='yes')\n"
    )
    root = Path(w2v.__file__).parents[1]
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--config-file",
        root / "setup.cfg",
        Path("script.py").resolve(),
    ]
    errors = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in errors.splitlines() if ": error" in line] == ["4", "5"]
    assert 'did you mean "dim"' in errors


@pytest.mark.parametrize(
    ("keyword", "ours"),
    [("vector_size", "use dim"), ("sg", "arch="), ("workers", "threads"), ("epocs", "'epochs'")],
)
def test_another_tool_s_keyword_names_our_own(keyword, ours):
    with pytest.raises(TypeError, match=f"'{keyword}'.*{ours}"):
        w2v.train("corpus.txt", **{keyword: 1})
