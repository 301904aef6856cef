"""The figure of `measure`: each query across the corpora, with its band."""

from collections.abc import Sequence

import numpy as np

from w2v import figures
from w2v.files import StrPath
from w2v.studies.measurement import Measurement

_TITLES = {"pair": "Cosine", "weat": "WEAT effect size", "neighbours": "Cosine to {}"}
_MOST_NEIGHBOURS = 5


def plot_measurements(rows: Sequence[Measurement], path: StrPath) -> None:
    """Draw the means and their 95% intervals to a PNG, SVG or PDF. A blank is a gap."""
    figures.check_figure_path(path)
    corpora = list(dict.fromkeys(row.corpus for row in rows))
    if all(map(str.isdecimal, corpora)):  # years, in whatever order the table had them
        corpora.sort(key=int)
    panels: dict[str, dict[str, list[Measurement]]] = {}
    for row in rows:
        lines = panels.setdefault(_TITLES[row.kind].format(row.query), {})
        if row.mean is not None:
            lines.setdefault(row.neighbour or row.query, []).append(row)
    names = [*corpora, *panels, *(name for lines in panels.values() for name in lines)]
    text = {"family": figures.fonts_for(names), "parse_math": False}
    figure = figures.new_figure(max(6.5, 2.5 + 0.5 * len(corpora)), 3.4 * len(panels))
    for axes, (title, lines) in zip(
        figure.subplots(len(panels), squeeze=False).flat, panels.items(), strict=True
    ):
        shown = _shown(lines)
        handles = []
        for number, name in enumerate(shown):
            mean, low, high = values = np.full((3, len(corpora)), np.nan)
            for row in lines[name]:
                values[:, corpora.index(row.corpus)] = row.mean, row.low, row.high
            x = np.arange(len(corpora)) + 0.2 * ((number + 0.5) / len(shown) - 0.5)
            colour = figures.COLOURS[number % len(figures.COLOURS)]
            axes.fill_between(x, low, high, color=colour, alpha=0.12, linewidth=0)
            axes.vlines(x, low, high, color=colour, alpha=0.6)
            handles += axes.plot(x, mean, "o-", color=colour, markersize=4)
        axes.set_title(f"{title}, with 95% intervals", **text)
        slant = {"rotation": 30, "ha": "right"} if len("".join(corpora)) > 40 else {}
        axes.set_xticks(range(len(corpora)), corpora, **text, **slant)
        axes.set_xlim(-0.4, len(corpora) - 0.6)
        axes.axhline(0, color="grey", linewidth=0.6)
        axes.spines[["top", "right"]].set_visible(False)
        legend = axes.legend(handles, shown, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
        for label in legend.get_texts():
            label.set(**text)
    figures.save_figure(figure, path)


def _shown(lines: dict[str, list[Measurement]]) -> list[str]:
    """Every query; but of neighbours, only those most often near."""
    shares = {name: sum(row.share or 0 for row in rows) for name, rows in lines.items()}
    ranked = sorted(shares, key=shares.__getitem__, reverse=True)
    return ranked[:_MOST_NEIGHBOURS] if any(shares.values()) else ranked
