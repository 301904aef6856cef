"""The models that other tools saved, as our own."""
