"""What is done to whole sets of vectors: aligning, blending, clustering, converting, checking."""
