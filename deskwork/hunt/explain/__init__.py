"""Findings for people: in words, as a page, and as scripts that replay them."""
