"""gensim's `train` as runs of w2v, on a model that is brought up to date with `wv`."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import Any

import numpy as np

import w2v
from w2v.compat.arguments import learning_rates, settings_of
from w2v.compat.refusals import Unsupported
from w2v.compat.sentences import Sentences, spelt
from w2v.compat.vocabulary import subsampling, training_words
from w2v.runs.starts import untrained_model
from w2v.runtime.arrays import Array
from w2v.runtime.progress import silenced
from w2v.vectors.subwords import hash_ngrams
from w2v.word2vec.models.parts import with_parts

# Preparing a whole run takes as long as training so many tokens for each word of the vocabulary.
_TOKENS_PER_WORD = 2
_EACH_CALL = ("epochs", "lr", "min_lr", "seed")
Result = tuple[list[dict[str, float]], float]  # each epoch's figures; what subsampling keeps


@contextmanager
def without_advice() -> Iterator[None]:
    """Silence w2v's warnings of a short or poor run, which do not apply to one step of a run.

    `catch_warnings` would swap the filters, and in threads could leave the wrong ones for good.
    """
    filters: Any = warnings.filters
    filters.insert(0, ignoring := ("ignore", None, w2v.W2VWarning, None, 0))
    try:
        yield
    finally:
        with suppress(ValueError):  # if the filters were reset meanwhile
            filters.remove(ignoring)


def with_words(
    model: w2v.WordModel | w2v.Vectors | None,
    words: list[str],
    counts: Array,
    settings: dict[str, Any],
) -> w2v.WordModel:
    """The model with new rows for the words that follow its own, in their order."""
    known = len(model.words) if model else 0
    if isinstance(model, w2v.WordModel) and known == len(words):
        return model
    counts = np.maximum(counts, 1)
    new = list(zip((-counts[known:]).tolist(), words[known:], strict=True))
    if new != sorted(new):  # w2v ranks new words by count and spelling, so these must rank alike
        counts[known:] = np.arange(len(new), 0, -1)
    with silenced():
        vocabulary = dict(zip(words, counts.tolist(), strict=True))
        return untrained_model(vocabulary, model, settings | {"sample": 0, "threads": 1})


def with_vectors(model: w2v.WordModel, vectors: Array) -> w2v.WordModel:
    """The model whose words have these vectors.

    With subwords a vector is the mean of the word's own row and its n-grams' rows. Other words
    share those, so the word's own row takes all of a change.
    """
    if not model.config.subwords:
        return replace(model, weights=model.weights | {"input": vectors})
    rows = model.weights["input"]
    edited = np.flatnonzero((vectors != model.input_rows).any(axis=1))
    if len(edited):
        ngrams = hash_ngrams([model.words[row] for row in edited], model.config.subwords, 1)
        sizes = 1 + np.diff(ngrams.starts)[:, None]
        rows = rows.copy()
        rows[edited] += sizes.astype(np.float32) * (vectors[edited] - model.input_rows[edited])
    parts = with_parts(model.parts, composed=vectors.copy())
    return replace(model, weights=model.weights | {"input": rows}, parts=parts)


def is_small(owner: Any, tokens: int) -> bool:
    """Whether so many tokens are few, for a model that has a trained row for each key."""
    model, words = owner._trained, len(owner.wv)
    fits = model and len(model.words) == words and not owner._subwords()
    return bool(fits) and 0 < tokens <= _TOKENS_PER_WORD * words


def fixed_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Those that an `Online` is made for."""
    return {name: value for name, value in settings.items() if name not in _EACH_CALL}


