"""The policies in force, and amendments to them."""
