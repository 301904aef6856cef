"""Compiled arithmetic that knows nothing of words. Importing anything here imports Numba."""