class Online:
    """An `Updater` that a `Word2Vec` keeps between calls, until its vocabulary or settings change.

    A script may edit `wv.vectors` at any time. So the rows of a call's words are copied from there
    before it, and back afterwards. No other input row is read or changed.
    """

    def __init__(self, model: w2v.WordModel, settings: dict[str, Any], sample: float, kept: float):
        self.settings, self.kept = fixed_settings(settings), kept
        config = replace(replace(model.config, **self.settings), sample=sample)
        self.updater = w2v.Updater(replace(model, config=config))

    def train(self, wv: Any, sentences: list[list[Any]], settings: dict[str, Any]) -> Any:
        index_of, model = wv.key_to_index, self.updater.model
        lines = [[index_of[key] for key in line if key in index_of] for line in sentences]
        rows = np.unique(np.array([row for line in lines for row in line], np.intp))
        wv.vectors, wv.norms = np.require(wv.vectors, np.float32, "W"), None
        model.weights["input"][rows] = wv.vectors[rows]
        spelt = [[model.words[row] for row in line] for line in lines]
        epochs = self.updater.train(spelt, **{name: settings[name] for name in _EACH_CALL})
        wv.vectors[rows] = model.weights["input"][rows]
        return epochs


def current_model(owner: Any) -> w2v.WordModel | None:
    """The trained model of a `Word2Vec`, with the edits to its `wv`; None if it no longer fits.

    As in gensim, a row goes with whichever key now has its index. But n-grams go with a spelling.
    """
    model = owner._trained
    now = owner.wv._view()
    if not model or now.counts is None or len(now) < (size := len(model.words)):
        return None
    if now.dim != model.config.dim or _has_other_ngrams(owner):
        return None
    words = training_words(keys := owner.wv.index_to_key[:size])
    if model.config.subwords and model.words not in (words, keys):  # another tool's are the keys
        return None
    return with_vectors(replace(model, words=words, counts=now.counts[:size]), now.matrix[:size])


def _has_other_ngrams(owner: Any) -> bool:
    """Whether a script gave the model another's `wv`."""
    ngrams, model = owner.wv._source.compose, owner._trained
    return bool(ngrams) and not (model and ngrams is model.vectors.compose)


def _with_all_words(owner: Any, model: w2v.WordModel | None, words: list[str]) -> w2v.WordModel:
    start: w2v.WordModel | w2v.Vectors | None = model
    if _has_other_ngrams(owner):
        start = owner.wv._view()
        start.words = words
    elif owner._trained and not model:
        raise Unsupported("w2v.compat cannot train a FastText whose index_to_key or size changed")
    return with_words(start, words, owner.wv._counts, settings_of(owner))


def add_ngrams(owner: Any, known: int) -> None:
    """Give the words after the first `known` their n-grams, and the vectors that those compose."""
    if hasattr(owner.wv, "recalc_char_ngram_buckets"):
        raise Unsupported("w2v.compat cannot honour a subclass's own recalc_char_ngram_buckets")
    model = _with_all_words(owner, current_model(owner), training_words(owner.wv.index_to_key))
    vectors = np.vstack([owner.wv.vectors[:known], model.input_rows[known:]], dtype=np.float32)
    owner._trained = with_vectors(model, vectors)
    owner.wv._take_vectors(owner._trained)


def _start(owner: Any, words: list[str]) -> w2v.WordModel | w2v.Vectors:
    """What `w2v.train` starts from. It has every word, with the vector that `wv` has for it."""
    model, vectors = current_model(owner), w2v.Vectors(words, owner.wv.vectors)
    if len(words) < 2 or not (model or owner._subwords()):
        return vectors
    return with_vectors(_with_all_words(owner, model, words), vectors.matrix)


