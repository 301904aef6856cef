"""How Numba is driven: the decorators, the cache of machine code, and its private parts."""
