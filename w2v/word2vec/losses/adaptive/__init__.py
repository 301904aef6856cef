"""Adaptive softmax: the loss, its clusters, and the choice of their cut-offs."""
