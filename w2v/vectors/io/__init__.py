"""Vector files: a module for each format, and `reading` and `writing`, which choose among them."""
