"""The three tasks, and what each level offers."""

from deskwork.core import Task
from deskwork.core.levels import LEVELS
from deskwork.core.task import Difficulty

FAMILY = "policy"
SHOWN: dict[Difficulty, int] = {"easy": 30, "medium": 50, "hard": 80}
ONE_RULE = (1, 2)
"""The levels at which one reply states one threshold."""
ARCHIVE = (4, 5)
"""The levels at which incidents must be asked for."""

TASKS = (
    Task(
        FAMILY,
        "task_easy",
        "clarification",
        "easy",
        "Moderators apply one vague term unevenly. Find it, and define it.",
        one_reply=True,
        levels=LEVELS,
    ),
    Task(
        FAMILY,
        "task_medium",
        "new_rule",
        "medium",
        "No HR rule covers something new that staff are doing. Find what, and write the rule.",
        one_reply=True,
        levels=LEVELS,
    ),
    Task(
        FAMILY,
        "task_hard",
        "evolution",
        "hard",
        "Change a marketplace's rules together, to catch fraud without suspending good sellers.",
        one_reply=True,
        levels=LEVELS,
    ),
)


def tools_at(level: int) -> tuple[str, ...]:
    if level in ONE_RULE:
        return ("write_rule",)
    if level in ARCHIVE:
        return ("find_incidents", "write_rule")
    return ("propose_clarification", "propose_new_rule", "evolve_policy")
