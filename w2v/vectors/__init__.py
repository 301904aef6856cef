"""Word vectors: queries, out-of-vocabulary words and files. None of it needs the trainer."""
