"""What gensim's and fastText's keywords are called here."""

OURS = {
    "sentences": "the first argument",
    "corpus_file": "the first argument",
    "corpus_iterable": "the first argument",
    "vector_size": "dim",
    "size": "dim",
    "sg": 'arch="skipgram" or arch="cbow"',
    "hs": 'loss="hs"',
    "alpha": "lr",
    "start_alpha": "lr",
    "min_alpha": "min_lr",
    "end_alpha": "min_lr",
    "workers": "threads",
    "iter": "epochs",
    "max_final_vocab": "max_vocab",
    "max_vocab_size": "max_vocab",
    "min_n": 'subwords="3-6"',
    "max_n": 'subwords="3-6"',
    "bucket": "buckets",
    "callbacks": "on_epoch",
    "compute_loss": "nothing: model.epochs always has the loss",
    "model": "arch",
    "ws": "window",
    "epoch": "epochs",
    "neg": "negative",
    "minCount": "min_count",
    "minn": 'subwords="3-6"',
    "maxn": 'subwords="3-6"',
    "thread": "threads",
    "t": "sample",
    "pretrainedVectors": "init",
}
_ONLY_GENSIM_S = (
    "cbow_mean",
    "hashfxn",
    "trim_rule",
    "sorted_vocab",
    "batch_words",
    "shrink_windows",
)


def advice(keyword: str, known: set[str]) -> str:
    """What to tell someone who gave a keyword that is not among those known."""
    from difflib import get_close_matches

    if keyword in OURS or keyword in _ONLY_GENSIM_S:
        ours = f"Here, use {OURS[keyword]}" if keyword in OURS else "It has no counterpart here"
        return f". {ours}; w2v.compat takes gensim's own arguments."
    close = get_close_matches(keyword, known, 1)
    return f". Did you mean {close[0]!r}?" if close else ""
