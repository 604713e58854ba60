"""The three tasks."""

from deskwork.core import Task
from deskwork.core.task import Difficulty

FAMILY = "policy"
SHOWN: dict[Difficulty, int] = {"easy": 30, "medium": 50, "hard": 80}

TASKS = (
    Task(
        FAMILY,
        "task_easy",
        "clarification",
        "easy",
        "Moderators apply one vague term unevenly. Find it, and define it.",
        one_reply=True,
    ),
    Task(
        FAMILY,
        "task_medium",
        "new_rule",
        "medium",
        "No HR rule covers something new that staff are doing. Find what, and write the rule.",
        one_reply=True,
    ),
    Task(
        FAMILY,
        "task_hard",
        "evolution",
        "hard",
        "Change a marketplace's rules together, to catch fraud without suspending good sellers.",
        one_reply=True,
    ),
)
