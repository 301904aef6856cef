"""Scores for vectors and models."""
