"""A labelled map of some words and their neighbours."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from w2v.files import StrPath
from w2v.runtime.arrays import Matrix
from w2v.runtime.errors import SettingsError
from w2v.tools import figures
from w2v.vectors.search import unit_rows
from w2v.word2vec.models.loading import VectorsLike, as_vectors

MAX_LABELS = 500


def plot(vectors: VectorsLike, words: Sequence[str], path: StrPath, *, k: int = 8) -> None:
    """Draw the words, each with its k nearest neighbours in its colour, to a PNG, SVG or PDF."""
    figures.check_figure_path(path)
    vectors = as_vectors(vectors)
    words = [words] if isinstance(words, str) else words
    groups = {word: group for group, word in enumerate(dict.fromkeys(words))}
    queries = len(groups)
    if not 0 < queries * (k + 1) <= MAX_LABELS:
        raise SettingsError(
            f"a plot holds 1 to {MAX_LABELS} labels; give fewer words or a lower -k"
        )
    shown = {vectors.index(word) for word in groups}
    for group, neighbours in enumerate(vectors.similar_to_each(list(groups), k) if k else ()):
        for word, _ in neighbours:
            if vectors.index(word) not in shown:
                groups.setdefault(word, group)
    points = _flatten(unit_rows(vectors[groups]))

    figure = figures.new_figure(10, 7.5)
    fonts = figures.fonts_for(groups)
    axes = figure.subplots()
    labels = []
    axes.set_axis_off()
    axes.margins(0.12)
    for index, (word, group) in enumerate(groups.items()):
        colour = figures.COLOURS[group % len(figures.COLOURS)]
        is_query = index < queries
        axes.plot(*points[index], "o", color=colour, markersize=6 if is_query else 3)
        style = {"color": colour, "family": fonts, "size": 13 if is_query else 9, "va": "center"}
        leader = {"arrowstyle": "-", "color": colour, "linewidth": 0.4, "shrinkA": 0}
        place = {"xytext": (4, 0), "textcoords": "offset points", "arrowprops": leader}
        text = figures.printable(word)
        labels.append(axes.annotate(text, points[index], parse_math=False, **place, **style))
    figures.spread_labels(figure, labels)
    figures.save_figure(figure, path)


def _flatten(units: Matrix) -> NDArray[np.float64]:
    """Points in the plane whose distances match the words': PCA, then metric MDS by SMACOF.

    PCA alone would pile each group of neighbours on one spot.
    """
    # A row and a column of zeros ensure two components, even for one word or one dimension.
    centred = np.pad(units - units.mean(axis=0), ((0, 1), (0, 1))).astype(np.float64)
    points = centred[:-1] @ np.linalg.svd(centred, full_matrices=False)[2][:2].T
    wanted = np.maximum(1 - units @ units.T, 0)
    for _ in range(200):
        actual = np.linalg.norm(points[:, None] - points, axis=2)
        ratios = np.divide(wanted, actual, out=np.zeros_like(actual), where=actual > 1e-9)
        points = (ratios.sum(axis=1)[:, None] * points - ratios @ points) / len(points)
    return points
