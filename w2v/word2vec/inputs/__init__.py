"""The input side: windows, and the rows that stand for their words. A file for each kind of row."""
