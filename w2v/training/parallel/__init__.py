"""Ways to share an epoch among threads and machines: lock-free, or replicas merged in rounds."""
