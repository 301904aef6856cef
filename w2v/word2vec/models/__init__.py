"""A trained model: its parts, its file, and what it predicts and recommends."""
