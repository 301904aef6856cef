"""Training a classifier: the same trainer and losses, on labelled documents in place of windows."""
