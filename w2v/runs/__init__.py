"""What a whole run adds to training: its starts, checkpoints, replicas, MPI and the preset."""
