"""Environments with planted reward faults, and sound ones, on which the hunt is measured."""
