"""`Word2Vec` and `FastText`. Each call of `train` is a `w2v.train` that starts from the last."""

import copy
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

import w2v
from w2v.compat.arguments import settings_of
from w2v.compat.files import existing, write
from w2v.compat.keyed_vectors import KeyedVectors
from w2v.compat.refusals import Partial, Unsupported, refuse_others, require_defaults
from w2v.compat.sentences import Pass
from w2v.compat.storage import Array, Key

Self = TypeVar("Self", bound="Word2Vec")


class CallbackAny2Vec:
    """Override any of these. gensim's own class of this name serves as well."""

    def on_train_begin(self, model: Any) -> None: ...
    def on_epoch_begin(self, model: Any) -> None: ...
    def on_epoch_end(self, model: Any) -> None: ...
    def on_train_end(self, model: Any) -> None: ...


class Word2Vec(Partial):
    """gensim's arguments and defaults. `batch_words` and the like only schedule its threads."""

    def __init__(
        self,
        sentences: Iterable[Any] | None = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Any = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: Any = None,
        sorted_vocab: int = 1,
        batch_words: int = 10_000,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
        comment: Any = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
    ) -> None:
        self._begin(**{k: v for k, v in locals().items() if k != "self"})

    def _begin(
        self, sentences: Any, corpus_file: Any, trim_rule: Any, callbacks: Any, **attributes: Any
    ) -> None:
        require_defaults(trim_rule=(trim_rule, None))
        vars(self).update(attributes)
        self.corpus_count = self.corpus_total_words = self.train_count = 0
        self.total_train_time = self.running_training_loss = 0.0
        settings_of(self, 0)
        self.wv = KeyedVectors(self.vector_size)
        self._trained: w2v.Model | None = None
        if isinstance(sentences, Iterator):
            raise TypeError("the sentences are read twice, so a generator will not do. Use a list.")
        if sentences is not None or corpus_file is not None:
            self.build_vocab(sentences, corpus_file)
            self.train(sentences, corpus_file, compute_loss=self.compute_loss, callbacks=callbacks)

    def _subwords(self) -> dict[str, Any]:
        return {}

    def __str__(self) -> str:
        sizes = f"vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}"
        return f"{type(self).__name__}<{sizes}>"

    @property
    def layer1_size(self) -> int:
        return self.vector_size

    @property
    def syn1neg(self) -> Array:
        """The output rows, to read."""
        rows = np.zeros((len(self.wv), self.vector_size), np.float32)
        if (model := self._earlier()) and model.output_rows is not None:
            rows[: len(model.words)] = model.output_rows
        rows.setflags(write=False)
        return rows

    def build_vocab(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: Any = None,
        update: bool = False,
        progress_per: int = 10_000,
        keep_raw_vocab: bool = False,
        trim_rule: Any = None,
        min_count: int | None = None,
        **others: Any,
    ) -> None:
        require_defaults(keep_raw_vocab=(keep_raw_vocab, False), trim_rule=(trim_rule, None))
        refuse_others(others)
        self.min_count: int = min_count or self.min_count
        corpus = Pass(corpus_iterable, corpus_file)
        counts: dict[Any, int] = w2v.count_words(corpus, min_count=self.min_count)
        if corpus.has_integers:
            counts = {int(word): count for word, count in counts.items()}
        self._take_words(counts, update)
        self.corpus_count, self.corpus_total_words = corpus.count, corpus.words

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Key, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: Any = None,
        update: bool = False,
    ) -> None:
        require_defaults(keep_raw_vocab=(keep_raw_vocab, False), trim_rule=(trim_rule, None))
        ranked = sorted(word_freq.items(), key=lambda entry: -entry[1])
        self._take_words({key: n for key, n in ranked if n >= self.min_count}, update)
        self.corpus_count = corpus_count or 0

    def _take_words(self, counts: dict[Key, int], update: bool) -> None:
        """`counts` has the commonest first. New words get random rows, as in gensim."""
        if update and not len(self.wv):
            raise RuntimeError("update=True needs a vocabulary: first call build_vocab without it")
        if not update:
            self._trained = None
            self.wv._hold(KeyedVectors(self.vector_size).as_w2v())
        if self.max_final_vocab is not None and self.max_final_vocab < len(counts):
            too_few = list(counts.values())[self.max_final_vocab]
            counts = {key: count for key, count in counts.items() if count > too_few}
        generator, size = np.random.default_rng([self.seed, len(self.wv)]), self.vector_size
        rows = (2 * generator.random((len(counts), size), np.float32) - 1) / size
        self.wv.add_vectors(list(counts), rows)
        self.wv._counts[[self.wv.key_to_index[key] for key in counts]] += np.array(
            [*counts.values()], np.int64
        )

    def _earlier(self) -> w2v.Model | None:
        """The trained model, with any changes made to `wv`; None if it no longer fits those."""
        model, now = self._trained, self.wv.as_w2v()
        if not model or now.counts is None or now.words[: len(model.words)] != model.words:
            return None
        rows = {} if model.config.subwords else {"input": now.matrix[: len(model.words)]}
        return replace(model, counts=now.counts[: len(model.words)], weights=model.weights | rows)

    def _start(self) -> w2v.Model | w2v.Vectors | None:
        model, now = self._earlier(), self.wv.as_w2v()
        if self._subwords():
            return model
        if not model or (model.output_rows is None and len(now) > len(model.words)):
            return now  # a tree cannot take new words
        return replace(model, words=now.words, weights=model.weights | {"input": now.matrix})

    def train(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: Any = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
        **others: Any,
    ) -> tuple[int, int]:
        """The words trained on, about, and the words read. The totals need not be given."""
        require_defaults(word_count=(word_count, 0))
        refuse_others(others)
        if (np.asarray(self.wv.vectors_lockf) != 1).any():
            raise Unsupported("w2v.compat cannot honour vectors_lockf; use w2v.train's freeze=True")
        if not len(self.wv):
            raise RuntimeError("you must first build vocabulary before training the model")
        self.alpha: float = start_alpha or self.alpha
        self.min_alpha: float = end_alpha or self.min_alpha
        self.epochs: int = self.epochs if epochs is None else epochs
        self.compute_loss, self.running_training_loss = compute_loss, 0.0
        corpus, counts = Pass(corpus_iterable, corpus_file), self.wv._counts
        settings, started, trained = settings_of(self, int(counts.sum())), time.perf_counter(), 0.0

        def announce(event: str) -> None:
            for callback in callbacks:
                getattr(callback, event)(self)

        def end_epoch(model: w2v.Model) -> None:
            nonlocal trained
            epoch, is_last = model.epochs[-1], len(model.epochs) == settings["epochs"]
            trained += epoch["tokens"] * _kept_share(counts, settings["sample"])
            self.running_training_loss += compute_loss * epoch["loss"] * epoch["pairs"]
            if callbacks or is_last:
                self._trained = model
                self.wv._hold(model.vectors, self.wv._has_integers)
            announce("on_epoch_end")
            if not is_last:
                announce("on_epoch_begin")

        announce("on_train_begin")
        announce("on_epoch_begin")
        vocabulary = dict(zip(map(str, self.wv.index_to_key), counts.tolist(), strict=True))
        try:
            w2v.train(
                corpus, init=self._start(), read_vocab=vocabulary, on_epoch=end_epoch, **settings
            )
        except w2v.NothingToLearnError as error:  # which gensim lets pass
            warnings.warn(f"nothing was learned: {error}", w2v.W2VWarning, stacklevel=2)
        self.train_count += 1
        self.total_train_time += time.perf_counter() - started
        announce("on_train_end")
        return round(trained), corpus.words * self.epochs

    def get_latest_training_loss(self) -> float:
        """Summed over the last `train` so far, if that was asked to compute it."""
        return self.running_training_loss

    def predict_output_word(self, context_words_list: Iterable[Key], topn: int = 10) -> Any:
        if self.hs:
            raise RuntimeError("predict_output_word needs negative sampling")
        if not (known := list(filter(self.wv.has_index_for, context_words_list))):
            return None
        scores = self.syn1neg @ self.wv[known].mean(axis=0)
        return self.wv._best(np.exp(scores - np.logaddexp.reduce(scores)), topn, [])

    def init_sims(self, replace: bool = False) -> None:
        self.wv.init_sims(replace)

    def save(self, fname: Any, **others: Any) -> None:
        """A `.w2v` file, whatever its name, which every w2v command opens."""
        refuse_others(others)
        now, model = self.wv.as_w2v(), self._earlier()
        plain = (int, float, str, type(None))
        attributes = {
            k: v.item() if isinstance(v, np.generic) else v for k, v in vars(self).items()
        }
        trained = len(model.words) if model else len(now)
        saved = model or now
        saved.notes = {
            "class": "FastText" if isinstance(self, FastText) else "Word2Vec",
            "attributes": {k: v for k, v in attributes.items() if isinstance(v, plain)},
            "integer_keys": self.wv._has_integers,
            "later_words": dict(
                zip(now.words[trained:], self.wv._counts[trained:].tolist(), strict=False)
            ),
        }
        if model and trained < len(now):
            model.tables = model.tables | {"later_rows": now.matrix[trained:]}
        write(saved, fname, "w2v")

    @classmethod
    def load(cls: type[Self], fname: Any, mmap: str | None = None) -> Self:
        require_defaults(mmap=(mmap or "r", "r"))
        saved: Any = w2v.load(existing(fname))  # a model's vectors do not have its notes
        if not saved.notes and w2v.info(fname).get("config"):
            saved = w2v.load_model(fname)
        if "class" not in saved.notes:
            raise Unsupported(
                f"{fname} was not saved by a model of w2v.compat; use KeyedVectors.load"
            )
        saved = saved if mmap else copy.deepcopy(saved)  # lets go of the file
        notes, is_trained = saved.notes, isinstance(saved, w2v.Model)
        is_fasttext = notes["class"] == "FastText" and not issubclass(cls, FastText)
        loaded: Any = FastText() if is_fasttext else cls()
        vars(loaded).update(notes["attributes"], _trained=saved if is_trained else None)
        loaded.wv._hold(saved.vectors if is_trained else saved, notes["integer_keys"])
        for (word, count), row in zip(
            notes["later_words"].items(),
            saved.tables.get("later_rows", ()) if is_trained else (),
            strict=True,
        ):
            loaded.wv[key := int(word) if notes["integer_keys"] else word] = row
            loaded.wv.set_vecattr(key, "count", count)
        return loaded


def _kept_share(counts: Array, sample: float) -> float:
    most = sample * counts.sum() or np.inf
    return float(
        np.minimum(counts, np.sqrt(most * np.maximum(counts, 1)) + most).sum() / counts.sum()
    )


class FastText(Word2Vec):
    """Word2Vec with character n-grams, so that `wv` answers for any word."""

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
        arguments = {k: v for k, v in locals().items() if k != "self"}
        require_defaults(word_ngrams=(word_ngrams, 1))
        self._begin(compute_loss=False, **arguments)

    def _subwords(self) -> dict[str, Any]:
        lengths = max(self.min_n, 1), self.max_n
        has_pieces = self.bucket and lengths[0] <= lengths[1]
        return {"subwords": lengths, "buckets": self.bucket} if has_pieces else {}
