"""Draw the tutorial's trees and clusters: python -m scripts.draw_pictures CORPUS

Two pictures are of tiny models, and one of the tree that `--loss hs` builds for the corpus.
"""

import sys
import warnings
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import w2v
from w2v.corpus.vocabulary import keep_probabilities
from w2v.word2vec.models.layouts import Clusters, children_of
from w2v.word2vec.models.parts import part_in

DOCS = Path(__file__).parents[1] / "docs"
COUNTS = {"the": 42, "of": 19, "cat": 15, "dog": 11, "owl": 7, "yak": 4, "gnu": 2}
TARGET = "dog"
DIM = 8
REAL_INPUT, REAL_TARGET, LEVELS = "prime", "minister", 3
# The fill and the outline of what is computed to predict the target, and of what is not.
USED, UNUSED = ("#ffe2b8", "#c25e00"), ("#f3f3f3", "#8a8a8a")


def train(**settings) -> w2v.Model:
    line = [word for word, count in COUNTS.items() for _ in range(count)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", w2v.W2VWarning)  # that the corpus is tiny
        return w2v.train([line], dim=DIM, min_count=1, sample=0, epochs=1, threads=1, **settings)


def box(axes, place, text, is_used, shape="square,pad=0.45"):
    fill, outline = USED if is_used else UNUSED
    frame = {"boxstyle": shape, "facecolor": fill, "edgecolor": outline}
    axes.text(*place, text, ha="center", va="center", bbox=frame)


def line(axes, start, end, is_used):
    colour = (USED if is_used else UNUSED)[1]
    axes.plot(*zip(start, end, strict=True), color=colour, linewidth=2.5 if is_used else 1)


def draw_tree(axes, model: w2v.Model) -> None:
    """Entry i of a tree is `2 * parent + branch`. The words come first, and then the nodes."""
    tree, words = model.parts["tree"].tolist(), len(model.words)
    root = words
    child_at = {entry: child for child, entry in enumerate(tree) if child != root}
    path = [model.words.index(TARGET)]
    while path[-1] != root:
        path.append(words + tree[path[-1]] // 2)
    columns = iter(range(words))

    def draw(child: int, depth: int) -> tuple[float, int]:
        if child < words:
            place = next(columns), -depth
            box(axes, place, f"{model.words[child]}\n{model.counts[child]}%", child in path)
            return place
        node = child - words
        children = [child_at[2 * node + branch] for branch in (0, 1)]
        places = [draw(each, depth + 1) for each in children]
        place = (places[0][0] + places[1][0]) / 2, -depth
        for each, end in zip(children, places, strict=True):
            line(axes, place, end, each in path)
        box(axes, place, f"$w_{node}$", child in path, "circle,pad=0.35")
        return place

    draw(root, 0)
    axes.margins(0.07, 0.1)


def draw_top(axes, model: w2v.Model) -> None:
    """The first levels of a real tree, and the words below them."""
    words, children = len(model.words), children_of(model.parts["tree"])
    kept = model.counts * keep_probabilities(model.counts, model.config.sample)
    x, target = model.input_rows[model.words.index(REAL_INPUT)], model.words.index(REAL_TARGET)

    def below(child: int) -> list[int]:
        if child < words:
            return [child]
        return sorted(
            below(children[2 * (child - words)]) + below(children[2 * (child - words) + 1])
        )

    def draw(child: int, place: tuple[float, int]) -> None:
        node, leaves, depth = child - words, below(child), -place[1]
        if depth == LEVELS:
            sizes = f"{len(leaves):,} words\n{kept[leaves].sum() / kept.sum():.0%} of text"
            examples = "\n".join(model.words[word] for word in leaves[:3])
            return box(axes, (place[0], -depth - 0.35), f"{sizes}\n\n{examples}", target in leaves)
        right = 1 / (1 + np.exp(-model.weights["nodes"][node] @ x))
        for branch, probability in enumerate([1 - right, right]):
            end = place[0] + (2 * branch - 1) * 2.0 ** (LEVELS - depth - 2), -depth - 1
            line(axes, place, end, target in below(children[2 * node + branch]))
            middle, plain = np.mean([place, end], axis=0), {"facecolor": "white", "linewidth": 0}
            axes.text(*middle, f"{probability:.2f}", ha="center", va="center", bbox=plain)
            draw(children[2 * node + branch], end)
        box(axes, place, f"$w_{node}$", target in leaves, "circle,pad=0.35")

    with plt.rc_context({"font.size": 7.5}):
        draw(words, (0, 0))
    axes.set(xlim=(-4, 4), ylim=(-LEVELS - 0.9, 0.25))


def draw_clusters(axes, model: w2v.Model) -> None:
    cutoffs = part_in(model.parts, Clusters).cutoffs.tolist()
    widths = part_in(model.parts, Clusters).widths(DIM).tolist()
    labels = [f"{word}\n{n}%" for word, n in zip(model.words, model.counts, strict=True)]
    head, target = cutoffs[0], model.words.index(TARGET)
    axes.text(-0.6, 0, f"head:\nx has {DIM} numbers", ha="right", va="center")
    for word in range(head):
        box(axes, (word, 0), labels[word], True)
    for cluster, (start, stop) in enumerate(zip(cutoffs, [*cutoffs[1:], len(labels)], strict=True)):
        is_used, entry = start <= target < stop, (head + 1.3 * cluster + 0.15, 0)
        box(axes, entry, f"cluster {cluster + 1}\n{model.counts[start:stop].sum()}%", True)
        columns = [0.8 * (word - head) + 0.8 * cluster + 1.2 for word in range(start, stop)]
        for word, column in enumerate(columns, start):
            line(axes, entry, (column, -1), is_used)
            box(axes, (column, -1), labels[word], is_used)
        note = f"x projected to {widths[cluster]}"
        axes.text(sum(columns) / len(columns), -1.45, note, ha="center", va="center")
    axes.set(xlim=(-2.3, 5.8), ylim=(-1.65, 0.35))


def save(name: str, height: float, draw, model: w2v.Model) -> None:
    figure, axes = plt.subplots(figsize=(8.5, height))
    axes.set_axis_off()
    draw(axes, model)
    figure.savefig(DOCS / name, dpi=110, bbox_inches="tight", metadata={"Software": None})


if __name__ == "__main__":
    save("tree.png", 4.5, draw_tree, train(loss="hs"))
    save("clusters.png", 2.8, draw_clusters, train(loss="adaptive", cutoffs="2,4", div=2))
    real = w2v.train(sys.argv[1], tokenize="words", lowercase=True, loss="hs")
    save("real-tree.png", 4.2, draw_top, real)
