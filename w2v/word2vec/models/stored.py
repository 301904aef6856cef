"""Reading a `.w2v` container: a whole model, or vectors alone. docs/formats.md has the names."""

from dataclasses import fields
from typing import Any, cast

from w2v.classify.model import Classifier
from w2v.classify.settings import ClassifierConfig
from w2v.config.settings import Config
from w2v.files.container import CheckedArrays, Container, Stored, damaged, newer, read_container
from w2v.runtime.arrays import Weights
from w2v.runtime.errors import SettingsError
from w2v.tokens import FIRST_RULES, Tokenizer
from w2v.vectors import oov
from w2v.vectors.reading import OpenFile
from w2v.vectors.store import Vectors
from w2v.word2vec.models import validate
from w2v.word2vec.models.model import Model
from w2v.word2vec.models.parts import FEATURES, Parts
from w2v.word2vec.models.writing import ALWAYS_STORED, CHECKPOINT

# What versions 1 and 2 mean by leaving a setting out, where that is not today's default.
_BEFORE_VERSION_3: dict[str, Any] = {
    "weight_decay": 0.0,
    "rules": FIRST_RULES,
    "skips_missing_ngrams": True,
}


def read(file: OpenFile) -> Model | Vectors:
    """The content. An array of a model is checked when it is first used."""
    container = read_container(file.content(), file.name)
    finite, only_vectors = file.finite, file.wanted == "vectors"
    header, name = container.header, container.name
    try:
        if unknown := set(header.get("needs", ())) - {*FEATURES, CHECKPOINT}:
            raise newer(name, f"it needs {min(unknown)!r}")
        if container.version == 1:
            validate.check_numbers(container, finite)
        validate.check_words(header["words"])
        found = _model(container, only_vectors) if "config" in header else _vectors(container)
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


def _model(container: Container, only_vectors: bool) -> Model:
    def group(prefix: str) -> dict[str, Stored]:
        named = container.arrays.items()
        return {k.removeprefix(prefix): v for k, v in named if k.startswith(prefix)}

    header = container.header
    is_classifier = "labels" in header
    config = _config(ClassifierConfig if is_classifier else Config, header["config"], container)
    if not is_classifier:
        validate.check_model(container, config)
    content = (
        header["words"],
        container.arrays["counts"].checked(),
        cast(Weights, CheckedArrays(group("weights/"))),
        Parts.from_tables(group("tables/"), only_vectors and not is_classifier),
        header["corpus"],
        header["epochs"],
    )
    if isinstance(config, ClassifierConfig):
        found = Classifier(
            config, *content, checkpoint=header["checkpoint"], labels=header["labels"]
        )
        validate.check_classifier(found)
        return found
    return Model(config, *content, checkpoint=header["checkpoint"])


def _config(kind: type[Config], settings: dict[str, Any], container: Container) -> Config:
    names = [field.name for field in fields(kind)]
    is_checked = container.version > 1
    if missing := sorted(ALWAYS_STORED - settings.keys()):
        raise KeyError(missing[0])
    if unknown := settings.keys() - names:
        raise newer(container.name, f"it has the setting {min(unknown)!r}", is_checked)
    try:
        return kind(**(_BEFORE_VERSION_3 if container.version < 3 else {}) | settings)
    except SettingsError as error:
        raise newer(container.name, f"here {error}", is_checked) from error
