"""The loss on text that is not trained on.

Every loss is scored on the same pairs: the text is subsampled at the model's rate with a fixed
seed, and each remaining token gets its whole window, unshrunk.
"""

from w2v.corpus.reader import Corpus
from w2v.errors import W2VError
from w2v.kernels.rows import Weights
from w2v.progress import Progress
from w2v.training.chunks import Chunk
from w2v.training.network import Network
from w2v.training.worker import LockFreeTeam, Totals

_CHUNK_TOKENS = 1 << 11
NO_PAIRS = (
    "the held-out text has no pair to score: no line of it has two words of the vocabulary "
    "that subsampling keeps"
)


def held_out_loss(
    network: Network,
    weights: Weights,
    corpus: Corpus,
    threads: int,
    progress: Progress | None = None,
) -> Totals:
    starts = range(0, corpus.ids.length, _CHUNK_TOKENS)
    chunks = [Chunk(start, start + _CHUNK_TOKENS, 0.0, 0, start + 1, 1) for start in starts]
    totals, progress = Totals(), progress or Progress()
    progress.start("scoring", corpus.tokens, "words")
    for done in LockFreeTeam(network, weights, corpus, _CHUNK_TOKENS, threads).run(chunks):
        totals = totals.plus(done)
        progress.update(totals.tokens)
    progress.finish()
    if not totals.pairs:
        raise W2VError(NO_PAIRS)
    return totals
