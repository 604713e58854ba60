"""The episode journal."""

from deskwork.store.journal import Journal
from deskwork.store.records import EpisodeFilter, EpisodeRecord, EpisodeSummary, Review, StepRecord

__all__ = ["EpisodeFilter", "EpisodeRecord", "EpisodeSummary", "Journal", "Review", "StepRecord"]
