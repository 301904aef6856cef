"""Reading a `.w2v` container: a whole model, or vectors alone. files/FORMAT.md has the names."""

from dataclasses import fields
from typing import Any, TypeVar

from w2v.config.catalogue import CLASSIFIER_READER, reach
from w2v.config.reading import Reading
from w2v.config.settings import Config
from w2v.files.container import CheckedArrays, Container, damaged, newer, read_container
from w2v.runtime.errors import SettingsError
from w2v.tokens import FIRST_RULES, Tokenizer
from w2v.vectors import oov
from w2v.vectors.reading import OpenFile
from w2v.vectors.store import Vectors
from w2v.word2vec.models import validate
from w2v.word2vec.models.model import ALWAYS_STORED, CHECKPOINT, FEATURES, Model
from w2v.word2vec.models.words import WordModel

Settings = TypeVar("Settings", bound=Reading)

# What versions 1 and 2 mean by leaving a setting out, where that is not today's default.
_BEFORE_VERSION_3: dict[str, Any] = {
    "weight_decay": 0.0,
    "rules": FIRST_RULES,
    "skips_missing_ngrams": True,
}


def read(file: OpenFile) -> Model | Vectors:
    """The content. An array of a model is checked when it is first used."""
    container = read_container(file.content(), file.name)
    header, name = container.header, container.name
    try:
        if unknown := set(header.get("needs", ())) - {*FEATURES, CHECKPOINT}:
            raise newer(name, f"it needs {min(unknown)!r}")
        if container.version == 1:
            validate.check_numbers(container, file.finite)
        validate.check_words(header["words"])
        read_model = reach(CLASSIFIER_READER) if "labels" in header else _word_model
        found = read_model(container) if "config" in header else _vectors(container)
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


def _word_model(container: Container) -> WordModel:
    config = stored_config(Config, container.header["config"], container)
    validate.check_model(container, config)
    return WordModel(config, **stored_fields(container))


def stored_fields(container: Container) -> dict[str, Any]:
    """Those that every `Model` has, but for its settings."""

    def group(prefix: str) -> CheckedArrays:
        named = container.arrays.items()
        return CheckedArrays({k.removeprefix(prefix): v for k, v in named if k.startswith(prefix)})

    found = {name: container.header[name] for name in ("words", "corpus", "epochs", "checkpoint")}
    counts = container.arrays["counts"].checked()
    return found | {"counts": counts, "weights": group("weights/"), "parts": group("tables/")}


def stored_config(kind: type[Settings], settings: dict[str, Any], container: Container) -> Settings:
    names = {field.name for field in fields(kind)}
    is_checked = container.version > 1
    if missing := sorted(ALWAYS_STORED & names - settings.keys()):
        raise KeyError(missing[0])
    if unknown := settings.keys() - names:
        raise newer(container.name, f"it has the setting {min(unknown)!r}", is_checked)
    try:
        return kind(**(_BEFORE_VERSION_3 if container.version < 3 else {}) | settings)
    except SettingsError as error:
        raise newer(container.name, f"here {error}", is_checked) from error
