"""Case law: five verifiable tasks, made from a corpus of court opinions."""

from deskwork.families.case_law.actions import CaseLawAction
from deskwork.families.case_law.family import CaseLaw
from deskwork.families.case_law.view import CaseLawView

__all__ = ["CaseLaw", "CaseLawAction", "CaseLawView"]
