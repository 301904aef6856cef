"""How a classifier computes its answers: our way, or exactly as fastText does."""

from typing import NamedTuple


class Conventions(NamedTuple):
    takes_mean: bool  # of a document's rows and that of `</s>`, where we weigh them by TF-IDF
    slack: float  # that is added to each probability, and in a tree to each branch's
    has_sigmoid_table: bool  # of 512 steps from -8 to 8
    later_wins_ties: bool  # between two labels


OURS = Conventions(takes_mean=False, slack=0.0, has_sigmoid_table=False, later_wins_ties=False)
FASTTEXT = Conventions(takes_mean=True, slack=1e-5, has_sigmoid_table=True, later_wins_ties=True)
