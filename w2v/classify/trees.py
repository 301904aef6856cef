"""A tree in which labels are near if their documents are alike (Prabhu et al. 2018)."""

import numpy as np
from numpy.typing import NDArray

from w2v.classify.bags import Bags
from w2v.classify.batches import Documents, documents_of
from w2v.kernels import simd
from w2v.kernels.compiler.jit import kernel
from w2v.kernels.random import below, random_bits
from w2v.runtime.arrays import Matrix
from w2v.vectors.search import unit_rows
from w2v.word2vec.losses.hierarchical.learned_trees import learn_tree
from w2v.word2vec.models.layouts import Tree

_MAX_COLUMNS, _MAX_NUMBERS = 2_048, 1 << 25


def tree_from_documents(bags: Bags, counts: NDArray[np.int64], seed: int) -> Tree:
    sums = np.zeros(
        (len(counts), int(np.clip(_MAX_NUMBERS // len(counts), 64, _MAX_COLUMNS))), np.float32
    )
    _add_sketches(documents_of(bags), sums)
    return learn_tree(unit_rows(sums), counts / counts.sum(), seed)


@kernel
def _add_sketches(documents: Documents, sums: Matrix) -> None:
    """Add each document to its labels' rows, with each feature hashed to a column and a sign.

    That roughly keeps the cosines between the sums (Weinberger et al. 2009).
    """
    rows, weights, starts, labels, label_starts = documents
    for document in range(len(starts) - 1):
        for label in labels[label_starts[document] : label_starts[document + 1]]:
            for place in range(starts[document], starts[document + 1]):
                pick = below(random_bits(0, rows[place]), 2 * sums.shape[1])
                weight = simd.read(weights, place * simd.FLOAT_BYTES)
                sums[label, pick >> 1] += weight if pick & 1 else -weight
