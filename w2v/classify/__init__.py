"""Text classifiers: the losses of word2vec, with documents for inputs and labels for targets."""
