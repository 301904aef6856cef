"""The figure of `measure`: each query across the corpora, with its intervals."""

import math
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from w2v.files import StrPath
from w2v.runtime.errors import W2VError
from w2v.studies.measurement import Measurement
from w2v.tools import figures
from w2v.tools.figures import Axes, printable

Labels = dict[str, str]  # of the corpora, in their order

_QUANTITIES = {"pair": "Cosine", "weat": "WEAT effect size"}
_WIDTH, _HEIGHT, _HEIGHT_OF_A_ROW = 7.0, 3.2, 0.2  # inches
_MAX_TICKS, _LEVEL_CHARACTERS = 20, 55  # that fit side by side along an axis
_MAX_NEIGHBOURS, _USUAL_ROWS, _MAX_ROWS = 5, 40, 500
_LONGEST_LABEL = 32


def plot_measurements(rows: Sequence[Measurement], path: StrPath, *, by: str | None = None) -> None:
    """Draw `measure`'s means and 95% intervals to a PNG, SVG or PDF. A blank row leaves a gap.

    `by` says what the corpora are, such as "decade", and labels their axis.
    """
    figures.check_figure_path(path)
    labels = _labels([row.corpus for row in rows])
    axis_name = _label(by or "Corpus")
    panels: dict[tuple[str, str], list[Measurement]] = {}
    for row in rows:
        word = row.query if row.kind == "neighbours" else ""  # each such word has its own panel
        panels.setdefault((row.kind, word), []).append(row)
    nearest = {key: _nearest(own, labels) for key, own in panels.items() if key[0] == "neighbours"}
    heights = [
        1 + _HEIGHT_OF_A_ROW * max(5, len(nearest[key])) if key in nearest else _HEIGHT
        for key in panels
    ]
    words = [row.neighbour or "" for listed in nearest.values() for row in listed]
    names = [*labels.values(), axis_name, *words, *(row.query for row in rows)]
    text = {"family": figures.fonts_for(names), "parse_math": False}
    figure = figures.new_figure(_WIDTH, sum(heights))
    places = figure.subfigures(len(panels), squeeze=False, height_ratios=heights).flat
    for place, (key, own) in zip(places, panels.items(), strict=True):
        axes = place.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        if key in nearest:
            _draw_neighbours(axes, nearest[key], labels, axis_name, text)
        else:
            _draw_lines(axes, own, labels, axis_name, text)
    figures.save_figure(figure, path)


def _label(name: str) -> str:
    half = _LONGEST_LABEL // 2
    return printable(name if len(name) <= _LONGEST_LABEL else f"{name[:half]}…{name[-half:]}")


def _labels(corpora: list[str]) -> Labels:
    """Files and folders are labelled by what tells them apart: `1950s` for `speeches/1950s.txt`."""
    names = short = list(dict.fromkeys(corpora))
    if all(map(str.isdecimal, names)):  # years, in whatever order the table had them
        names.sort(key=int)
    elif all(map(os.path.exists, names)):
        paths = [Path(os.path.abspath(name)) for name in names]
        with suppress(ValueError):  # on Windows, two drives have no common folder
            folder = os.path.commonpath([path.parent for path in paths])
            short = [os.path.relpath(path, folder) for path in paths]
        if len({path.suffix for path in paths}) == 1 and all(map(Path.is_file, paths)):
            short = [name.removesuffix(paths[0].suffix) for name in short]
    return dict(zip(names, map(_label, short), strict=True))


def _draw_lines(
    axes: Axes, rows: list[Measurement], labels: Labels, axis_name: str, text: dict[str, Any]
) -> None:
    """A line for each pair or WEAT, across the corpora."""
    kind, column_of = rows[0].kind, {corpus: column for column, corpus in enumerate(labels)}
    queries = dict.fromkeys(row.query for row in rows)
    lines = {query: np.full((3, len(labels)), np.nan) for query in queries}
    for row in rows:
        lines[row.query][:, column_of[row.corpus]] = row.mean, row.low, row.high
    handles = []
    for number, (mean, low, high) in enumerate(lines.values()):
        x = np.arange(len(labels)) + 0.2 * ((number + 0.5) / len(lines) - 0.5)
        style = figures.line_style(number)
        axes.fill_between(x, low, high, color=style["color"], alpha=0.12, linewidth=0)
        axes.vlines(x, low, high, color=style["color"], alpha=0.6)
        handles += axes.plot(x, mean, **style)
    step = math.ceil(len(labels) / _MAX_TICKS)
    ticks = list(labels.values())[::step]
    is_crowded = len(ticks) * max(map(len, ticks)) > _LEVEL_CHARACTERS
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    axes.set_xticks(range(0, len(labels), step), ticks, **text, **slant)
    axes.set_xlim(-0.4, len(labels) - 0.6)
    axes.axhline(0, color="grey", linewidth=0.6)
    axes.set_title(f"{_QUANTITIES[kind]}, with 95% intervals")
    axes.set_xlabel(axis_name, **text)
    axes.set_ylabel(_QUANTITIES[kind])
    names = [_label(os.path.basename(query) if kind == "weat" else query) for query in lines]
    legend = axes.legend(handles, names, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    for label in legend.get_texts():
        label.set(**text)


def _nearest(rows: list[Measurement], labels: Labels) -> list[Measurement]:
    """Each corpus's own first neighbours, or its blank. The more corpora, the fewer of each."""
    if len(labels) > _MAX_ROWS:
        raise W2VError(f"a plot holds the neighbours in {_MAX_ROWS} corpora, not {len(labels):,}")
    count = min(_MAX_NEIGHBOURS, max(1, _USUAL_ROWS // len(labels)))
    of_corpus: dict[str, list[Measurement]] = {corpus: [] for corpus in labels}
    for row in rows:
        of_corpus[row.corpus].append(row)
    return [row for own in of_corpus.values() for row in own[:count]]


def _draw_neighbours(
    axes: Axes, rows: list[Measurement], labels: Labels, axis_name: str, text: dict[str, Any]
) -> None:
    """A forest plot, with a band of rows for each corpus: they need share no neighbour."""
    mean, low, high = np.array([(row.mean, row.low, row.high) for row in rows], np.float64).T
    heights = np.arange(len(rows))
    axes.hlines(heights, low, high, color=figures.COLOURS[0], alpha=0.6)
    axes.plot(mean, heights, linestyle="none", **figures.line_style(0))
    words = [_label(row.neighbour or "(not measured)") for row in rows]
    axes.set_yticks(heights, words, size=9, **text)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    bands: dict[str, list[int]] = {}
    for height, row in enumerate(rows):
        bands.setdefault(row.corpus, []).append(height)
    for band in list(bands.values())[::2]:
        axes.axhspan(band[0] - 0.5, band[-1] + 0.5, color="0.93", linewidth=0, zorder=0)
    right = axes.secondary_yaxis("right")
    middles = [np.mean(band) for band in bands.values()]
    right.set_yticks(middles, [labels[corpus] for corpus in bands], **text)
    right.tick_params(length=0)
    right.set_ylabel(axis_name, **text)
    query = _label(rows[0].query)
    axes.set_title(f"Neighbours of {query}, with 95% intervals", **text)
    axes.set_xlabel(f"Cosine to {query}", **text)
    axes.set_ylabel("Neighbour")
