"""What a run may do besides one training: a pilot run, a second view, and item counts."""
