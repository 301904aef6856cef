"""The ways of avoiding the full softmax, and the full softmax itself: one file each.

Each has a line in `w2v.config.catalogue`.
"""
