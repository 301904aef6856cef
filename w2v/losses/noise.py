"""Drawing noise words so that they cost little: each is used several times, and fewer when calm."""

import numpy as np
from numpy.typing import NDArray

from w2v.config.settings import Config
from w2v.inputs.sides import Task
from w2v.kernels.compiler.jit import inlined, int64, uint64
from w2v.kernels.random import draw, prepare_draw, random_bits

# A row from memory costs more than its arithmetic. So each word drawn is noise for several windows,
# near enough for its row to stay in the cache, and far enough apart to share no input.
USES, GAP = 5, 13
# That needs a run long enough to train the noise words: where the median one is drawn fewer times
# than this, it cost a third of the similarity scores. A gap beyond any chunk makes every draw new.
_FEWEST_DRAWS, _NO_REUSE = 500, 1 << 24
# Sampling noise adds variance of rate^2 / draws, so at low rates fewer draws do nearly as well.
# At twice this rate they would cost almost a point of analogies.
LOW_LR = 0.0125


def low_lr_draws(config: Config) -> int:
    """Odd, since the outputs go in twos. CBOW would gain no time: it has one input a window."""
    k = config.negative
    return k if config.arch == "cbow" or k < 5 else int(0.6 * k) | 1


def reuse_gap(task: Task, shares: NDArray[np.float64]) -> int:
    """`shares` are each word's of the noise."""
    rising, config = np.sort(shares), task.config
    # A common n-gram adds up the pushes of all the windows that share a noise word, so its steps
    # would be several times as noisy. That costs 5 points of analogies.
    if config.subwords:
        return _NO_REUSE
    median = rising[np.searchsorted(np.cumsum(rising), 0.5)]
    draws = median * task.counts.sum(dtype=np.float64) * (config.epochs or 1) * config.negative
    return GAP if draws >= _FEWEST_DRAWS else _NO_REUSE


@inlined
def noise_word(table: NDArray[np.uint32], gap: int, key: int, centre: int, k: int) -> int:
    """A window's k-th noise word. Each USES-th is new, and the others were new in earlier ones."""
    series, age = divmod(uint64(k), uint64(USES))
    number = int64(series << uint64(32)) + centre - int64(age) * gap
    if age == 0:
        prepare_draw(table, random_bits(key, number + GAP))
    return draw(table, random_bits(key, number))
