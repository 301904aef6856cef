"""The figures of `compare`: quality against time, or cost against the vocabulary's size."""

from collections.abc import Sequence
from typing import Any

from w2v.config.catalogue import COMPARED, LOSSES
from w2v.files import StrPath
from w2v.studies.comparison import LossResult
from w2v.tools import figures

_PANELS = {
    "perplexity": ("Held-out perplexity (lower is better)", 1),
    "analogies": ("Analogy accuracy, % (higher is better)", 100),
}


def plot_comparison(results: Sequence[LossResult], path: StrPath) -> None:
    """Draw a curve for each loss, to a PNG, SVG or PDF.

    It is of quality against time; or for several sizes of vocabulary, of cost against size.
    """
    figures.check_figure_path(path)
    has_sizes = len({result.vocabulary for result in results}) > 1
    figures.save_figure(_costs(results) if has_sizes else _qualities(results), path)


def _style(loss: str) -> dict[str, Any]:
    return figures.line_style([*COMPARED, *LOSSES].index(loss))


def _costs(results: Sequence[LossResult]) -> figures.Figure:
    figure = figures.new_figure(6, 4)
    axes = figure.subplots()
    for loss in dict.fromkeys(result.loss for result in results):
        points = [(r.vocabulary, 1e6 * r.seconds_per_pair) for r in results if r.loss == loss]
        axes.loglog(*zip(*points, strict=True), label=loss, **_style(loss))
    axes.set(xlabel="Words in the vocabulary", ylabel="Microseconds to train one pair")
    axes.set_xticks(sorted({result.vocabulary for result in results}))
    axes.set_xticks([], minor=True)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter("{x:,g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    return figure


def _qualities(results: Sequence[LossResult]) -> figures.Figure:
    from matplotlib.ticker import LogLocator

    keys = [key for key in _PANELS if any(getattr(r, key) is not None for r in results)]
    keys = keys or ["perplexity"]
    figure = figures.new_figure(5 * len(keys), 4)
    lines: dict[str, object] = {}
    for key, axes in zip(keys, figure.subplots(1, len(keys), squeeze=False)[0], strict=True):
        quantity, scale = _PANELS[key]
        for result in results:
            style = _style(result.loss)
            if result.estimated:
                label = f"{result.loss} (time estimated)"
                axes.axvline(result.seconds, color=style["color"], linestyle=":", label=label)
            elif getattr(result, key) is not None:
                points = [(point.seconds, scale * getattr(point, key)) for point in result.curve]
                axes.plot(*zip(*points, strict=True), label=result.loss, **style)
        if key == "perplexity" and (baseline := results[0].unigram_perplexity):
            axes.axhline(baseline, color="grey", linestyle="--", label="unigram")
        axes.set(xlabel="Training time, seconds", xscale="log", ylabel=quantity)
        shortest, longest = axes.get_xlim()
        ticks_per_decade = [1] if longest > 300 * shortest else [1, 2, 5]
        axes.xaxis.set_major_locator(LogLocator(subs=ticks_per_decade))
        axes.xaxis.set_minor_formatter("")
        axes.xaxis.set_major_formatter("{x:,g}")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        handles, names = axes.get_legend_handles_labels()
        lines |= zip(names, handles, strict=True)
    columns = 2 * len(keys) + 1
    figure.legend(lines.values(), lines, frameon=False, loc="outside upper center", ncols=columns)
    return figure
