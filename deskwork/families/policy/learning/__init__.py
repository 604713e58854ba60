"""Finding rules from labelled incidents."""
