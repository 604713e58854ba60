"""A case drawn from a pack: another crude start and other shown rows for each seed."""

import re
from functools import lru_cache
from random import Random

import numpy as np

from deskwork.core import Data, Rng, Split, Task
from deskwork.families.policy.framework.policies import Article, Framework, article_id, decide
from deskwork.families.policy.imported.stored import Index, Part, read_pack
from deskwork.families.policy.incidents.metrics import measure
from deskwork.families.policy.incidents.table import in_turn
from deskwork.families.policy.language.rules import read_rules
from deskwork.families.policy.settings.draft import list_values
from deskwork.families.policy.tasks import SHOWN
from deskwork.families.policy.world import Case

_MOST_OPEN = 2000
_MOST_SHOWN = 0.8
_GOALS = {
    "easy": 'The term "{}" has only a crude definition, in POL-001. Give it a better one.',
    "medium": 'The rule in force leaves cases of "{}" uncovered. Find them, and mend the rules.',
    "hard": 'Change the rules together, to catch "{}" without flagging good cases.',
}


def draw_case(task: Task, rng: Rng, split: Split, data: Data) -> Case:
    index, part = read_pack(data, split)
    starts = index.starts[task.difficulty]
    start = _framework(index, starts[rng.visit(len(starts))])
    return _draw(task, part, start, _framework(index, [index.best_rule]), rng.getrandbits(128))


@lru_cache(maxsize=16)
def _draw(task: Task, part: Part, start: Framework, solution: Framework, seed: int) -> Case:
    rng, subject = Random(seed), start[0].subject
    pool = part.open.take(rng.sample(range(len(part.open)), min(len(part.open), _MOST_OPEN)))
    count = min(SHOWN[task.difficulty], int(_MOST_SHOWN * len(pool)))
    wrong = decide(start, pool) != pool.violation
    misses, caught, alarms, clean = (
        np.flatnonzero(label & verdict).tolist()
        for label in (pool.violation, ~pool.violation)
        for verdict in (wrong, ~wrong)
    )
    # A third are mistakes and half are violations, however rare those are in the file.
    queues = (misses, alarms, caught[::2], clean[::2], caught[1::2], clean[1::2])
    rows = list(in_turn(queues))
    shown = rng.sample(rows[:count], count)
    return Case(
        difficulty=task.difficulty,
        goal=_GOALS[task.difficulty].format(subject),
        start=start,
        open=pool.take(shown + rows[count:]),
        shown=count,
        scored=part.scored,
        solution=solution,
        targets=measure(decide(solution, pool), pool, task.difficulty == "hard"),
        subjects={subject: re.escape(subject)},
        at_fault=frozenset([subject]),
        tell=list_values,
    )


def _framework(index: Index, texts: list[str]) -> Framework:
    subjects = [index.subject, *(f"{index.subject} {n}" for n in range(2, len(texts) + 1))]
    return tuple(
        Article(article_id(place), subject, text, read_rules(text, index.fields))
        for place, (subject, text) in enumerate(zip(subjects, texts, strict=True), 1)
    )
