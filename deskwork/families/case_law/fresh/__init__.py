"""The levels other than 3, at which each seed writes a fictional case of its own."""
