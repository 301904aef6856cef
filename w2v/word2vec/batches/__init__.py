"""What is trained on: examples, and the windows of text that they come from."""
