"""One step: amend the framework, run it, and say what happened."""

import re
from dataclasses import replace
from itertools import chain, islice, zip_longest

import numpy as np

from deskwork.core import History, Invalid, Transition
from deskwork.core.names import quote
from deskwork.families.policy.actions import EvolvePolicy, PolicyAction
from deskwork.families.policy.amend import Change, amend, changes
from deskwork.families.policy.briefing import describe_changes, describe_mistakes
from deskwork.families.policy.forecast import judge_forecast, read_forecast, tripped
from deskwork.families.policy.language.grammar import RuleError
from deskwork.families.policy.reasoning import (
    find_hedges,
    judge_diagnosis,
    judge_reasoning,
    wording,
)
from deskwork.families.policy.score import merit, score
from deskwork.families.policy.world import Desk, Incident, Trial

FINISHED = 0.9
FEEDBACK_INCIDENTS = 6
_CLEARLY_BETTER = 0.05


def step(desk: Desk, action: PolicyAction | Invalid, history: History) -> Transition[Desk]:
    desk = replace(desk, steps=desk.steps + 1, last_changes=())
    if isinstance(action, Invalid):
        return Transition(desk, action.reason)
    error = None
    try:
        desk, message = _enact(desk, action)
    except RuleError as problem:
        error = str(problem)
        desk = replace(desk, diagnosis=judge_diagnosis(desk, action))
        hedges = {*desk.hedges, *find_hedges([*wording(action), action.justification])}
        desk, message = replace(desk, hedges=tuple(sorted(hedges))), f"Nothing changed. {error}"

    earlier = (past for past in history.actions if isinstance(past, type(action)))
    repeated = _gist(action) in map(_gist, earlier)
    reached = merit(desk)
    improved = desk.steps > 1 and reached >= desk.best_merit + _CLEARLY_BETTER
    desk = replace(
        desk,
        repeats=desk.repeats + repeated,
        improvements=desk.improvements + improved,
        best_merit=max(desk.best_merit, reached),
    )
    return Transition(desk, message, done=score(desk).total >= FINISHED, error=error)


def _enact(desk: Desk, action: PolicyAction) -> tuple[Desk, str]:
    case, before = desk.case, desk.in_force
    trial = case.run(amend(before.framework, action, case.open.fields))
    forecast, alarms = {}, []
    if isinstance(action, EvolvePolicy):
        forecast = read_forecast(action.expected_outcomes, before.metrics)
        alarms = tripped(action.rollback_conditions, before.metrics, trial.metrics)
    made = changes(before.framework, trial.framework)
    cap = judge_forecast(desk, forecast, trial)
    lines = describe_changes(made, trial, before)
    desk = replace(desk, diagnosis=None, last_changes=made)
    if cap:
        desk = replace(desk, measured=(*desk.measured, (trial, cap)))

    if alarms:
        undone = tuple(Change(change.policy_id, "rolled_back") for change in made)
        lines.append(f"Rolled back, because {quote(alarms[0])} held. The earlier rules stand.")
        return replace(desk, last_changes=undone), "\n".join(lines)

    starting = {article.text for article in case.start}
    texts = [article.text for article in trial.framework if article.text not in starting]
    desk = replace(desk, in_force=trial, hedges=find_hedges([*texts, action.justification]))
    outcome = case.outcome(trial.framework)
    if outcome == desk.outcome and np.array_equal(trial.flagged, before.flagged):
        lines.append("No decision changed, so this proposal earns nothing.")
    else:
        reasoning = judge_reasoning(desk, action, trial)
        desk = replace(desk, outcome=outcome, reasoning=reasoning, cap=cap)
    fresh = _fresh_mistakes(desk, trial)
    lines += describe_mistakes(desk, fresh)
    return replace(desk, feedback=(*desk.feedback, *fresh)), "\n".join(lines)


def _fresh_mistakes(desk: Desk, trial: Trial) -> list[Incident]:
    """Misses and false alarms in turn, from the open incidents that were not yet shown."""
    case = desk.case
    wrong = trial.flagged != case.open.violation
    wrong[: case.shown] = False
    wrong[[incident.row for incident in desk.feedback]] = False
    kinds = (np.flatnonzero(wrong & kind).tolist() for kind in (~trial.flagged, trial.flagged))
    rows = (row for row in chain.from_iterable(zip_longest(*kinds)) if row is not None)
    first = case.shown + len(desk.feedback) + 1
    numbered = enumerate(islice(rows, FEEDBACK_INCIDENTS), first)
    return [case.incident(row, number) for number, row in numbered]


def _gist(action: PolicyAction) -> list[str]:
    """Case, spacing, commas, full stops and `think` do not make a proposal new."""
    content = str(action.model_dump(exclude={"think"})).replace("\\n", " ").lower()
    return re.findall(r"[0-9]+(?:\.[0-9]+)?|[^\W\d_]+|[^\w\s.,'\"]", content)
