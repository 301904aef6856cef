"""What makes a loss fast, written once for each family: `decisions` and `layers`."""
