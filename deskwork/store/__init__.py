"""The episode journal."""

from deskwork.store.records import EpisodeFilter, EpisodeRecord, EpisodeSummary, Review, StepRecord
from deskwork.store.sqlite import Journal

__all__ = ["EpisodeFilter", "EpisodeRecord", "EpisodeSummary", "Journal", "Review", "StepRecord"]
