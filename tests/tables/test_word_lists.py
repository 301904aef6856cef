"""The four lists of a WEAT, as programs write them."""

import json
from pathlib import Path

import pandas as pd
import pytest

import w2v
from w2v.tables.word_lists import read_four_lists

LISTS = {"X": ["café", "tea"], "Y": ["ice cream", "d"], "A": ["e", "f", "g"], "B": ["h"]}
COLUMNS = pd.DataFrame({label: pd.Series(words) for label, words in LISTS.items()})
ROWS = COLUMNS.T
NAMED = COLUMNS.set_axis(["drinks", "foods", "good", "bad"], axis=1)


@pytest.mark.parametrize(
    "text",
    [
        COLUMNS.to_csv(),
        COLUMNS.to_csv(sep="\t"),
        COLUMNS[[*"ABYX"]].to_csv(sep=";"),
        COLUMNS.reset_index().to_csv(),
        "My test\n\n" + COLUMNS.to_csv(index=False),
        COLUMNS.assign(remarks="sure; or\tnot").to_csv(index=False),
        NAMED.to_csv(),
        ROWS.to_csv(),
        ROWS.reset_index(drop=True).to_csv(),
        ROWS.to_csv(index=False),
        '"","X","Y","A","B"\n"1","café","ice cream","e","h"\n"2","tea","d","f",NA\n'
        '"3",NA,NA,"g",NA\n',
        "X\tY\tA\tB\n1\tcafé\tice cream\te\th\n2\ttea\td\tf\t\n3\t\t\tg\t\n",
        json.dumps(LISTS),
        json.dumps(dict(sorted(LISTS.items())), indent=2),
        json.dumps(list(LISTS.values())),
        json.dumps({k: {"name": "[x]", "words": v} for k, v in sorted(LISTS.items())}),
        "\n".join(map(json.dumps, LISTS.values())),
        COLUMNS.to_json(),
    ],
    ids=range(18),
)
def test_the_lists_are_those_that_were_written(text):
    Path("lists").write_text(text, encoding="utf-8")
    assert read_four_lists("lists") == list(LISTS.values())


def test_broken_json_is_refused():
    Path("lists").write_text(json.dumps(LISTS)[:-5])
    with pytest.raises(w2v.W2VError, match="not valid JSON"):
        read_four_lists("lists")
