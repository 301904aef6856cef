"""`gensim.models`."""
