"""fastText's `.bin` and `.ftz` files: their layout, and the vectors and models in them."""
