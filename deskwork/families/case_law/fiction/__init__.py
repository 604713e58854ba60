"""The built-in corpus. Its cases and parties are invented; only the courts and reporters exist."""

from deskwork.families.case_law.fiction.corpus import fictional_corpus
from deskwork.families.case_law.fiction.writer import fictional_records

__all__ = ["fictional_corpus", "fictional_records"]
