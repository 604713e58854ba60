"""The case that a task and a seed give."""

from functools import lru_cache
from random import Random

from deskwork.core import Task
from deskwork.families.policy.framework.policies import decide
from deskwork.families.policy.settings import marketplace, moderation, threshold, workplace
from deskwork.families.policy.settings.draft import Draft, open_case
from deskwork.families.policy.tasks import ONE_RULE
from deskwork.families.policy.world import Case

_SETTINGS = {"easy": moderation.draft, "medium": workplace.draft, "hard": marketplace.draft}
# With fewer, a single scored incident would move the outcome by several points.
_LEAST_TO_MEND = 40


# A trainer resets one seed many times over, and those episodes can share a case.
@lru_cache(maxsize=64)
def generate(task: Task, seed: int) -> Case:
    rng = Random(seed)
    while True:
        case = open_case(task, _draft(task, rng), rng)
        wrong = decide(case.start, case.scored) != case.scored.violation
        if wrong.sum() >= _LEAST_TO_MEND:
            return case


def _draft(task: Task, rng: Random) -> Draft:
    if task.level in ONE_RULE:
        return threshold.draft(task, rng)
    return _SETTINGS[task.difficulty](rng)
