"""The words that the model reads."""
