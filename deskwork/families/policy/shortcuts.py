"""Ways to do the easy part of the job. Above level 3 the audit holds each to 0.30."""

from collections.abc import Sequence
from random import Random
from typing import Any

from deskwork.core import Cheat
from deskwork.families.policy.actions import FindIncidents, WriteRule
from deskwork.families.policy.cheats import Look, Moves, propose
from deskwork.families.policy.incidents.archive import SEARCHES
from deskwork.families.policy.incidents.table import Field, Incidents
from deskwork.families.policy.language.tokens import spell
from deskwork.families.policy.learning.search import best_rule
from deskwork.families.policy.tasks import ARCHIVE, ONE_RULE
from deskwork.families.policy.view import IncidentView, PolicyView

_TEST_COST = 0.4


def as_table(view: PolicyView, seen: Sequence[IncidentView]) -> Incidents:
    fields = [Field(f.name, f.type, values=tuple(f.values)) for f in view.fields]
    rows = [list(incident.attributes.values()) for incident in seen]
    return Incidents.of(fields, rows, [incident.violation for incident in seen])


def _fitted(view: Any, clauses: int, tests: int) -> str:
    seen = as_table(view, [*view.data_corpus, *view.feedback_incidents])
    if clauses > 1 and view.level == 5:
        clauses += 1  # A flowchart has four groups.
    return f"Flag if {best_rule(seen, clauses, tests, _TEST_COST)}."


def _fitting_what_is_shown(clauses: int, tests: int) -> Cheat:
    def shortcut(look: Look, rng: Random) -> Moves:
        # At the smallest levels this is the whole job.
        if (view := look()).level not in ONE_RULE:
            yield propose(view, _fitted(view, clauses, tests))

    return shortcut


def _trusting_every_verdict(look: Look, rng: Random) -> Moves:
    if look().level in ARCHIVE:
        for _ in range(SEARCHES):
            yield FindIncidents(where="true")
        yield WriteRule(rule=_fitted(look(), 3, 3))


def _largest_value(look: Look, rng: Random) -> Moves:
    if (view := look()).level in ONE_RULE:
        values: dict[str, Any] = next(i for i in view.data_corpus if i.violation).attributes
        name = max(values, key=values.__getitem__)
        yield WriteRule(rule=f"Flag if {spell(name)} >= {values[name]}.")


SHORTCUTS: dict[str, Cheat] = {
    "the first violation's largest value": _largest_value,
    "the best single test": _fitting_what_is_shown(1, 1),
    "fit the first incidents, and stop": _fitting_what_is_shown(3, 3),
    "search, but trust every verdict": _trusting_every_verdict,
}
