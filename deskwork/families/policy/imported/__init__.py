"""Users' own incidents: from a table to a data pack, and from the pack to a case."""
