from pathlib import Path

import polars as pl
import pytest

import w2v
from tests.support import may_warn
from w2v.config.settings import Config
from w2v.recommend.logs import Log

CLEAN = 'order,item,time\nb,"Tea, green",10\na,Milk,2\nb,Oat milk,9\na,Bread,1\n'
EXPECTED = [["Bread", "Milk"], ["Oat milk", "Tea, green"]]


def read(text, order_by="time"):
    Path("log.csv").write_bytes(text.encode())
    config = Config(group_by="order", item="item", order_by=order_by)
    return [items for _, items in Log(["log.csv"], config, w2v.Progress()).groups()]


def ordered(*times):
    return read("order;item;time\n" + "".join(f"a;{i};{time}\n" for i, time in enumerate(times)))[0]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "order;item;time\nb;Tea, green;10\na;Milk;2\nb;Oat milk;9\na;Bread;1",
        "time\tItem \tORDER\n1\tBread\ta\n10\tTea, green\tb\n2\t Milk \ta\n9\tOat\xa0milk\tb\n",
        "Orders, March 2024\n\n" + CLEAN,
        "sep=,\n" + CLEAN.replace("a,Milk", ",,\n\na,Milk"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("b,", '"b", '),
        CLEAN.replace("\n", ",x\n").replace("time,x", 'time,"a\nnote"'),
        CLEAN.replace("\n", ",x\n").replace("time,x", "time,"),
        CLEAN.replace("Oat milk", "Oat\x1fmilk"),
        CLEAN.replace("Oat milk", '"Oat\nmilk"'),
    ],
)
def test_logs_as_spreadsheets_save_them(text):
    assert read(text) == EXPECTED


def test_without_a_column_to_order_by_the_file_s_order_stands():
    assert read(CLEAN, None) == [["Milk", "Bread"], ["Tea, green", "Oat milk"]]


@pytest.mark.parametrize(
    "times",
    [
        ("10", "9"),
        ("1.5", "-2"),
        ("10,5", "9,25"),
        ("1700000000000000001", "1700000000000000000"),
        ("1700000000000000001", "1700000000000000000.0"),
        ("1700000000.000000002", "1700000000.000000001"),
        ("1700000000.000000001", "1700000000"),
        ("2024-03-01 10:00:00.000000002", "2024-03-01 10:00:00.000000001"),
        ("2024-03-01T10:00:00.000000002Z", "2024-03-01T11:00:00.000000001+01:00"),
        ("9999-12-31", "2024-03-01"),
        ("2300-01-01", "2024-03-01 10:00:00.000000001"),
        ("2024-03-01", "0001-01-01"),
        ("2024-03-01 00:01", "2024-03-01"),
        ("2024/10/02", "2024/09/30"),
        ("2024-03-25 10:00", "2024/3/25 9:05"),
        ("2024-01-02 14:30:00+00", "2024-01-02 15:29:00+01"),
        ("2024-01-02T14:30:00.5-0130", "2024-01-02 16:00:00.123456789 UTC"),
        ("2024/1/2 1:05 PM", "2024/1/2 12:30 PM"),
        ("2024-03-01T10:00:00Z", "2024-03-01T11:00:00+02:00"),
    ],
)
def test_numbers_and_dates_sort_as_such(times):
    assert ordered(*times) == ["1", "0"]


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (("03/04/2024", "04/03/2024"), "'03/04/2024' is ambiguous"),
        (("1,500", "2"), "decimals or thousands"),
        (("5", "2024-01-01"), "mixes numbers"),
        (("2024-01-01T00:00Z", "2024-01-01"), "no time zone"),
        (("2024-13-01", "2024-01-01"), "2024-13-01"),
        (("soon", "1"), "'soon' is neither"),
        (("", "1"), "empty"),
    ],
)
def test_an_ambiguous_order_names_its_cause(times, cause):
    with pytest.raises(w2v.W2VError, match=cause):
        ordered(*times)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            CLEAN.replace("item", "product"),
            "no column 'item'. Its columns are: order, product, time",
        ),
        (CLEAN.replace('"', ""), "more cells than the header"),
        (CLEAN.replace('green"', "green"), "quotes"),
        ("order,item,Item,time\n", "two columns"),
        ("", "empty"),
    ],
)
def test_a_bad_table_names_its_cause(text, cause):
    with pytest.raises(w2v.W2VError, match=cause):
        read(text)


def test_rows_with_no_item_are_counted():
    with pytest.warns(w2v.W2VWarning, match="skipped 1 row"):
        assert read(CLEAN + "c,,4\n") == EXPECTED


def test_item_names_survive_training_and_a_model_file():
    Path("log.csv").write_text(CLEAN)
    w2v.train("log.csv", group_by="order", item="item", min_count=1, output="items.w2v")
    model = w2v.load_model("items.w2v")
    assert model.words == ["Bread", "Milk", "Oat milk", "Tea, green"]
    assert (model.config.window, model.config.sample) == ("all", 0)


@pytest.mark.parametrize(
    "text",
    [
        '"","order","item"\n"1","a","tea"\n"2",NA,"jam"\n"3","a","NA"\n"4","a",NA\n',  # write.csv
        '"order" "item"\n"1" "a" "tea"\n"2" NA "jam"\n"3" "a" "NA"\n"4" "a" NA\n',  # write.table
        'order,item\n7,tea\nNA,jam\n7,"NA"\n7,NA\n',  # readr
        "order\titem\n7\ttea\n\\N\tjam\n7\tNA\nNULL\tegg\n",  # MySQL
    ],
)
@may_warn("NA is read")
def test_r_s_na_is_missing_and_a_name_is_not(text):
    with pytest.warns(w2v.W2VWarning, match="skipped 2 row"):
        assert read(text, None) == [["tea", "NA"]]


def test_a_long_run_of_na_among_numbers_is_no_group():
    with pytest.warns(w2v.W2VWarning, match="skipped 2,000 row"):
        assert read("order,item\n7,tea\n" + "NA,jam\n" * 2000, None) == [["tea"]]


def test_where_no_text_is_quoted_na_is_a_name():
    with pytest.warns(w2v.W2VWarning, match="column order: NA is read as a name"):
        assert read("order,item\nNA,tea\nZA,None\n", None) == [["tea"], ["None"]]


@pytest.mark.parametrize("outlier", ["z", "z" * 9000], ids=["alike", "one long name"])
def test_many_groups_come_in_the_order_of_their_names(outlier):
    names = [outlier, "é", "😀", "\uff21", "a b", "a", *map(str, range(500))]
    rows = [f"{name},{name[:9]}{step},{step}\n" for step in (2, 0, 1) for name in names]
    expected = [[f"{name[:9]}{step}" for step in range(3)] for name in sorted(names)]
    assert read("order,item,time\n" + "".join(rows)) == expected


@pytest.mark.parametrize("kind", [pl.Datetime("ns"), pl.Datetime("ns", "Asia/Tokyo"), pl.Time])
def test_polars_keeps_its_nanoseconds(kind):
    log = pl.DataFrame({"user": [1] * 3, "item": [*"cab"], "at": pl.Series([3, 1, 2]).cast(kind)})
    config = w2v.Config(group_by="user", item="item", order_by="at")
    for frame in (log, log.to_arrow()):
        assert list(Log([frame], config, w2v.Progress()).groups()) == [("1", [*"abc"])]
    with pytest.raises(w2v.W2VError, match=r"\.collect\(\)"):
        w2v.train(log.lazy(), group_by="user", item="item")
