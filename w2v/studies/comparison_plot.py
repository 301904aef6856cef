"""The figure of `compare`: each loss's quality against its training time."""

from collections.abc import Sequence

from w2v import figures
from w2v.catalogue import COMPARED
from w2v.files import StrPath
from w2v.studies.comparison import LossResult

_PANELS = {
    "perplexity": ("Held-out perplexity (lower is better)", 1),
    "analogies": ("Analogy accuracy, % (higher is better)", 100),
}


def plot_comparison(results: Sequence[LossResult], path: StrPath) -> None:
    """Draw a curve for each loss, with a point for each epoch scored, to a PNG, SVG or PDF."""
    figures.check_figure_path(path)
    keys = [key for key in _PANELS if any(getattr(r, key) is not None for r in results)] or [
        "perplexity"
    ]
    figure = figures.new_figure(5 * len(keys), 4)
    for key, axes in zip(keys, figure.subplots(1, len(keys), squeeze=False)[0], strict=True):
        title, scale = _PANELS[key]
        for result in results:
            colour = figures.COLOURS[COMPARED.index(result.loss) % len(figures.COLOURS)]
            if result.estimated:
                axes.axvline(
                    result.seconds,
                    color=colour,
                    linestyle=":",
                    label=f"{result.loss} (time estimated)",
                )
            elif getattr(result, key) is not None:
                points = [(point.seconds, scale * getattr(point, key)) for point in result.curve]
                axes.plot(
                    *zip(*points, strict=True), "o-", color=colour, markersize=4, label=result.loss
                )
        axes.set(title=title, xlabel="Training time, seconds", xscale="log")
        axes.xaxis.set_major_formatter("{x:,g}")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.legend(frameon=False)
    figures.save_figure(figure, path)
