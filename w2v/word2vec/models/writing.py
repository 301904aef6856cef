"""A model as the content of a file: whole in ours, or as much as fastText's has room for."""

from dataclasses import fields
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import MAX_WINDOW, Config
from w2v.files import StrPath
from w2v.foreign.fasttext import layout as fasttext
from w2v.runtime.arrays import Matrix, Weights
from w2v.vectors.io.writing import write_native
from w2v.word2vec.models.parts import Parts

# Every file has these settings. It has any other only if the run gave it another value than the
# default, so that an earlier release can open a file that uses nothing new.
ALWAYS_STORED = frozenset(
    """arch loss dim window negative ns_exponent min_count max_vocab epochs lr sample threads seed
    center tokenize lowercase encoding encoding_errors cutoffs div adaptive_input subwords buckets
    group_by item order_by early_stop freeze deterministic""".split()  # noqa: SIM905
)
CHECKPOINT = "checkpoint"  # a feature that a file may need, beside those of its parts
# A note on a model from fastText: its -neg, which a file has whatever its loss.
FASTTEXT_NEGATIVE = "fasttext_negative"


class Written(Protocol):
    """What is needed of a `Model`, which imports this module and so cannot be imported here."""

    config: Config
    words: list[str]
    counts: NDArray[np.int64]
    weights: Weights
    parts: Parts
    corpus: dict[str, Any]
    epochs: list[dict[str, float]]
    checkpoint: dict[str, Any] | None
    notes: dict[str, Any]

    @property
    def targets(self) -> list[str]: ...
    @property
    def offset(self) -> Matrix: ...


def write_whole(path: StrPath, model: Written) -> None:
    """A `.w2v` file."""
    settings = {}
    for setting in fields(model.config):
        value = getattr(model.config, setting.name)
        if setting.name in ALWAYS_STORED or value != setting.default:
            settings[setting.name] = value
    is_checkpoint = model.checkpoint is not None
    header = {
        "needs": model.parts.features + ([CHECKPOINT] if is_checkpoint else []),
        "config": settings,
        "corpus": model.corpus,
        # Times are left out, so that the same run always gives the same bytes.
        "epochs": [{k: v for k, v in epoch.items() if k != "seconds"} for epoch in model.epochs],
        "checkpoint": model.checkpoint,
        "words": model.words,
    }
    if model.parts.labelling:
        header["labels"] = model.targets
    arrays: dict[str, NDArray[Any]] = {"counts": model.counts}
    for group, named in (("weights", model.weights), ("tables", model.parts.as_tables())):
        arrays |= {f"{group}/{name}": named[name] for name in sorted(named)}
    write_native(path, header, arrays, model.notes, is_checkpoint)


def for_fasttext(model: Written) -> fasttext.Trained:
    """The settings that fastText has too, and the output rows if they fit the exported vectors.

    fastText builds its tree anew from the counts, so the rows of any other tree would not fit.
    """
    config, output = model.config, model.weights.get("output")
    settings = fasttext.Settings(
        window=config.window if isinstance(config.window, int) else MAX_WINDOW,
        epochs=config.epochs or 1,
        min_count=min(config.min_count, 2**31 - 1),
        negative=model.notes.get(FASTTEXT_NEGATIVE, 0 if config.loss == "hs" else config.negative),
        loss=fasttext.LOSS_CODES.get(config.loss, fasttext.LOSS_CODES["ns"]),
        model=fasttext.MODEL_CODES[config.arch],
        sample=config.sample or 0,
    )
    if config.loss == "hs":
        is_alike = np.array_equal(np.asarray(model.parts.tree), fasttext.tree_of(model.counts))
        output = np.pad(model.weights["nodes"][::-1], ((0, 1), (0, 0))) if is_alike else None
    if model.offset.any() or model.parts.blend or config.positions:
        return fasttext.Trained(settings, model.corpus["tokens"])
    own_rows = model.weights["input"][: len(model.words)] if config.subwords else None
    return fasttext.Trained(settings, model.corpus["tokens"], own_rows, output)
