"""Spell out every declared setting for editors and type checkers: python -m scripts.write_stubs

They read source, and so cannot see the signatures that `settings.takes` builds at run time.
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

STUB = Path(w2v.__file__).with_name("keywords.pyi")
TOP = """\
# Written by scripts/write_stubs.py from the declared settings. Run that; do not edit this.
from collections.abc import Callable, Iterable, Iterator, Sequence

from w2v.corpus import phrases
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import Counts
from w2v.evaluation.next_item import NextItemScores
from w2v.evaluation.perplexity import Perplexity
from w2v.files import StrPath
from w2v.models.loading import VectorsLike
from w2v.models.model import Model
from w2v.runtime.progress import Progress
from w2v.studies.change import Changes
from w2v.studies.comparison import LossResult
from w2v.studies.measurement import Corpora, Measurement, WordLists
from w2v.tables.phrase_files import Phrase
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
    body = textwrap.indent(f'"""{function.__doc__}"""', "    ")
    return re.sub(r"\*\*\w+: Any", lambda _: listed, head) + f"\n{body}\n"


def stubs() -> str:
    named = (getattr(w2v, name) for name in w2v.__all__)
    functions = [stub_of(function) for function in named if hasattr(function, "settings")]
    reader = textwrap.indent(stub_of(w2v.PhraseText.__init__), "    ")
    text = "\n".join([TOP, *functions, f"class PhraseText(phrases.PhraseText):\n{reader}"])
    formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename", STUB]
    return subprocess.run(
        formatter, input=text, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


if __name__ == "__main__":
    STUB.write_text(stubs())
