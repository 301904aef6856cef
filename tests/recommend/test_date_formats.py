"""Logs whose dates are not year-first, or whose time is a column of its own."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.support import QUICK, run, topic_lines

LINES = topic_lines(300)
COLUMNS = {"group_by": "user", "item": "item"}


def write_log(path, *layouts):
    """A column for each layout. The rows are shuffled, and the steps cross days and months."""
    start, rows = datetime(2023, 12, 29, 0, 0), []
    for user, line in enumerate(LINES):
        for step, item in enumerate(line):
            moment = start + timedelta(hours=9 * step + 24 * user)
            cells = [f'"{moment.strftime(layout)}"' for layout in layouts]
            rows.append(",".join([f"u{user}", item, *cells]))
    np.random.default_rng(0).shuffle(rows)
    names = ["date", "time"][: len(layouts)]
    Path(path).write_text("\n".join([",".join(["user", "item", *names]), *rows]))
    return names


@pytest.mark.parametrize(
    ("layouts", "date_format"),
    [
        (["%d/%m/%Y %H:%M"], "%d/%m/%Y %H:%M"),
        (["%b %d, %Y %I:%M %p"], "%b %d, %Y %I:%M %p"),
        (["%d.%m.%y", "%H:%M:%S"], "%d.%m.%y"),
        (["%m/%d/%Y", "%I:%M %p"], "%m/%d/%Y"),
        (["%d%m%Y", "%Hh%M"], "%d%m%Y %Hh%M"),
        (["%d-%m-%Y", "%H"], "%d-%m-%Y"),
        (["%Y-%m-%d", "%H:%M"], None),
    ],
    ids=str,
)
def test_the_order_is_that_of_iso_dates(layouts, date_format):
    iso = w2v.train("iso.csv", order_by=write_log("iso.csv", "%Y-%m-%dT%H:%M"), **COLUMNS, **QUICK)
    names = write_log("log.csv", *layouts)
    ours = w2v.train("log.csv", order_by=names, date_format=date_format, **COLUMNS, **QUICK)
    assert np.array_equal(ours.input_rows, iso.input_rows)


def test_a_model_keeps_the_format_for_other_logs():
    write_log("log.csv", "%d/%m/%Y", "%H:%M")
    columns = ["--group-by", "user", "--item", "item", "--order-by", "date", "--order-by", "time"]
    assert "--date-format" in run("train", "log.csv", *columns, code=1).stderr
    run("train", "log.csv", *columns, "--date-format", "%d/%m/%Y", "-o", "m.w2v")
    assert w2v.evaluate_next_item("m.w2v", "log.csv").steps
    assert run("recommend", "m.w2v", "--log", "log.csv", "-k", 1).stdout.count("\n") == len(LINES)
    assert w2v.train("log.csv", init="m.w2v").config.date_format == "%d/%m/%Y"


@pytest.mark.parametrize(
    ("layout", "date_format", "message"),
    [
        ("%d/%m/%Y", "%m/%d/%Y", r"line \d+: .* does not fit --date-format"),
        ("%Y-%m-%d", "%Y-%d-%m", "mixes"),
        ("%d/%m/%Y", "DD/MM/YYYY", "strptime's codes"),
        ("%d/%m/%Y", "%d/%M/%Y", "%m is the month"),
        ("%m/%d/%Y %I:%M %p", "%m/%d/%Y %H:%M %p", "%p needs %I"),
        ("%d/%m/%Y", "%d/%d/%Q", "strptime's codes"),
    ],
)
def test_a_format_that_does_not_fit_is_an_error(layout, date_format, message):
    names = write_log("log.csv", layout)
    with pytest.raises(w2v.W2VError, match=message):
        w2v.train("log.csv", order_by=names, date_format=date_format, **COLUMNS)
