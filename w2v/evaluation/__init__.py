"""Scores for vectors and models, and the comparisons that train several of them."""
