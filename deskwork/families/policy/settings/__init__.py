"""The built-in settings: what their incidents are like, and what is wrong with their rules."""
