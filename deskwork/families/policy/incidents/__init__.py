"""Labelled incidents, and how well decisions on them do."""
