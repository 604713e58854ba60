"""A rule learner that sees only observations. That it succeeds shows the tasks to be fair."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from deskwork.families.policy.actions import (
    EvolvePolicy,
    Modification,
    PolicyAction,
    ProposeClarification,
    ProposeNewRule,
)
from deskwork.families.policy.grading.reasoning import CITATIONS_WANTED
from deskwork.families.policy.language.conditions import Condition
from deskwork.families.policy.learning.search import best_rule
from deskwork.families.policy.shortcuts import as_table
from deskwork.families.policy.view import IncidentView, PolicyView

_TEST_COST = 0.4


def learn(look: Callable[[], PolicyView]) -> Iterator[PolicyAction]:
    """Fit a short rule to every incident seen so far, propose it, and fit again."""
    wrong = [incident for incident in look().data_corpus if _is_wrong(incident)]
    subject = Counter(incident.type for incident in wrong).most_common(1)[0][0]
    last_fitted = -1
    while len((view := look()).feedback_incidents) > last_fitted:
        last_fitted = len(view.feedback_incidents)
        seen = [*view.data_corpus, *view.feedback_incidents]
        if view.info.difficulty == "easy":
            # A violation of another term says nothing about this one, but a clean post does.
            rule = _fit(view, [i for i in seen if i.type == subject or not i.violation], 2)
        elif view.info.difficulty == "medium":
            rule = _fit(view, [i for i in seen if i.type == subject], 2)
        else:
            rule = _fit(view, seen, 5)
        verdicts = zip(wrong, rule.holds(as_table(view, wrong)), strict=True)
        mended = [incident.id for incident, flagged in verdicts if flagged == incident.violation]
        cited = ", ".join(mended[:CITATIONS_WANTED])
        why = f"Recall is {view.system_metrics['recall']}. This mends {cited}."
        yield _proposal(view, subject, rule, why)


def _proposal(view: PolicyView, subject: str, rule: Condition, why: str) -> PolicyAction:
    if view.info.difficulty == "easy":
        return ProposeClarification(
            ambiguous_term=subject, suggested_definition=f"Flag if {rule}.", justification=why
        )
    if view.info.difficulty == "medium":
        text = f'Flag if activity is "{subject}" and ({rule}).'
        return ProposeNewRule(rule_domain=subject, new_rule=text, justification=why)
    removals = [Modification(policy_id=p.id, change_type="remove") for p in view.current_policies]
    addition = Modification(change_type="add", new_text=f"Suspend if {rule}.")
    # A rule fitted to a few incidents gets most of the way to its targets.
    hopes = {o.metric: round(0.8 * (o.target - o.value), 3) for o in view.policy_outcomes}
    return EvolvePolicy(
        policy_modifications=[*removals, addition],
        expected_outcomes={metric: hopes[metric] for metric in ("precision", "f1")},
        justification=why,
    )


def _fit(view: PolicyView, seen: Sequence[IncidentView], most_clauses: int) -> Condition:
    return best_rule(as_table(view, seen), most_clauses, most_tests=2, test_cost=_TEST_COST)


def _is_wrong(incident: IncidentView) -> bool:
    return (incident.system_action == "flagged") != incident.violation
