"""The tasks on offer. Listing the built-in ones reads no file."""

from dataclasses import replace

from deskwork.core import Task
from deskwork.core.levels import DEFAULT_LEVEL, LEVELS
from deskwork.core.task import Difficulty
from deskwork.families.cards.library.cases import Case

FAMILY = "cards"
_FIXED_OF_EACH = 5

JOBS: dict[Difficulty, str] = {
    "easy": "Choose one card for plain spending.",
    "medium": "Choose two or three cards and a way to pay for housing, under a fee limit.",
    "hard": "Rebuild a wallet, with eligibility rules, competing bonuses and conflicting wishes.",
}
GENERATED = tuple(
    Task(
        FAMILY,
        name,
        name,
        name,
        f"{job} The customer is generated.",
        one_reply=True,
        levels=LEVELS,
    )
    for name, job in JOBS.items()
)
FIXED = tuple(
    Task(FAMILY, f"{name}_{number:02}", name, name, job, fixed=True, one_reply=True)
    for name, job in JOBS.items()
    for number in range(1, _FIXED_OF_EACH + 1)
)


def at_level(task: Task, level: int) -> Task:
    job = JOBS[task.difficulty]
    if level < DEFAULT_LEVEL:
        job = "Name the best of a few cash-back cards."
    elif level > DEFAULT_LEVEL:
        job = "Ask the customer, look up the terms, and choose cards that go well together."
    description = f"{job} The customer is generated."
    return replace(task, level=level, description=description, one_reply=level <= DEFAULT_LEVEL)


def task_for(case: Case) -> Task:
    return Task(
        FAMILY,
        case.id,
        case.difficulty,
        case.difficulty,
        case.description,
        fixed=True,
        one_reply=True,
        structure_only=case.check == "structure",
    )
