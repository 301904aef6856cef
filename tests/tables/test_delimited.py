"""Named columns, from tables as programs and people write them."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import w2v
from tests.support import may_warn
from w2v.tables.cells import Layout
from w2v.tables.headers import delimited_columns


def read(text, *names, **layout):
    blocks = (text[start : start + 50] for start in range(0, len(text), 50))
    return [
        row
        for _, columns in delimited_columns(blocks, names, "t", Layout(**layout))
        for row in zip(*columns, strict=True)
    ]


def unquoted(rows, delimiter):
    return "".join(delimiter.join(row) + "\n" for row in [("order", "item", "note"), *rows])


def strays(between):
    return [("a", "tea", '"great'), *[("a", "milk", "")] * between, ("b", "pizza", '12"')]


@pytest.mark.parametrize(
    "rows",
    [
        strays(300),
        [("c", '9" pie', ""), *strays(0)],
        [("c", '"Weird Al" mug', ""), *strays(1)],
        [("a", '"tea', "great"), ("b", "pizza", '12"')],
        [("a", "tea", '"great'), ("b", '12"', "pizza")],
    ],
    ids=range(5),
)
@pytest.mark.parametrize("delimiter", "\t|")
def test_stray_quotes_in_a_table_without_quoting_swallow_no_row(delimiter, rows):
    assert read(unquoted(rows, delimiter), "order", "item", "note") == rows


@pytest.mark.parametrize("between", [0, 1, 20])
@pytest.mark.parametrize("delimiter", "\t|")
def test_lines_that_could_be_rows_are_a_cell_unless_there_are_no_quotes(delimiter, between):
    text = unquoted(strays(between), delimiter)
    with pytest.warns(w2v.W2VWarning, match=f"line 2: .* {between + 1} more line.*--quote none"):
        assert read(text, "order") == [("a",)]
    assert read(text, "order", "item", "note", quote="none") == strays(between)


@pytest.mark.parametrize(
    "columns",
    [
        {"id": ["1", "2"], "note": ["first line\nname\tvalue", "plain"]},
        {"id": ["a", "b"], "kind": ["x", "y"], "note": ["first line\nname\tvalue", "plain"]},
        {"id": ["a", "b"], "note": ['a "first" line\nname\tvalue', "plain"]},
        {"id": ["a", "b"], "note": ["two\nlines", "first line\nname\tvalue"]},
        {"id": ["a", "b"], "note": ["prices\ttoday\napples\t3\npears\t4", "plain"]},
        {"id": ["1", "2"], "note": ["table" + "\nname\tvalue" * 150, "plain"]},
    ],
    ids=range(6),
)
@pytest.mark.parametrize("delimiter", "\t,")
@may_warn("look like rows")
def test_a_cell_of_pandas_may_hold_lines_with_the_delimiter(columns, delimiter):
    frame = pd.DataFrame(columns).replace("\t", delimiter, regex=True)
    text = frame.to_csv(sep=delimiter, index=False, lineterminator="\n")  # as decoding leaves it
    assert read(text, "id", "note") == list(zip(frame.id, frame.note, strict=True))


@pytest.mark.parametrize("cell", ['"Weird Al" Yankovic', '12" pizza', 'a "b" c', "x" * 200_000])
@pytest.mark.parametrize("delimiter", "\t,;")
def test_a_cell_that_is_not_well_quoted_is_plain_text(delimiter, cell):
    text = f'id{delimiter}item\n1{delimiter}{cell}\n2{delimiter}"a{delimiter}b"\n'
    assert read(text, "item") == [(cell,), (f"a{delimiter}b",)]


def test_in_csv_a_quote_that_is_never_closed_is_refused_by_line():
    text = 'id,note\n1,"fine, too"\n2,"great\n3,fine\n4,12\n'
    with pytest.raises(w2v.W2VError, match=r"line 3: .*never closed.*--quote none"):
        read(text, "id")


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("id;note\n1;'a; b'\n2;'it''s'\n", {"quote": "'"}),
        ("id::note\n1::a; b\n2::it's\n", {"delimiter": "::"}),
        ("id^note\n1^a; b\n2^it's\n", {"delimiter": "^"}),
    ],
)
def test_a_delimiter_or_a_quote_may_be_given(text, layout):
    assert read(text, "id", "note", **layout) == [("1", "a; b"), ("2", "it's")]


@may_warn("look like rows")
@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    rows=st.lists(st.lists(st.text('ab ,;\t"\n', max_size=8), min_size=3, max_size=3), max_size=6),
    delimiter=st.sampled_from("\t,;"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_spreadsheet_quotes_reads_back(rows, delimiter, quoting):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    writer.writerows([["x", "y", "z"], *rows])
    expected = [tuple(map(str.strip, row)) for row in rows if "".join(row).strip()]
    assert read(text.getvalue(), "x", "y", "z") == expected


FRAME = pd.DataFrame({"order": ["a", "b"], "item": ["green tea", "milk"]}, index=[7, 3])


@pytest.mark.parametrize(
    "text",
    [
        FRAME.to_csv(),
        FRAME.to_csv(sep="\t"),
        '"order" "item"\n"1" "a" "green tea"\n"2" "b" "milk"\n',  # R's write.table
        "order\titem\n1\ta\tgreen tea\n2\tb\tmilk\n",
        '"","order","item"\n"1","a","green tea"\n"2","b","milk"\n',
    ],
)
def test_an_index_column_changes_nothing(text):
    assert read(text, "order", "item") == [("a", "green tea"), ("b", "milk")]


def test_a_table_of_one_column_has_no_delimiter():
    assert read('text\none, two\n"three\nfour"\n', "text") == [("one, two",), ("three\nfour",)]
