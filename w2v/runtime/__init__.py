"""What every part needs: errors, progress, threads, and the machine's limits."""
