"""Named columns, from tables as programs and people write them."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import w2v
from w2v.tables.headers import delimited_columns


def read(text, *names):
    blocks = (text[start : start + 50] for start in range(0, len(text), 50))
    return [
        row
        for _, columns in delimited_columns(blocks, names, "t", True)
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
@pytest.mark.parametrize("delimiter", ["\t", "|", ",", ";", ", "])
def test_lines_that_could_be_rows_or_one_cell_are_refused(delimiter, between):
    with pytest.raises(w2v.W2VError, match=f"line 2: .*'great' closes {between + 1} line"):
        read(unquoted(strays(between), delimiter), "order")


@pytest.mark.parametrize(
    "columns",
    [
        {"id": ["1", "2"], "note": ["first line\nname\tvalue", "plain"]},
        {"id": ["a", "b"], "kind": ["x", "y"], "note": ["first line\nname\tvalue", "plain"]},
        {"id": ["a", "b"], "note": ['a "first" line\nname\tvalue', "plain"]},
        {"id": ["a", "b"], "note": ["two\nlines", "first line\nname\tvalue"]},
        {"id": ["1", "2"], "note": ["table" + "\nname\tvalue" * 150, "plain"]},
    ],
    ids=range(5),
)
@pytest.mark.parametrize("delimiter", "\t,")
def test_a_cell_of_pandas_may_hold_lines_with_the_delimiter(columns, delimiter):
    frame = pd.DataFrame(columns).replace("\t", delimiter, regex=True)
    text = frame.to_csv(sep=delimiter, index=False, lineterminator="\n")  # as decoding leaves it
    assert read(text, "id", "note") == list(zip(frame.id, frame.note, strict=True))


@pytest.mark.parametrize("cell", ['"Weird Al" Yankovic', '12" pizza', 'a "b" c', "x" * 200_000])
@pytest.mark.parametrize("delimiter", "\t,;")
def test_a_cell_that_is_not_well_quoted_is_plain_text(delimiter, cell):
    text = f'id{delimiter}item\n1{delimiter}{cell}\n2{delimiter}"a{delimiter}b"\n'
    assert read(text, "item") == [(cell,), (f"a{delimiter}b",)]


def test_in_csv_quotes_that_take_in_rows_are_refused_by_line():
    text = 'id,note\n1,"fine, too"\n2,"great\n3,fine\n4,12"\n'
    with pytest.raises(w2v.W2VError, match=r"line 3: .* 2 line"):
        read(text, "id")
    with pytest.raises(w2v.W2VError, match=r"line 3: .*never closed"):
        read(text.replace('12"', "12"), "id")


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    rows=st.lists(st.lists(st.text('ab ,;"\n', max_size=8), min_size=3, max_size=3), max_size=6),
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
