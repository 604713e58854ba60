"""What a corpus holds: records, the cases in them, and what each opinion says."""
