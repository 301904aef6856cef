"""What a token is: how it is spelt, and its character n-grams."""
