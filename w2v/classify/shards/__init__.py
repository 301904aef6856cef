"""`predict --keep` and `--add-column`: the input's own rows, filtered or with their scores."""
