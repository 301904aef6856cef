"""Hierarchical softmax: the loss, and its Huffman and learned trees."""
