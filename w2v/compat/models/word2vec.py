"""`gensim.models.word2vec`. Each call of `w2v.train` starts from the model of the last."""

import time
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from types import GeneratorType
from typing import Any

import numpy as np

import w2v
from w2v.compat import vocabulary
from w2v.compat.arguments import seed_of, settings_of
from w2v.compat.model_files import SavedModel
from w2v.compat.models.keyedvectors import Key, KeyedVectors
from w2v.compat.refusals import left_out, refuse_others, require_defaults
from w2v.compat.scoring import sentence_scores
from w2v.compat.sentences import LineSentence, PathLineSentences, Sentences, Text8Corpus
from w2v.compat.training import Online, Run, add_ngrams, current_model
from w2v.compat.vocabulary import resized
from w2v.runtime.arrays import Array

__all__ = ["KeyedVectors", "LineSentence", "PathLineSentences", "Text8Corpus", "Word2Vec"]

MAX_WORDS_IN_BATCH = 10_000
FAST_VERSION = 1  # scripts check that it is not -1, which meant gensim's slow code

_READ_AGAIN = "the sentences are read more than once, so a generator will not do. Use a list."


class Word2Vec(SavedModel):
    """A word2vec model, with gensim's arguments and defaults. See docs/switching.md."""

    # After an update of the vocabulary: the last text's counts, and what to subsample by.
    _latest_counts: Array | None = None
    _frequencies: Array | None = None
    _online: Online | None = None
    raw_vocab: Mapping[Any, int] = {}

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
        callbacks, trim_rule = arguments.pop("callbacks"), arguments.pop("trim_rule")
        vars(self).update(arguments)
        self.corpus_count = self.corpus_total_words = self.train_count = 0
        self.total_train_time = self.running_training_loss = 0.0
        self.min_alpha_yet_reached = self.alpha
        settings_of(self)  # refuses what cannot be honoured
        self.wv = self._new_vectors()
        self._trained: w2v.WordModel | None = None
        if sentences is None and corpus_file is None:
            return
        if isinstance(sentences, GeneratorType):
            raise TypeError(_READ_AGAIN)
        self.build_vocab(sentences, corpus_file, trim_rule=trim_rule)
        options = {"compute_loss": self.compute_loss, "callbacks": callbacks}
        if not self.train(sentences, corpus_file, **options)[1]:
            raise TypeError(_READ_AGAIN)

    def _new_vectors(self) -> KeyedVectors:
        return KeyedVectors(self.vector_size)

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
        """A copy of negative sampling's output rows, to read."""
        return self._output_rows("output", slice(None))

    @property
    def syn1(self) -> Array:
        """A copy of the rows of the tree's nodes, to read. As in gensim, the root's comes last."""
        return self._output_rows("nodes", slice(None, None, -1))

    def _output_rows(self, name: str, order: slice) -> Array:
        rows = np.zeros((len(self.wv), self.vector_size), np.float32)
        if (model := current_model(self)) and name in model.weights:
            rows[: len(model.weights[name])] = model.weights[name][order]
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
        **options: Any,
    ) -> None:
        """Count the words of a corpus, and start a vocabulary or `update` it."""
        sizes = self.scan_vocab(corpus_iterable, corpus_file, trim_rule=trim_rule)
        self.prepare_vocab(update, keep_raw_vocab, trim_rule, **options)
        self.corpus_total_words, self.corpus_count = sizes

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Key, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: Any = None,
        update: bool = False,
    ) -> None:
        """`build_vocab`, from counts that are already known."""
        self.raw_vocab = word_freq
        self.prepare_vocab(update, keep_raw_vocab, trim_rule)
        self.corpus_count = corpus_count or 0

    def scan_vocab(
        self,
        corpus_iterable: Iterable[Any] | None = None,
        corpus_file: Any = None,
        progress_per: int = 10_000,
        workers: int | None = None,
        trim_rule: Any = None,
    ) -> tuple[int, int]:
        """Count into `raw_vocab`, and return the numbers of words and of sentences."""
        corpus = Sentences(corpus_iterable, corpus_file)
        self.raw_vocab = vocabulary.count(corpus, self.max_vocab_size, trim_rule)
        return corpus.words, corpus.count

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: Any = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose among the words of `raw_vocab`, give them rows, and report how many were kept."""
        require_defaults(sample=(sample, None), dry_run=(dry_run, False))
        counts, min_count = self.raw_vocab, min_count or self.min_count
        if update and not len(self.wv):
            raise RuntimeError("update=True needs a vocabulary: first call build_vocab without it")
        if not update:
            self.min_count: int = min_count
        least = vocabulary.effective_min_count(counts, min_count, self.max_final_vocab)
        self.effective_min_count, chosen = least, vocabulary.choose(counts, least, trim_rule)
        in_order = vocabulary.most_frequent_first(chosen) if self.sorted_vocab else chosen
        self._take_words(in_order, counts, update)
        self.raw_vocab = dict(counts) if keep_raw_vocab else {}
        return {
            "drop_unique": len(counts) - len(chosen),
            "num_retained_words": len(chosen),
            "retain_total": sum(chosen.values()),
        }

    def reset_from(self, other_model: "Word2Vec") -> None:
        """Start afresh, with the other model's vocabulary."""
        counts = dict(
            zip(other_model.wv.index_to_key, other_model.wv._counts.tolist(), strict=True)
        )
        self._take_words(counts, counts, update=False)
        self.corpus_count = other_model.corpus_count

    def _take_words(
        self, chosen: Mapping[Any, int], counts: Mapping[Any, int], update: bool
    ) -> None:
        """New words get random rows, and known ones add to their counts, however few."""
        wv, size, self._online = self.wv, self.vector_size, None
        if not update:
            self._trained = self._latest_counts = self._frequencies = None
            wv._hold(KeyedVectors(size).as_w2v())
        known = len(wv)
        generator = np.random.default_rng([seed_of(self), known])
        rows = (2 * generator.random((len(chosen), size), np.float32) - 1) / size
        wv.add_vectors(list(chosen), rows)
        if update:
            latest = np.array([chosen.get(key, 0) for key in wv.index_to_key], np.int64)
            before = resized(self._text_statistics()[1], len(wv))
            self._frequencies = np.where(latest, latest / max(latest.sum(), 1), before)
            self._latest_counts = latest
        wv._counts[:] += np.array([counts.get(key, 0) for key in wv.index_to_key], np.int64)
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
        if not self._trained:
            raise RuntimeError("predict_output_word needs a trained model")
        if not (known := list(filter(self.wv.has_index_for, context_words_list))):
            return None
        mean = self.wv[known].mean(axis=0)
        if self.negative <= 0:
            top = self._trained.predictor.top(mean, topn)
            return [(self.wv.index_to_key[row], float(np.exp(value))) for row, value in top]
        scores = self.syn1neg @ mean
        return self.wv._top(np.exp(scores - np.logaddexp.reduce(scores)), topn, [])

    def score(
        self,
        sentences: Iterable[Any],
        total_sentences: int = 10**6,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> Array:
        """Each sentence's log-probability under the tree, over whole windows."""
        if not self.hs or not self._trained:
            raise RuntimeError("score needs a model that was trained with hs=1")
        return sentence_scores(self, islice(sentences, total_sentences))

    def estimate_memory(self, vocab_size: int | None = None, report: Any = None) -> Any:
        raise left_out("estimate_memory")

    def init_sims(self, replace: bool = False) -> None:
        """With `replace`, scale the vectors to length 1."""
        self.wv.init_sims(replace)
