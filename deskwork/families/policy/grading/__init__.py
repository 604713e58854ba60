"""Checking what a proposal claims."""
