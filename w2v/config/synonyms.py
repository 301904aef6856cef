"""What gensim's and fastText's keywords are called here."""

# What to use here, and the keywords of theirs that it replaces.
_REPLACES = {
    "the first argument": ["sentences", "corpus_file", "corpus_iterable"],
    "dim": ["vector_size", "size"],
    'arch="skipgram" or arch="cbow"': ["sg"],
    "arch": ["model"],
    'loss="hs" or loss="hs+ns"': ["hs"],
    "lr": ["alpha", "start_alpha"],
    "min_lr": ["min_alpha", "end_alpha"],
    "threads": ["workers", "thread"],
    "epochs": ["iter", "epoch"],
    "max_vocab": ["max_final_vocab", "max_vocab_size"],
    'subwords="3-6"': ["min_n", "max_n", "minn", "maxn"],
    "buckets": ["bucket"],
    "on_epoch": ["callbacks"],
    "nothing: model.epochs always has the loss": ["compute_loss"],
    "window": ["ws"],
    "negative": ["neg"],
    "min_count": ["minCount"],
    "sample": ["t"],
    "init": ["pretrainedVectors"],
}
_UNMATCHED = ("cbow_mean", "hashfxn", "trim_rule", "sorted_vocab", "batch_words")
_COMPAT = "w2v.compat takes gensim's own arguments."


def advice(keyword: str, known: set[str]) -> str:
    """What to tell someone who gave a keyword that is not among those known."""
    from difflib import get_close_matches

    for ours, theirs in _REPLACES.items():
        if keyword in theirs:
            return f". Here, use {ours}; {_COMPAT}"
    if keyword in _UNMATCHED:
        return f". It has no counterpart here; {_COMPAT}"
    close = get_close_matches(keyword, known, 1)
    return f". Did you mean {close[0]!r}?" if close else ""
