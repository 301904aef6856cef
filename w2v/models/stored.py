"""What a `.w2v` container holds: a whole model, or vectors alone. docs/formats.md has the names."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

from w2v import files
from w2v.config.settings import Config
from w2v.files import StrPath
from w2v.files.container import (
    Array,
    CheckedArrays,
    Container,
    Header,
    damaged,
    newer,
    write_container,
)
from w2v.models import soundness
from w2v.models.model import Model
from w2v.runtime.errors import SettingsError
from w2v.tokens.spelling import FIRST_RULES, Tokenizer
from w2v.vectors import oov
from w2v.vectors.store import Vectors

FEATURES: frozenset[str] = frozenset()  # what a header's `needs` may name
# What versions 1 and 2 mean by leaving a setting out, where that is not today's default.
_BEFORE_VERSION_3: dict[str, Any] = {"weight_decay": 0.0, "rules": FIRST_RULES}
_FIRST_SETTINGS = 29  # of Config's fields. Later ones are stored only where a run used them.


def write_model(path: StrPath, model: Model) -> None:
    settings = {
        field.name: value
        for place, field in enumerate(fields(Config))
        if (value := getattr(model.config, field.name)) != field.default or place < _FIRST_SETTINGS
    }
    # Times are left out, so that the same run always gives the same bytes.
    epochs = [{k: v for k, v in epoch.items() if k != "seconds"} for epoch in model.epochs]
    header = {"config": settings, "corpus": model.corpus, "epochs": epochs}
    header |= {"checkpoint": model.checkpoint, "words": model.words}  # type: ignore[dict-item]
    arrays: dict[str, Array] = {"counts": model.counts}
    for group, named in (("weights", model.weights), ("tables", model.tables)):
        arrays |= {f"{group}/{name}": named[name] for name in sorted(named)}
    _write(path, header, arrays, model.notes, is_checkpoint=model.checkpoint is not None)


def write_vectors(path: StrPath, vectors: Vectors) -> None:
    arrays: dict[str, Array] = {"vectors": vectors.matrix}
    arrays |= {} if vectors.counts is None else {"counts": vectors.counts}
    tokenizer = {k: v for k, v in asdict(vectors.tokenizer).items() if v is not None}
    header = {"words": vectors.words, "tokenizer": tokenizer}
    _write(path, {**header, "unseen": oov.pack(vectors.compose, arrays)}, arrays, vectors.notes)


def _write(
    path: StrPath,
    header: Header,
    arrays: Mapping[str, Array],
    notes: Header,
    is_checkpoint: bool = False,
) -> None:
    own_run = path if is_checkpoint else None
    with files.write_together([path], durable=is_checkpoint, own_run=own_run) as (file,):
        write_container(file, {"needs": [], **header} | ({"notes": notes} if notes else {}), arrays)


def unpack(container: Container, finite: bool = True) -> Model | Vectors:
    """The content, with each array still to be checked as it is first used."""
    header, name = container.header, container.name
    try:
        if unknown := set(header.get("needs", ())) - FEATURES:
            raise newer(name, f"it needs {min(unknown)!r}")
        if container.version == 1:
            soundness.check_numbers(container, finite)
        soundness.check_words(header["words"])
        found = _model(container) if "config" in header else _vectors(container)
        found.notes = dict(header.get("notes", ()))
        return found
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise damaged(name, cause) if container.version == 1 else newer(name, cause) from error


def _vectors(container: Container) -> Vectors:
    header, arrays = container.header, container.arrays
    if arrays["vectors"].unchecked.shape[:-1] != (len(header["words"]),):
        raise ValueError("its words and vectors disagree")
    phrases = Config(phrases=header["tokenizer"].get("phrases")).phrases
    earlier: dict[str, Any] = {"rules": FIRST_RULES} if container.version < 3 else {}
    return Vectors(
        header["words"],
        arrays["vectors"].checked(),
        tokenizer=Tokenizer(**earlier | header["tokenizer"] | {"phrases": phrases}),
        compose=oov.unpack(header.get("unseen"), arrays),
        counts=arrays["counts"].checked() if "counts" in arrays else None,
    )


def _model(container: Container) -> Model:
    def group(prefix: str) -> Any:
        named = container.arrays.items()
        return CheckedArrays({k[len(prefix) :]: v for k, v in named if k.startswith(prefix)})

    header = container.header
    config = _config(header["config"], container)
    soundness.check_model(container, config)
    return Model(
        config,
        header["words"],
        container.arrays["counts"].checked(),
        group("weights/"),
        group("tables/"),
        header["corpus"],
        header["epochs"],
        checkpoint=header["checkpoint"],
    )


def _config(settings: dict[str, Any], container: Container) -> Config:
    names, is_checked = [field.name for field in fields(Config)], container.version > 1
    if missing := [name for name in names[:_FIRST_SETTINGS] if name not in settings]:
        raise KeyError(missing[0])
    if unknown := settings.keys() - names:
        raise newer(container.name, f"it has the setting {min(unknown)!r}", is_checked)
    try:
        return Config(**(_BEFORE_VERSION_3 if container.version < 3 else {}) | settings)
    except SettingsError as error:
        raise newer(container.name, f"here {error}", is_checked) from error
