"""A finished corpus, as play reads it."""
