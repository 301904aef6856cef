"""gensim's names, over w2v's public interface. Change the import, and a gensim 4 script runs:

    from w2v.compat.models import FastText, KeyedVectors, Word2Vec

Or call `install()`, and change nothing. What cannot be honoured raises `Unsupported`.
docs/switching.md lists the differences.

The finer differences from gensim, in training:

- The loss and the count of words trained are estimates, and `score` differs by about 2%.
- An update's new words are ordered by count. After it, negative sampling uses the same counts as
  subsampling, and not a word's total count.
- A `window` over 10,000 is the whole sentence. A `workers` or `alpha` below 0 is refused.
- `total_examples` and `total_words` may be left out. One that is not the corpus's size changes how
  fast the learning rate falls, as in gensim. For an iterable of over a million tokens, the first
  epoch trusts the total that you gave, and later ones use the measured size.
- What a callback changes in `wv` or `alpha` holds from the next epoch. Edited or added vectors are
  saved, and trained further. In `FastText` the word's own row takes the edit.
- `Word2Vec.train` on a few sentences takes time by those, and not by the vocabulary. That does not
  hold for `FastText`, or for the first call after the vocabulary has grown.
- In a `FastText` trained here, a word that shares no n-gram with the vocabulary is zeros, not
  noise. One whose keys were renamed or removed cannot be trained.
- `Phrases` prunes to `max_vocab_size` only after counting.
- `hashfxn`, `queue_factor`, `report_delay` and `progress_per` change no result.
- Advice comes as a `W2VWarning`, and not in gensim's log.

In files:

- `save` writes one file under any name, compressed if that ends in .gz, .bz2, .xz or .zst.
  `separately`, `sep_limit` and `pickle_protocol` change nothing. A file's content tells `binary`,
  `no_header` and `delimiter`.
- Keys and attributes may be strings, bytes, numbers or None; lists, tuples, sets or dicts of those;
  or NumPy arrays. In a pickle of gensim's, any other attribute loads as None.
- To w2v's commands, keys are text in NFC. One that would be empty, over 512 bytes or the same as
  another gets a suffix such as #7. `load` gives the keys themselves back.
- `save_facebook_model` writes `hs=1` as ns, and refuses it with no negatives.
- `Phrases` with a scoring function of your own cannot be saved or loaded; its frozen form can.
- `pickle.load` cannot open what gensim pickled. Use `load`.

Internals are missing: `cum_table`, a key's `code` and `point`, `lifecycle_events`,
`resize_vectors`, `ft_ngram_hashes` and the compiled modules. So are karateclub's models that need
`Doc2Vec`, and pyRDF2Vec's `FastText`, which replaces gensim's n-grams.
"""

from w2v.compat import fasttext, models, utils
from w2v.compat import refusals as unbuilt
from w2v.compat.installing import install
from w2v.compat.models import FastText, KeyedVectors, Phrases, Word2Vec
from w2v.compat.models.callbacks import CallbackAny2Vec
from w2v.compat.models.fasttext import (
    load_facebook_model,
    load_facebook_vectors,
    save_facebook_model,
)
from w2v.compat.models.keyedvectors import FastTextKeyedVectors
from w2v.compat.models.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phraser
from w2v.compat.refusals import Unsupported
from w2v.compat.sentences import LineSentence, PathLineSentences, Text8Corpus
from w2v.compat.utils import simple_preprocess

unbuilt.add_modules(__name__)
__getattr__ = unbuilt.stand_ins(__name__, "Doc2Vec TaggedDocument")

__all__ = [
    "ENGLISH_CONNECTOR_WORDS", "CallbackAny2Vec", "FastText", "FastTextKeyedVectors",
    "FrozenPhrases", "KeyedVectors", "LineSentence", "PathLineSentences", "Phraser", "Phrases",
    "Text8Corpus", "Unsupported", "Word2Vec", "fasttext", "install", "load_facebook_model",
    "load_facebook_vectors", "models", "save_facebook_model", "simple_preprocess", "utils",
]  # fmt: skip
