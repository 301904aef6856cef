"""What `train` is asked to read and write, beside the corpus and the settings of the model."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from w2v.config.catalogue import WRITTEN_FORMATS
from w2v.config.declarations import (
    RUN,
    SWITCH,
    choice,
    declared,
    flag,
    real,
    setting,
    source,
    standardise,
)
from w2v.config.settings import Config
from w2v.files import StrPath
from w2v.runtime.errors import SettingsError

_SECONDS = real(1e-300, 1e300)._replace(allowed="a number of seconds above 0", metavar="SECONDS")
_FOLDER = source()._replace(parse=lambda folder: folder)  # an empty name means the default


@dataclass(frozen=True, kw_only=True)
class Request:
    """A field is typed Any where its real type, named in `source`, belongs to a higher layer."""

    output: StrPath | None = setting(
        RUN, None, source(), "A .vec, .bin, .npy or .w2v file, or as --format says; - is stdout."
    )
    format: str | None = setting(
        RUN, None, choice(WRITTEN_FORMATS), "Overrides the output's extension."
    )
    save_vocab: StrPath | None = setting(RUN, None, source(), "Write `word count` lines.")
    read_vocab: Any = setting(RUN, None, source("Counts"), "Read the vocabulary from such a file.")
    report: StrPath | None = setting(RUN, None, source(), "Write settings and metrics as JSON.")
    valid: Any = setting(RUN, None, source("Source"), "Validation text, scored after each epoch.")
    checkpoint: StrPath | None = setting(RUN, None, source(), "Save checkpoints to this .w2v file.")
    checkpoint_every: float = setting(RUN, 300.0, _SECONDS, "Checkpoint interval within an epoch.")
    resume: StrPath | None = setting(RUN, None, source(), "Resume training from this checkpoint.")
    init: Any = setting(RUN, None, source("VectorsLike"), "Start from this model or these vectors.")
    freeze_words: Any = setting(
        RUN, None, source("StrPath | Iterable[str]"), "--freeze, for only the words in this file."
    )
    mpi: bool | None = setting(
        RUN, None, SWITCH, "Under mpiexec or srun: train one model together, or each rank its own."
    )
    temp_dir: StrPath | None = setting(
        RUN, None, _FOLDER, "Folder for the encoded corpus (4 bytes a token)."
    )

    def __post_init__(self) -> None:
        standardise(self)

    def check(self, given: Mapping[str, Any]) -> None:
        """Refuse what does not go with these settings of the model."""
        is_fresh = self.init is None and not self.resume
        config = Config.from_options(given) if is_fresh else Config(**given)
        for name in ("init", "freeze_words") if self.resume else ():
            if getattr(self, name) is not None:
                raise SettingsError(
                    f"leave out {flag(name)}: the checkpoint of --resume has its start in it"
                )
        if config.preset and self.init is not None:
            raise SettingsError("--preset best does not go with --init: it starts afresh")
        if self.freeze_words is not None and self.init is None:
            raise SettingsError("--freeze-words needs --init")
        if config.freeze and is_fresh:
            raise SettingsError("--freeze needs --init")
        if config.early_stop and self.valid is None:
            raise SettingsError("--early-stop needs --valid")
        if self.checkpoint and not os.fspath(self.checkpoint).lower().endswith(".w2v"):
            raise SettingsError(f"--checkpoint must name a .w2v file, not {self.checkpoint}")


REQUESTS = declared(Request)
