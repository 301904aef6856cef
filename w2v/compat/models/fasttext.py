"""`gensim.models.fasttext`: models with character n-grams, and fastText's own files."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import w2v
from w2v.compat.arguments import attributes_for, settings_of
from w2v.compat.files import existing, write
from w2v.compat.models.keyedvectors import FastTextKeyedVectors
from w2v.compat.models.word2vec import Word2Vec
from w2v.compat.refusals import Unsupported, require_defaults
from w2v.compat.training import current_model
from w2v.foreign.fasttext.layout import NEGATIVE
from w2v.foreign.fasttext.writing import output_rows

__all__ = [
    "FastText", "FastTextKeyedVectors", "load_facebook_model", "load_facebook_vectors",
    "save_facebook_model",
]  # fmt: skip


class FastText(Word2Vec):
    """Word2Vec with character n-grams, so that `wv` also answers for out-of-vocabulary words."""

    def __init__(
        self,
        sentences: Iterable[Any] | None = None,
        corpus_file: Any = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Any = hash,
        epochs: int = 5,
        null_word: int = 0,
        min_n: int = 3,
        max_n: int = 6,
        sorted_vocab: int = 1,
        bucket: int = 2_000_000,
        trim_rule: Any = None,
        batch_words: int = 10_000,
        callbacks: Sequence[Any] = (),
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
    ) -> None:
        require_defaults(word_ngrams=(word_ngrams, 1))
        self._begin(locals() | {"compute_loss": False})

    def _subwords(self) -> dict[str, Any]:
        lengths = max(self.min_n, 1), self.max_n
        has_ngrams = self.bucket and lengths[0] <= lengths[1]
        return {"subwords": lengths, "buckets": self.bucket} if has_ngrams else {}

    def _new_vectors(self) -> FastTextKeyedVectors:
        return FastTextKeyedVectors(self.vector_size, self.min_n, self.max_n, self.bucket)

    @classmethod
    def load_fasttext_format(cls, model_file: Any, encoding: str = "utf8") -> "FastText":
        """`load_facebook_model`, under its older name."""
        return load_facebook_model(model_file, encoding)


def load_facebook_vectors(path: Any, encoding: str = "utf-8") -> FastTextKeyedVectors:
    """The vectors of a fastText `.bin` model."""
    return FastTextKeyedVectors._of(w2v.load(existing(path), encoding=encoding))


def load_facebook_model(path: Any, encoding: str = "utf-8") -> FastText:
    """A fastText `.bin` model of words, to be trained further."""
    model = w2v.load_model(existing(path), encoding=encoding)
    if not isinstance(model, w2v.WordModel):
        raise Unsupported(f"{path} is a supervised model; use w2v.compat.fasttext.load_model")
    if model.config.loss == "softmax":  # gensim has none, and goes on with negative sampling
        model = replace(model, config=replace(model.config, loss="ns"))
    if not (attributes := attributes_for(model)):
        raise Unsupported(f"{path} is not a model of fastText's")
    del attributes["ns_exponent"]  # gensim goes on with its own
    return FastText._of(model, {"min_n": 0, "max_n": 0, "bucket": 0} | attributes)


def save_facebook_model(
    model: FastText,
    path: Any,
    encoding: str = "utf-8",
    lr_update_rate: int = 100,
    word_ngrams: int = 1,
) -> None:
    """Write a `.bin` model that fastText opens. The last two arguments change no vector."""
    require_defaults(encoding=(encoding.lower().replace("-", ""), "utf8"))
    vectors, trained = model.wv._view(), current_model(model)
    if not trained or len(trained.words) < len(vectors):
        return write(vectors, path, "fasttext")
    settings = settings_of(model) | {"min_count": model.min_count}
    stored: dict[str, Any] = {
        name: settings[name] for name in ("window", "epochs", "sample", "min_count")
    }
    corpus = trained.corpus | {"tokens": model.corpus_total_words}
    # As in gensim, hs with negatives is written as hs, and with their number.
    config = replace(trained.config, loss=trained.config.loss.removesuffix("+ns"), **stored)
    trained = replace(trained, config=config, notes={NEGATIVE: model.negative})
    if config.loss == "hs" and model.negative and output_rows(trained) is None:
        config = replace(config, loss="ns")  # whose rows need no tree
        trained = replace(trained, config=config)
    if config.loss == "hs" and output_rows(trained) is None:
        raise Unsupported(
            "fastText builds its own tree, so the output rows of hs=1 cannot go into its file. For "
            'the vectors and n-grams alone, use model.wv.as_w2v().save(path, "fasttext").'
        )
    write(replace(trained, words=vectors.words, corpus=corpus), path, "fasttext")
