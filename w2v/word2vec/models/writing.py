"""A model as the content of a file: whole in ours, or as much as fastText's has room for."""

from dataclasses import fields
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from w2v import files
from w2v.config.settings import Config
from w2v.files import StrPath
from w2v.files.container import write_container
from w2v.runtime.arrays import Matrix, Weights
from w2v.word2vec.models.parts import Parts

# Every file has these settings. It has any other only if the run gave it another value than the
# default, so that an earlier release can open a file that uses nothing new.
ALWAYS_STORED = frozenset(
    """arch loss dim window negative ns_exponent min_count max_vocab epochs lr sample threads seed
    center tokenize lowercase encoding encoding_errors cutoffs div adaptive_input subwords buckets
    group_by item order_by early_stop freeze deterministic""".split()  # noqa: SIM905
)
CHECKPOINT = "checkpoint"  # a feature that a file may need, beside those of its parts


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
    own_run = path if is_checkpoint else None
    with files.write_together([path], durable=is_checkpoint, own_run=own_run) as (file,):
        write_container(file, header | ({"notes": model.notes} if model.notes else {}), arrays)
