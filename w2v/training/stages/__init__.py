"""What a run may do besides one training: a pilot run before it, or a second view after it."""
