"""Models playing episodes."""
