"""The archive of levels 4 and 5: incidents with their reviewers' verdicts, to be searched."""

from collections.abc import Sequence

import numpy as np

from deskwork.families.policy.incidents.table import Field, Incidents, Mask

SEARCHES = 3
"""That leaves a step to spare, in case a reply is refused."""
PAGE = 16
REVIEWER = Field("reviewer", "category", "who gave the verdict", ("r1", "r2", "r3", "r4", "r5"))
VIOLATION = Field("violation", "boolean", "the verdict")


def with_verdicts(incidents: Incidents) -> Incidents:
    """A search may test the verdict, which no rule can."""
    values = np.vstack([incidents.values, incidents.violation])
    return Incidents((*incidents.fields, VIOLATION), values, incidents.violation)


def next_page(matches: Mask, seen: Sequence[int]) -> list[int]:
    """The first rows that match and have not been shown."""
    rows: list[int] = np.setdiff1d(np.flatnonzero(matches), seen)[:PAGE].tolist()
    return rows
