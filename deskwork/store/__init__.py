"""The episode journal."""

from deskwork.store.records import EpisodeRecord, StepRecord
from deskwork.store.sqlite import Journal

__all__ = ["EpisodeRecord", "Journal", "StepRecord"]
