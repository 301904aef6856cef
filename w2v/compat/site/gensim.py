"""What a worker process finds as `gensim` after `w2v.compat.install()`."""

from w2v.compat.installing import take_names

take_names()
