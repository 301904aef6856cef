"""The figure of `compare`: each loss's quality against its training time."""

from collections.abc import Sequence

from w2v.config.catalogue import COMPARED, LOSSES
from w2v.files import StrPath
from w2v.studies.comparison import LossResult
from w2v.tools import figures

_PANELS = {
    "perplexity": ("Held-out perplexity (lower is better)", 1),
    "analogies": ("Analogy accuracy, % (higher is better)", 100),
}


def plot_comparison(results: Sequence[LossResult], path: StrPath) -> None:
    """Draw a curve for each loss, with a point for each epoch scored, to a PNG, SVG or PDF."""
    figures.check_figure_path(path)
    from matplotlib.ticker import LogLocator

    keys = [key for key in _PANELS if any(getattr(r, key) is not None for r in results)]
    keys = keys or ["perplexity"]
    figure = figures.new_figure(5 * len(keys), 4)
    lines: dict[str, object] = {}
    for key, axes in zip(keys, figure.subplots(1, len(keys), squeeze=False)[0], strict=True):
        quantity, scale = _PANELS[key]
        for result in results:
            style = figures.line_style([*COMPARED, *LOSSES].index(result.loss))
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
    figures.save_figure(figure, path)
