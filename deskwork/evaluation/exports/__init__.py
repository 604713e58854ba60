"""Data sets for training, and the reward of their rows."""
