"""Vectors, models and their files. Opening and querying them needs no trainer."""
