"""Text classifiers, ours and fastText's: what one holds, and the compiled way to its labels."""
