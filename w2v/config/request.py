"""What `train` is asked to read and write, beside the corpus and the settings of the model."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from w2v.config.declarations import SWITCH, choice, declared, real, setting, source, standardise
from w2v.config.settings import FORMATS, Config
from w2v.files import StrPath
from w2v.runtime.errors import SettingsError


@dataclass(frozen=True, kw_only=True)
class Request:
    """A field of type Any takes the type that its `source` names, from a layer above this one."""

    output: StrPath | None = setting(
        None, source(), "A .vec, .txt, .bin or .w2v file; - is stdout."
    )
    format: str | None = setting(None, choice(FORMATS), "Overrides the output's extension.")
    save_vocab: StrPath | None = setting(None, source(), "Write `word count` lines.")
    read_vocab: Any = setting(None, source("Counts"), "Take the words and counts from such a file.")
    report: StrPath | None = setting(
        None, source(), "Write the settings and each epoch's figures as JSON."
    )
    valid: Any = setting(None, source("Source"), "Held-out text to score after each epoch.")
    checkpoint: StrPath | None = setting(
        None, source(), "A .w2v file to save the run in as it goes."
    )
    checkpoint_every: float = setting(
        300.0,
        real(1e-300, 1e300)._replace(allowed="a number of seconds above 0", metavar="SECONDS"),
        "How often, within an epoch.",
    )
    resume: StrPath | None = setting(None, source(), "Finish the run in this checkpoint.")
    init: Any = setting(None, source("VectorsLike"), "Start from this model or these vectors.")
    mpi: bool | None = setting(
        None, SWITCH, "Under mpiexec or srun: train one model together, or each rank its own."
    )
    temp_dir: StrPath | None = setting(
        None,
        source()._replace(standard=lambda folder: folder),
        "Where the encoded corpus waits (4 bytes a token).",
    )

    def __post_init__(self) -> None:
        standardise(self)

    def check(self, given: Mapping[str, Any]) -> None:
        """Refuse what does not go with these settings of the model."""
        is_fresh = self.init is None and not self.resume
        config = Config.from_options(given) if is_fresh else Config(**given)
        if self.init is not None and self.resume:
            raise SettingsError("leave out --init: the checkpoint of --resume has its start in it")
        if config.preset and self.init is not None:
            raise SettingsError("--preset best does not go with --init: it starts afresh")
        if config.freeze and is_fresh:
            raise SettingsError("--freeze needs --init")
        if config.early_stop and self.valid is None:
            raise SettingsError("--early-stop needs --valid")
        if self.checkpoint and not os.fspath(self.checkpoint).lower().endswith(".w2v"):
            raise SettingsError(f"--checkpoint must name a .w2v file, not {self.checkpoint}")


REQUESTS = declared(Request)
