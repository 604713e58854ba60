"""The archive of levels 4 and 5: incidents with their reviewers' verdicts, to be searched."""

from collections.abc import Sequence

import numpy as np

from deskwork.families.policy.incidents.table import Field, Mask

SEARCHES = 3
"""That leaves a step to spare, in case a reply is refused."""
PAGE = 16
REVIEWER = Field("reviewer", "category", "who gave the verdict", ("r1", "r2", "r3", "r4", "r5"))


def next_page(matches: Mask, seen: Sequence[int]) -> list[int]:
    """The first rows that match and have not been shown."""
    rows: list[int] = np.setdiff1d(np.flatnonzero(matches), seen)[:PAGE].tolist()
    return rows
