"""The case that a task and a seed give."""

from functools import lru_cache
from random import Random

from deskwork.core import Task
from deskwork.families.policy.framework.policies import decide
from deskwork.families.policy.incidents.archive import SEARCHES, next_page
from deskwork.families.policy.learning.inquiry import candidates, question
from deskwork.families.policy.settings import marketplace, moderation, review, threshold, workplace
from deskwork.families.policy.settings.draft import Draft, open_case
from deskwork.families.policy.tasks import ARCHIVE, ONE_RULE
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
        if wrong.sum() >= _LEAST_TO_MEND and _can_be_settled(case):
            return case


def _draft(task: Task, rng: Random) -> Draft:
    if task.level in ONE_RULE:
        return threshold.draft(task, rng)
    if task.level in ARCHIVE:
        return review.draft(task, rng)
    return _SETTINGS[task.difficulty](rng)


def _can_be_settled(case: Case) -> bool:
    """Whether the reference's searches leave the true policy as the only one that fits."""
    if not (form := case.form):
        return True
    rows = list(range(case.shown))
    for searches_left in range(SEARCHES, -1, -1):
        seen = case.open.take(rows)
        policies = candidates(form, seen)
        if len(policies) == 1 or not searches_left:
            break
        rows += next_page(question(form, seen, policies).holds(case.open), rows)
    return len(policies) == 1 and len(policies[0].flag) == form.grounds
