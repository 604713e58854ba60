"""The words that the model reads, and the reading of its answers."""
