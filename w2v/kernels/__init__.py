"""Compiled code: arrays in, numbers out. Importing anything from here imports Numba."""
