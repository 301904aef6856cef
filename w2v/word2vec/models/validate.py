"""Whether the parts of a `.w2v` file fit together. Each check raises ValueError.

Version 1 has no checksums, so this is its only guard. In any version the kernels trust the tables.
"""

import math
import re
from typing import Any

import numpy as np

from w2v.config.catalogue import LOSSES
from w2v.config.settings import MAX_DIM, Config
from w2v.files.container import Container
from w2v.runtime.arrays import Array
from w2v.word2vec.models.layouts import is_tree

_LARGEST_WEIGHT = 1e9  # no run that converged comes near it, but most flipped exponents exceed it


def require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(what)


def check_words(words: Any) -> None:
    """The vocabulary is a list of strings."""
    require(isinstance(words, list) and set(map(type, words)) <= {str}, "its words are not text")


def check_numbers(container: Container, finite: bool) -> None:
    """For version 1: every float is a plausible one, and no word of a model comes twice."""
    is_model = "config" in container.header
    limit = _LARGEST_WEIGHT if is_model else math.inf
    for name, each in container.arrays.items():
        array = each.unchecked
        if array.dtype.kind == "f" and array.size and (finite or is_model):
            require(-limit < array.min() and array.max() < limit, f"{name} holds wild numbers")
    words = container.header["words"]
    require(not is_model or len(set(words)) == len(words), "it has a word twice")
    require(is_model or container.arrays["vectors"].unchecked.dtype == "<f4", "a type is wrong")


def check_model(container: Container, config: Config) -> None:
    """The arrays that the settings need are there, with the shapes that they imply."""
    header, words = container.header, len(container.header["words"])
    chosen = (config.window, config.ns_exponent, config.epochs, config.lr, config.sample)
    require(container.version > 1 or None not in chosen, "a setting is missing")
    counts = container.arrays["counts"].checked()
    require(counts.shape == (words,) and counts.dtype == "<i8", "its words and counts disagree")
    require(counts.min(initial=0) >= 0, "it has a count below zero")
    shapes = _shapes(container, config)
    for name, each in container.arrays.items():
        array = each.unchecked
        is_matrix = name.startswith("weights/") or name.count("/") > 1
        # A checkpoint's copy, such as tables/best/input, has the shape of weights/input.
        like = container.arrays["weights/" + name.rpartition("/")[2]] if is_matrix else each
        shape = shapes.get(name, like.unchecked.shape)
        require(array.shape == shape, f"{name} does not fit its words and settings")
        if is_matrix:
            require(array.ndim == 2 and array.dtype == "<f4", f"{name} is no matrix")
        is_known = is_matrix or name in shapes or name.removeprefix("tables/") in _TABLE_CHECKS
        require(is_known or container.version > 1, f"it has an unknown array, {name}")
    composed = ["tables/composed"] if config.subwords or config.adaptive_input else []
    needed = {"weights/input", *composed, *LOSSES[config.loss].arrays}
    require(needed <= container.arrays.keys(), "an array is missing")
    if container.version == 1:
        for name, check in _TABLE_CHECKS.items():
            if table := container.arrays.get(f"tables/{name}"):
                is_sound = table.unchecked.dtype.kind == "i" and check(table.unchecked, words)
                require(is_sound, f"its table {name} does not fit its words")
        _check_progress(header, config)


def _shapes(container: Container, config: Config) -> dict[str, tuple[int, ...]]:
    words, dim, arrays = len(container.header["words"]), config.dim, container.arrays
    inputs = words + len(arrays["tables/buckets"].unchecked) if config.subwords else words
    if config.adaptive_input:
        inputs = int(np.append(arrays["tables/bands"].checked(), words)[0])
    return {
        "counts": (words,),
        "weights/input": (inputs, dim),
        "weights/output": (words, dim),
        "weights/nodes": (words - 1, dim),
        "tables/tree": (2 * words - 1,),
        "tables/composed": (words, dim),
        "tables/blend": (words, dim),
        "tables/units": (words, dim),
        "tables/popularity": (words,),
        "tables/offset": (dim,),
    }


def increases(table: Array, low: int, high: int) -> bool:
    return table.ndim == 1 and bool((np.diff(table, prepend=low, append=high) > 0).all())


_TABLE_CHECKS = {
    "tree": is_tree,
    "cutoffs": lambda table, words: increases(table, 0, words),
    "bands": lambda table, words: increases(table, 0, words),
    "thawed": lambda table, words: increases(table, -1, words),
    "buckets": lambda table, words: increases(table, -1, 2**31),
    "projected": lambda table, words: table.ndim == 1 and np.isin(table, range(MAX_DIM + 1)).all(),
    "companions": lambda table, words: (
        table.shape[:-1] == (words,) and table.min() >= -1 and table.max() < words
    ),
}


def _check_progress(header: dict[str, Any], config: Config) -> None:
    epochs, corpus, checkpoint = header["epochs"], header["corpus"], header["checkpoint"]
    sizes = [corpus["lines"], corpus["tokens"], corpus["vocabulary"]]
    sizes += [epoch["tokens"] for epoch in epochs]
    require(all(type(size) is int and size >= 0 for size in sizes), "its sizes are not counts")
    require(corpus["vocabulary"] == len(header["words"]), "its vocabulary's size is wrong")
    scores = ("loss", "valid_loss") if config.early_stop else ("loss",)
    require(all(math.isfinite(e[key]) for e in epochs for key in scores), "a loss is not finite")
    is_finished = checkpoint is None or checkpoint["finished"]
    left = (config.epochs or 0) - len(epochs)
    fits = (left == 0 or (left > 0 and config.early_stop)) if is_finished else left > 0
    require(fits, f"it has trained {len(epochs)} of {config.epochs} epochs")
    if checkpoint is not None:
        chunks, tokens, pairs, loss = checkpoint["totals"]
        counts = [chunks, tokens, pairs, checkpoint["frozen_words"]]
        counts += [checkpoint["chunk_size"] - 1, checkpoint["ranks"] - 1]
        digests = [checkpoint["fingerprint"], checkpoint["valid"] or checkpoint["fingerprint"]]
        require(
            all(type(count) is int and count >= 0 for count in counts)
            and all(re.fullmatch("[0-9a-f]{64}", digest) for digest in digests)
            and checkpoint["frozen_words"] <= (len(header["words"]) if config.freeze else 0)
            and math.isfinite(loss),
            "its checkpoint's figures are impossible",
        )
