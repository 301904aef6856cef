"""What the figures say, read from their SVG."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pytest

import w2v
from tests.support import random_vectors
from w2v.studies.comparison import LossResult, Scores
from w2v.studies.measurement import Measurement


def texts(path):
    found = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return {"".join(element.itertext()) for element in found}


def drawn(rows, **options):
    w2v.plot_measurements(rows, "p.svg", **options)
    return texts("p.svg")


def row(corpus, kind="pair", query="a b", neighbour=None, share=None):
    return Measurement(corpus, query, 0.5, 0.4, 0.6, kind, neighbour, share)


@pytest.mark.parametrize("odd", ["\x01", "\x1b", "\udce9", "\uffff"], ids=range(4))
def test_any_name_gives_valid_svg(odd):
    rows = [row(f"c{odd}", query=f"p{odd}"), row(f"c{odd}", "neighbours", f"q{odd}", f"n{odd}", 1)]
    assert {"c\ufffd", "p\ufffd", "n\ufffd", "Cosine to q\ufffd"} <= drawn(rows, by=odd)
    w2v.plot(random_vectors([f"w{odd}", "b"]), ["b"], "map.svg")
    assert "w\ufffd" in texts("map.svg")


def test_every_period_shows_its_own_neighbours():
    rows = [
        row(str(year), "neighbours", "cell", f"w{year}-{rank}", year / 2000 - rank / 100)
        for year in (1900, 1950, 2000)
        for rank in range(10)
    ]
    rows += [Measurement("1850", "cell", None, None, None, "neighbours", reason="rare")]
    expected = {f"w{year}-{rank}" for year in (1900, 1950, 2000) for rank in range(5)}
    assert expected | {"1850", "(not measured)", "Neighbour", "Corpus"} <= drawn(rows)


def test_axes_have_names_and_ticks_are_no_paths():
    Path("speeches").mkdir()
    paths = [Path("speeches", name).resolve() for name in ("1950s.txt", "1990s.txt")]
    for path in paths:
        path.touch()
    rows = [row(str(path), *query) for path in paths for query in [(), ("weat", "lists/bias.txt")]]
    assert {"1950s", "1990s", "bias.txt", "Cosine", "WEAT effect size", "Corpus"} <= drawn(rows)
    assert {"2020/01", "2020/02", "month"} <= drawn([row("2020/01"), row("2020/02")], by="month")


def test_thousands_of_corpora_get_a_few_ticks():
    assert len(drawn([row(str(number)) for number in range(5000)])) < 40


def test_a_short_comparison_has_plain_seconds():
    curve = [Scores(seconds, 900 / seconds) for seconds in (0.4, 3)]
    w2v.plot_comparison(
        [
            LossResult(
                3,
                300,
                loss="hs",
                vocabulary=9,
                seconds_per_pair=1,
                memory=1,
                parameters=1,
                curve=curve,
            )
        ],
        "c.svg",
    )
    assert {"0.5", "1", "2", "hs"} <= texts("c.svg")


def test_drawing_in_threads_leaves_the_process_as_it_was():
    vectors, before = random_vectors(["\U0010fffd", "b"]), matplotlib.rcParams["svg.fonttype"]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda n: w2v.plot(vectors, ["b"], f"{n}.svg"), range(8)))
        warnings.warn("Glyph of the user's own", stacklevel=1)
    assert [each.category for each in caught] == [w2v.W2VWarning] * 8 + [UserWarning]
    assert matplotlib.rcParams["svg.fonttype"] == before
    assert all("b" in texts(f"{n}.svg") for n in range(8))
