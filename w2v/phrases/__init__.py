"""Finding phrases, such as new_york, and the files that keep them."""
