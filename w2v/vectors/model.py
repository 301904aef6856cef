"""A trained model: everything that a `.w2v` file holds."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v.config import VECTOR_SETS, Config
from w2v.errors import SettingsError, W2VError
from w2v.files import StrPath
from w2v.subwords import hash_pieces
from w2v.tokens import Tokenizer
from w2v.vectors.container import Arrays, Header, write_container
from w2v.vectors.formats import output_format
from w2v.vectors.search import Matrix, mean_row
from w2v.vectors.store import Vectors


@dataclass(eq=False, repr=False)
class Model:
    """What `train` returns and `load_model` opens. docs/formats.md names the arrays."""

    config: Config
    words: list[str]
    counts: NDArray[np.int64]
    weights: dict[str, Matrix]  # as trained: never centred
    tables: dict[str, NDArray[Any]]  # what gives them meaning: a tree, cut-offs, buckets
    corpus: dict[str, Any]  # its `lines`, `tokens` and `vocabulary`
    epochs: list[dict[str, float]]  # each with its `loss` and `tokens`, and `seconds` if just run
    checkpoint: dict[str, Any] | None = field(default=None, kw_only=True)  # where to resume

    def __repr__(self) -> str:
        config = self.config
        return f"<Model: {config.arch}, {config.loss}, {len(self.words):,} words x {config.dim}>"

    @property
    def parameters(self) -> int:
        return sum(matrix.size for matrix in self.weights.values())

    @property
    def input_rows(self) -> Matrix:
        """Each word's raw vector. With subwords or adaptive input it is composed of other rows."""
        return self.tables.get("composed", self.weights["input"])

    @property
    def output_rows(self) -> Matrix | None:
        """Each word's row on the output side, if the loss has one."""
        return self.weights.get("output")

    @property
    def offset(self) -> Matrix:
        """What is subtracted from a raw vector to export it."""
        if self.config.center:
            return mean_row(self.input_rows)
        return self.tables.get("offset", np.zeros(self.config.dim, np.float32))

    @cached_property
    def vectors(self) -> Vectors:
        """The words' vectors, centred unless the model was trained with `center=False`."""
        offset, tokenizer = self.offset, self.config.tokenizer

        def compose(word: str) -> Matrix | None:
            rows = self._piece_rows(word)
            return mean_row(self.weights["input"][rows]) - offset if len(rows) else None

        matrix = self.input_rows - offset
        composer = compose if self.config.subwords else None
        return Vectors(self.words, matrix, tokenizer=tokenizer, compose=composer)

    def _piece_rows(self, word: str) -> NDArray[np.intp]:
        """Only the buckets that some word of the vocabulary uses have rows."""
        assert self.config.subwords
        buckets, used = (
            hash_pieces([word], self.config.subwords, self.config.buckets).buckets,
            self.tables["buckets"],
        )
        places = np.searchsorted(used, buckets)
        return len(self.words) + places[places < np.searchsorted(used, buckets, "right")]

    def export(self, vectors: str = "input") -> Vectors:
        """The "input" vectors, the "output" ones, or their "sum"."""
        if vectors not in VECTOR_SETS:
            raise SettingsError(
                f"--vectors must be one of {', '.join(VECTOR_SETS)}, not {vectors!r}"
            )
        if vectors == "input":
            return self.vectors
        if self.output_rows is None:
            raise W2VError(
                f"--loss {self.config.loss} has no output vector for each word; "
                f"--vectors {vectors} needs a model trained with ns or softmax"
            )
        matrix = self.output_rows + (self.input_rows if vectors == "sum" else np.float32(0))
        if self.config.center:
            matrix -= mean_row(matrix)
        return Vectors(self.words, matrix, tokenizer=self.config.tokenizer)

    def report(self) -> dict[str, Any]:
        """The settings, the corpus and each epoch's figures, ready for JSON."""
        return {"config": asdict(self.config), "corpus": self.corpus, "epochs": self.epochs}

    def save(self, path: StrPath, format: str | None = None) -> None:
        """Write the whole model to a `.w2v` file, or its vectors in any other format."""
        if output_format(path, format) != "w2v":
            self.vectors.save(path, format)
            return
        # Times are left out, so that the same run always gives the same bytes.
        epochs = [{k: v for k, v in epoch.items() if k != "seconds"} for epoch in self.epochs]
        header = {
            **self.report(),
            "epochs": epochs,
            "checkpoint": self.checkpoint,
            "words": self.words,
        }
        arrays: Arrays = {"counts": self.counts}
        for group, named in (("weights", self.weights), ("tables", self.tables)):
            arrays |= {f"{group}/{name}": named[name] for name in sorted(named)}
        write_container(path, header, arrays, durable=self.checkpoint is not None)


def unpack(header: Header, arrays: Arrays, name: str) -> Model | Vectors:
    """What a container holds: a model, or vectors alone."""

    def group(prefix: str) -> Arrays:
        return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}

    try:
        if "config" not in header:
            tokenizer = Tokenizer(**header["tokenizer"])
            return Vectors(header["words"], arrays["vectors"], tokenizer=tokenizer)
        model = Model(
            Config(**header["config"]),
            header["words"],
            arrays["counts"],
            group("weights/"),
            group("tables/"),
            header["corpus"],
            header["epochs"],
            checkpoint=header["checkpoint"],
        )
        if model.input_rows.shape != (len(model.words), model.config.dim):
            raise ValueError("its words and weights disagree")
        return model
    except (KeyError, TypeError, ValueError) as error:
        raise W2VError(f"{name} is damaged: {error}") from error
