"""Spell out the public names for editors and type checkers: python -m scripts.write_stubs

They read source, and so cannot see the names imported on first use, or the signatures of `takes`.
"""

import inspect
import re
import subprocess
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import w2v

STUB = Path(w2v.__file__).with_name("__init__.pyi")
TOP = """\
# Written by scripts/write_stubs.py. Run that; do not edit this.
from collections.abc import Callable, Iterable, Iterator, Sequence

from w2v.phrases import text
from w2v.classify.labelled import LabelledSource
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import Counts
from w2v.files import StrPath
from w2v.word2vec.models.loading import VectorsLike
from w2v.studies.measurement import Corpora, WordLists
"""


def stub_of(function: Callable[..., Any]) -> str:
    """Its own source up to the docstring, with the settings in place of the last parameter."""
    source = textwrap.dedent(inspect.getsource(function))
    head = re.search(r'(?s)def .*?:(?=\n\s+""")', source)[0]
    head = re.sub(r" = (datasets\.\w+|[A-Z_]{3,}\b|tuple\(\w+\))", " = ...", head)
    keywords = [
        f"{k}: {each.kind.annotation} | None = {each.default!r}"
        for k, each in function.settings.items()
    ]
    listed = ", ".join(keywords if "*," in head else ["*", *keywords])
    raw = "r" * ("\\" in function.__doc__)
    body = textwrap.indent(f'{raw}"""{function.__doc__}"""', "    ")
    return re.sub(r"\*\*\w+: Any", lambda _: listed, head) + f"\n{body}\n"


def stubs() -> str:
    named = {name: getattr(w2v, name) for name in w2v.__all__}
    functions = {name: stub_of(each) for name, each in named.items() if hasattr(each, "settings")}
    reader = textwrap.indent(stub_of(w2v.PhraseText.__init__), "    ")
    functions["PhraseText"] = f"class PhraseText(text.PhraseText):\n{reader}"
    imports = [f"from {named[n].__module__} import {n}" for n in named.keys() - functions.keys()]
    listing = f"__all__ = {w2v.__all__}\n__version__: str"
    text = "\n".join([TOP, *imports, listing, *functions.values()])
    for step in (["check", "--select=I", "--fix", "--quiet"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *step, "--stdin-filename", STUB]
        text = subprocess.check_output(ruff, input=text, text=True)
    return text


if __name__ == "__main__":
    STUB.write_text(stubs())
