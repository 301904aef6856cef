"""`Word2Vec` and `FastText`. Each call of `w2v.train` starts from the model of the last."""

import copy
import time
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from types import GeneratorType
from typing import Any, TypeVar

import numpy as np

import w2v
from w2v.compat import notes
from w2v.compat.arguments import seed_of, settings_of
from w2v.compat.files import existing, write
from w2v.compat.models.keyedvectors import KeyedVectors
from w2v.compat.online import Online
from w2v.compat.refusals import Partial, Unsupported, refuse_others, require_defaults
from w2v.compat.sentences import Sentences
from w2v.compat.storage import Array, Key
from w2v.compat.training import Run, add_ngrams, earlier
from w2v.compat.vocabulary import choose, resized, training_words

Self = TypeVar("Self", bound="Word2Vec")

_READ_AGAIN = "the sentences are read more than once, so a generator will not do. Use a list."


class CallbackAny2Vec:
    """Hooks into training: override any. gensim's own class of this name serves as well."""

    def on_train_begin(self, model: Any) -> None: ...
    def on_epoch_begin(self, model: Any) -> None: ...
    def on_epoch_end(self, model: Any) -> None: ...
    def on_train_end(self, model: Any) -> None: ...


class Word2Vec(Partial):
    """A word2vec model, with gensim's arguments and defaults. See docs/switching.md."""

    # After an update of the vocabulary: the last text's counts, and what to subsample by.
    _latest_counts: Array | None = None
    _frequencies: Array | None = None
    _online: Online | None = None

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
        self._begin(locals().copy())

    def _begin(self, arguments: dict[str, Any]) -> None:
        """`arguments` are a copy of a constructor's `locals()`, which a debugger would change."""
        del arguments["self"]
        sentences, corpus_file = arguments.pop("sentences"), arguments.pop("corpus_file")
        callbacks = arguments.pop("callbacks")
        require_defaults(trim_rule=(arguments.pop("trim_rule"), None))
        vars(self).update(arguments)
        self.corpus_count = self.corpus_total_words = self.train_count = 0
        self.total_train_time = self.running_training_loss = 0.0
        settings_of(self)  # refuses what cannot be honoured
        self.wv = KeyedVectors(self.vector_size)
        self._trained: w2v.Model | None = None
        if sentences is None and corpus_file is None:
            return
        if isinstance(sentences, GeneratorType):
            raise TypeError(_READ_AGAIN)
        self.build_vocab(sentences, corpus_file)
        options = {"compute_loss": self.compute_loss, "callbacks": callbacks}
        if not self.train(sentences, corpus_file, **options)[1]:
            raise TypeError(_READ_AGAIN)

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
        if (model := earlier(self)) and model.output_rows is not None:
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
        """Count the words of a corpus, and start a vocabulary or `update` it."""
        require_defaults(keep_raw_vocab=(keep_raw_vocab, False), trim_rule=(trim_rule, None))
        refuse_others(others)
        min_count = min_count or self.min_count
        corpus = Sentences(corpus_iterable, corpus_file)
        self._take_words(Counter(chain.from_iterable(corpus)), min_count, update)
        self.corpus_count, self.corpus_total_words = corpus.count, corpus.words

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Key, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: Any = None,
        update: bool = False,
    ) -> None:
        """`build_vocab`, from counts that are already known."""
        require_defaults(keep_raw_vocab=(keep_raw_vocab, False), trim_rule=(trim_rule, None))
        self._take_words(word_freq, self.min_count, update)
        self.corpus_count = corpus_count or 0

    def _take_words(self, counts: Mapping[Any, int], min_count: int, update: bool) -> None:
        """New words get random rows, and known ones add to their counts, however few."""
        wv, size, self._online = self.wv, self.vector_size, None
        if update and not len(wv):
            raise RuntimeError("update=True needs a vocabulary: first call build_vocab without it")
        if not update:
            self.min_count: int = min_count
            self._trained = self._latest_counts = self._frequencies = None
            wv._hold(KeyedVectors(size).as_w2v())
        chosen = choose(counts, min_count, self.max_final_vocab)
        known = len(wv)
        generator = np.random.default_rng([seed_of(self), known])
        rows = (2 * generator.random((len(chosen), size), np.float32) - 1) / size
        wv.add_vectors(list(chosen), rows)
        if update:
            latest = np.array([chosen.get(key, 0) for key in wv.index_to_key], np.int64)
            before = resized(self._text_statistics()[1], len(wv))
            self._frequencies = np.where(latest, latest / max(latest.sum(), 1), before)
            self._latest_counts = latest
        wv._counts += np.array([counts.get(key, 0) for key in wv.index_to_key], np.int64)
        if self._subwords() and len(wv) > max(known, 1):
            add_ngrams(self, known)

    def _text_statistics(self) -> tuple[Array, Array]:
        """Each word's count in the last text, and the frequency by which it is subsampled."""
        counts = self.wv._counts
        if self._latest_counts is None or self._frequencies is None:
            return counts, counts / max(counts.sum(), 1)
        return resized(self._latest_counts, len(counts)), resized(self._frequencies, len(counts))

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
        """Train, and return the number of words trained on (an estimate) and of words read."""
        require_defaults(word_count=(word_count, 0))
        refuse_others(others)
        if not len(self.wv):
            raise RuntimeError("you must first build vocabulary before training the model")
        self.alpha: float = start_alpha or self.alpha
        self.min_alpha: float = end_alpha or self.min_alpha
        self.epochs: int = self.epochs if epochs is None else epochs
        self.compute_loss = compute_loss
        self.running_training_loss = 0.0
        settings_of(self)  # refuses what cannot be honoured
        if isinstance(corpus_iterable, GeneratorType) and self.epochs > 1:
            raise TypeError(_READ_AGAIN)
        run = Run(self, Sentences(corpus_iterable, corpus_file), total_examples, total_words)
        started = time.perf_counter()

        def announce(event: str) -> None:
            for callback in callbacks:
                getattr(callback, event)(self)

        announce("on_train_begin")
        for step in run.steps(has_callbacks=bool(callbacks)):
            announce("on_epoch_begin")
            run.train(step)
            announce("on_epoch_end")
        if run.failure and not run.has_learned:  # which gensim lets pass
            warnings.warn(f"nothing was learned: {run.failure}", w2v.W2VWarning, stacklevel=2)
        self.train_count += 1
        self.total_train_time += time.perf_counter() - started
        announce("on_train_end")
        return round(run.words_trained), run.words_read

    def get_latest_training_loss(self) -> float:
        """Summed over the last `train` so far, if that was asked to compute it."""
        return self.running_training_loss

    def predict_output_word(self, context_words_list: Iterable[Key], topn: int = 10) -> Any:
        """The likeliest words in this context: by the tree, or a softmax over the output rows."""
        if not (known := list(filter(self.wv.has_index_for, context_words_list))):
            return None
        mean = self.wv[known].mean(axis=0)
        if self.negative <= 0:
            if not self._trained:
                raise RuntimeError("predict_output_word needs a trained model")
            top = self._trained.predictor.top(mean, topn)
            return [(self.wv.index_to_key[row], float(np.exp(value))) for row, value in top]
        scores = self.syn1neg @ mean
        return self.wv._top(np.exp(scores - np.logaddexp.reduce(scores)), topn, [])

    def init_sims(self, replace: bool = False) -> None:
        """With `replace`, scale the vectors to length 1."""
        self.wv.init_sims(replace)

    def save(self, fname: Any, **others: Any) -> None:
        """A `.w2v` file, whatever its name, which every w2v command opens."""
        refuse_others(others)
        require_defaults(hashfxn=(self.hashfxn, hash))
        vectors = self.wv._view()
        model = earlier(self)
        words = training_words(self.wv.index_to_key) if model else vectors.words
        trained = len(model.words) if model else len(vectors)  # any later words have no weights yet
        later_counts = self.wv._counts[trained:].tolist()
        saved = model or vectors
        saved.notes = {
            "class": "FastText" if isinstance(self, FastText) else "Word2Vec",
            "attributes": notes.of_attributes(self, ("wv", "_trained", "_online", "hashfxn")),
            **self.wv._notes(words),
            "later_words": dict(zip(words[trained:], later_counts, strict=False)),
        }
        if model and trained < len(vectors):
            model.parts = replace(model.parts, others={"later_rows": vectors.matrix[trained:]})
        write(saved, fname, "w2v")

    @classmethod
    def load(cls: type[Self], fname: Any, mmap: str | None = None) -> Self:
        """A model that `save` wrote. With mmap="r" it stays memory-mapped."""
        require_defaults(mmap=(mmap or "r", "r"))
        saved: Any = w2v.load(existing(fname))  # a model's vectors do not have its notes
        if not saved.notes and w2v.info(fname).get("config"):
            saved = w2v.load_model(fname)
        if "class" not in saved.notes:
            raise Unsupported(f"{fname} was not saved by a w2v.compat model; use KeyedVectors.load")
        saved = saved if mmap else copy.deepcopy(saved)  # lets go of the file
        is_fasttext = saved.notes["class"] == "FastText" and not issubclass(cls, FastText)
        loaded: Any = FastText() if is_fasttext else cls()
        vars(loaded).update(notes.attributes_in(saved.notes["attributes"]))
        wv, later = loaded.wv, saved.notes["later_words"]
        if isinstance(saved, w2v.Model):
            loaded._trained = saved
            wv._hold(saved.vectors)
            wv._take_vectors(saved)
            wv.add_vectors(list(later), saved.parts.others.pop("later_rows", ()))
            wv._counts[len(saved.words) :] = list(later.values())
        else:
            wv._hold(saved)
        wv._restore(saved.notes, wv.index_to_key)
        return loaded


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