class Run:
    """One call of `train` on a `Word2Vec`, whose attributes are read anew for each step."""

    def __init__(
        self, owner: Any, corpus: Sentences, total_examples: int | None, total_words: int | None
    ) -> None:
        self._owner = owner
        self._corpus = corpus
        self._totals = (total_examples, total_words)
        self._epochs = owner.epochs
        self.words_read, self.words_trained = 0, 0.0
        self.has_learned = False
        self.failure = ""

    def steps(self, has_callbacks: bool) -> Iterator[range]:
        """The epochs of each call. One call reads the text once, and has one schedule."""
        corpus = self._corpus
        if corpus.is_fixed and (any(self._totals) or corpus.is_in_memory):
            corpus.measure()
        if corpus.is_fixed and not has_callbacks and corpus.pace(*self._totals) == 1:
            yield range(self._epochs)
        else:
            yield from (range(epoch, epoch + 1) for epoch in range(self._epochs))

    def train(self, epochs: range) -> None:
        """Train for these epochs, and update the owner."""
        owner, corpus = self._owner, self._corpus
        locked = _locked_rows(owner)
        sentences, settings = corpus.start_pass(), settings_of(owner) | {"epochs": len(epochs)}
        settings |= learning_rates(owner, epochs, corpus.pace(*self._totals), corpus.words)
        owner.min_alpha_yet_reached = settings["min_lr"]
        settings["seed"] ^= epochs.start << 32  # or each epoch would draw the same negatives
        try:
            is_few = is_small(owner, corpus.words * len(epochs))
            if is_few and not locked and _can_update(owner, settings):
                records, kept = _train_online(owner, list(sentences), settings)
            else:
                with nullcontext() if len(epochs) == self._epochs else without_advice():
                    records, kept = _train_whole(owner, sentences, settings, locked)
        except w2v.NothingToLearnError as error:
            self.failure = str(error)
            if self.has_learned and not corpus.count:
                message = "the sentences ran out after a pass, so later epochs learned nothing"
                warnings.warn(message, w2v.W2VWarning, stacklevel=3)
        else:
            self.has_learned = True
            for record in records:
                self.words_trained += record["tokens"] * kept
                if owner.compute_loss:
                    owner.running_training_loss += record["loss"] * record["pairs"]
        self.words_read += corpus.words * len(epochs)


def _locked_rows(owner: Any) -> list[int]:
    """Those whose `vectors_lockf` is 0. As in gensim, a short array repeats."""
    wv = owner.wv
    for name in ("vectors_vocab_lockf", "vectors_ngrams_lockf"):
        if (np.asarray(getattr(wv, name, 1)) != 1).any():
            raise Unsupported(f"w2v.compat cannot honour {name}; use w2v.train's freeze=True")
    factors = np.asarray(getattr(wv, "vectors_lockf", 1))
    if (factors == 1).all():
        return []
    if owner._subwords() or not np.isin(factors, (0, 1)).all():
        raise Unsupported("w2v.compat takes only zeros and ones in a Word2Vec's vectors_lockf")
    return np.flatnonzero(np.resize(factors, len(wv)) == 0).tolist()


def _can_update(owner: Any, settings: dict[str, Any]) -> bool:
    config = owner._trained.config
    is_alike = (config.loss, config.dim) == (settings["loss"], settings["dim"])
    return is_alike and settings["window"] != "all"


def _train_whole(
    owner: Any, sentences: Iterator[list[Any]], settings: dict[str, Any], locked: list[int]
) -> Result:
    wv, words = owner.wv, training_words(owner.wv.index_to_key)
    counts, sample, kept = subsampling(wv._counts, owner.sample, *owner._text_statistics())
    settings["sample"] = sample
    model = owner._trained = w2v.train(
        spelt(sentences, dict(zip(wv.index_to_key, words, strict=True))),
        init=_start(owner, words),
        read_vocab=dict(zip(words, counts.tolist(), strict=True)),
        freeze_words=[words[row] for row in locked] or None,
        **settings,
    )
    owner._online = None
    wv._take_vectors(model)
    return model.epochs, kept


def _train_online(owner: Any, sentences: list[list[Any]], settings: dict[str, Any]) -> Result:
    online, wv = owner._online, owner.wv
    if not online or online.settings != fixed_settings(settings):
        counts, sample, kept = subsampling(wv._counts, owner.sample, *owner._text_statistics())
        model = replace(owner._trained, counts=counts)
        online = owner._online = Online(model, settings, sample, kept)
    records = online.train(wv, sentences, settings)
    owner._trained = online.updater.model
    if not records:
        raise w2v.NothingToLearnError("no sentence has two words of the vocabulary")
    return records, online.kept
