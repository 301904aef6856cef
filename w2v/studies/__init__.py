"""Studies that train many models: comparing losses, the bootstrap, and a permutation test."""
