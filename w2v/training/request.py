"""What `train` was asked for, and all that can be checked before the corpus is read."""

import math
import os
from dataclasses import dataclass
from typing import Any

from w2v import files
from w2v.config import Config, flag
from w2v.corpus import sources
from w2v.corpus.sources import Source
from w2v.errors import SettingsError
from w2v.files import StrPath
from w2v.vectors.io.formats import input_paths, output_paths
from w2v.vectors.model import Model
from w2v.vectors.store import Vectors


@dataclass(kw_only=True)
class Request:
    corpus: Source
    settings: dict[str, Any]  # only those that were given
    output: StrPath | None
    format: str | None
    report: StrPath | None
    save_vocab: StrPath | None
    read_vocab: StrPath | None
    valid: Source | None
    init: StrPath | Model | Vectors | None
    checkpoint: StrPath | None
    checkpoint_every: float
    resume: StrPath | None
    temp_dir: StrPath | None

    def check_settings(self) -> None:
        for name in ("output", "report", "save_vocab", "checkpoint", "resume"):
            if getattr(self, name) == "":
                raise SettingsError(f"{flag(name)} is empty; name a file")
        is_fresh = self.init is None and not self.resume
        config = Config.from_options(self.settings) if is_fresh else Config(**self.settings)
        if self.init is not None and self.resume:
            raise SettingsError("leave out --init: the checkpoint of --resume has its start in it")
        if config.freeze and is_fresh:
            raise SettingsError("--freeze needs --init")
        if config.early_stop and self.valid is None:
            raise SettingsError("--early-stop needs --valid")
        if self.checkpoint and not os.fspath(self.checkpoint).lower().endswith(".w2v"):
            raise SettingsError(f"--checkpoint must name a .w2v file, not {self.checkpoint}")
        if not 0 < self.checkpoint_every < math.inf:
            raise SettingsError("--checkpoint-every must be a number of seconds above 0")

    def find_files(self) -> None:
        """Expand the folders, and refuse an output that cannot be written or is an input."""
        self.corpus = sources.resolve(self.corpus)
        self.valid = None if self.valid is None else sources.resolve(self.valid)
        results = output_paths(self.output, self.format) if self.output else []
        checkpoint = self.checkpoint or self.resume
        outputs = [*results, self.report, self.save_vocab]
        inputs = [*sources.paths_of(self.corpus), *sources.paths_of(self.valid or [])]
        inputs += input_paths(self.init) if isinstance(self.init, str | os.PathLike) else []
        becomes_the_model = checkpoint in results and self.format in (None, "w2v")
        files.check_outputs(
            [*outputs, None if becomes_the_model else checkpoint],
            [*inputs, self.read_vocab],
            own_run=self.resume,
        )
        files.check_outputs([self.report, self.save_vocab, *results[1:]])
