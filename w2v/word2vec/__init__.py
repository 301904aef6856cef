"""The algorithm: batches of windows, input rows, losses, their training, and the model."""
