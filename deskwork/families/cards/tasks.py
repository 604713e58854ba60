"""The tasks on offer. Listing the built-in ones reads no file."""

from deskwork.core import Task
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
        levels=(1, 2, 3),
    )
    for name, job in JOBS.items()
)
FIXED = tuple(
    Task(FAMILY, f"{name}_{number:02}", name, name, job, fixed=True, one_reply=True)
    for name, job in JOBS.items()
    for number in range(1, _FIXED_OF_EACH + 1)
)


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
