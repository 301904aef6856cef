"""Other tools' files: fastText's, gensim's, and static folders."""
