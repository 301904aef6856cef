"""From text to a vocabulary and a temporary file of word ids, reading the text once."""
