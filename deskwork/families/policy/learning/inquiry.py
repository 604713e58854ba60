"""Finding the true policy by searching the archive, from nothing but the incidents shown.

The generator keeps the cases that this settles, so a change here changes the instances.
"""

from collections import defaultdict
from itertools import combinations, islice

from deskwork.families.policy.incidents.archive import REVIEWER
from deskwork.families.policy.incidents.table import Incidents
from deskwork.families.policy.language.conditions import Condition, OneOf, all_of, any_of
from deskwork.families.policy.language.rules import Rules
from deskwork.families.policy.learning.flowchart import fitting_flowcharts
from deskwork.families.policy.learning.form import Form, fitting

_COMPARED = 5
_FLOWCHARTS_COMPARED = 4
"""A search that names more would have too many tests."""


def candidates(form: Form, seen: Incidents) -> list[Rules]:
    """A few policies that fit the careful reviewers' verdicts, or one if no other does."""
    trusted = seen.take(careful(form, seen).holds(seen).nonzero()[0])
    if form.is_flowchart:
        return list(islice(fitting_flowcharts(form, trusted), _FLOWCHARTS_COMPARED))
    return list(islice(fitting(form, trusted), _COMPARED))


def question(form: Form, seen: Incidents, policies: list[Rules]) -> Condition:
    """The incidents on which `policies` disagree, and whose verdict can be trusted."""
    flags = [policy.condition for policy in policies]
    return all_of([careful(form, seen), any_of(flags), ~all_of(flags)])


def careful(form: Form, seen: Incidents) -> Condition:
    """Wherever one incident got two verdicts, the careless reviewer gave one of them."""
    verdicts: dict[bytes, list[tuple[float, bool]]] = defaultdict(list)
    facts = seen.values[: len(form.scales)].T
    for row, reviewer in enumerate(seen.columns[REVIEWER.name].tolist()):
        verdicts[facts[row].tobytes()].append((reviewer, seen.violation[row]))
    disputes = [
        {one, other}
        for given in verdicts.values()
        for (one, said), (other, answered) in combinations(given, 2)
        if said != answered
    ]
    suspects = (one for one in range(len(REVIEWER.values)) if all(one in d for d in disputes))
    return ~OneOf(REVIEWER, tuple(suspects))
