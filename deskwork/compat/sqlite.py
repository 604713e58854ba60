"""The journal under its earlier import path."""

from deskwork.store.journal import Journal
from deskwork.store.schema import FORMAT

__all__ = ["FORMAT", "Journal"]
