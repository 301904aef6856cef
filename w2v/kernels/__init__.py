"""Compiled arithmetic that knows nothing of words."""
