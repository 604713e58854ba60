"""One step: amend the framework, run it, and say what happened."""

import re
from dataclasses import replace
from itertools import islice

import numpy as np

from deskwork.core import Invalid, Transition
from deskwork.core.names import quote
from deskwork.core.seeds import stable_hash
from deskwork.families.policy.actions import EvolvePolicy, PolicyAction
from deskwork.families.policy.amend import Change, amend, changes
from deskwork.families.policy.briefing import describe_changes, describe_mistakes
from deskwork.families.policy.forecast import judge_forecast, read_forecast, tripped
from deskwork.families.policy.incidents import in_turn
from deskwork.families.policy.language.grammar import RuleError
from deskwork.families.policy.reasoning import (
    find_hedges,
    judge_diagnosis,
    judge_reasoning,
    wording,
)
from deskwork.families.policy.score import merit, score
from deskwork.families.policy.world import Desk, Incident, Mark, Trial

FINISHED = 0.9
FEEDBACK_INCIDENTS = 6
_CLEARLY_BETTER = 0.05


def step(desk: Desk, action: PolicyAction | Invalid) -> Transition[Desk]:
    desk = replace(desk, steps=desk.steps + 1, last_changes=())
    if isinstance(action, Invalid):
        return Transition(desk, action.reason)
    try:
        desk, lines, notes = _enact(desk, action)
    except RuleError as problem:
        lines, notes = ["Nothing changed."], [str(problem)]
        hedges = {*desk.hedges, *find_hedges([*wording(action), action.justification])}
        desk = replace(desk, diagnosis=judge_diagnosis(desk, action), hedges=tuple(sorted(hedges)))

    reached = merit(desk)
    improved = desk.steps > 1 and reached >= desk.best_merit + _CLEARLY_BETTER
    desk = replace(
        desk,
        gists=(*desk.gists, _gist(action)),
        improvements=desk.improvements + improved,
        best_merit=max(desk.best_merit, reached),
    )
    done = score(desk).total >= FINISHED
    return Transition(desk, "\n".join(lines + notes), done, error=" ".join(notes) or None)


def _enact(desk: Desk, action: PolicyAction) -> tuple[Desk, list[str], list[str]]:
    """The desk after a proposal, the report, and notes on the parts that were passed over."""
    before = desk.in_force
    trial = desk.case.run(amend(before.framework, action, desk.case.open.fields))
    claims, conditions = {}, []
    if isinstance(action, EvolvePolicy):
        claims, conditions = action.expected_outcomes, action.rollback_conditions
    forecast, unknown = read_forecast(claims, before.metrics)
    alarms, unread = tripped(conditions, before.metrics, trial.metrics)
    made = changes(before.framework, trial.framework)
    lines = describe_changes(made, trial, before)
    if cap := judge_forecast(desk, forecast, trial):
        desk = replace(desk, measured=(*desk.measured, (trial, cap)))

    if alarms:
        made = tuple(Change(change.policy_id, "rolled_back") for change in made)
        lines.append(f"Rolled back, because {quote(alarms[0])} held. The earlier rules stand.")
    else:
        desk = _adopt(desk, action, trial, cap)
        if np.array_equal(trial.flagged, before.flagged):
            lines.append("No decision changed.")
        fresh = _fresh_mistakes(desk)
        lines += describe_mistakes(desk, fresh)
        desk = replace(desk, feedback=(*desk.feedback, *fresh))
    return replace(desk, diagnosis=None, last_changes=made), lines, unknown + unread


def _adopt(desk: Desk, action: PolicyAction, trial: Trial, cap: Mark | None) -> Desk:
    outcome = desk.case.outcome(trial.framework)
    # A rewording mends nothing and predicts nothing, so the earlier marks stand.
    if outcome != desk.outcome or not np.array_equal(trial.flagged, desk.in_force.flagged):
        reasoning = judge_reasoning(desk, action, trial)
        desk = replace(desk, outcome=outcome, reasoning=reasoning, cap=cap)
    starting = {article.text for article in desk.case.start}
    texts = [article.text for article in trial.framework if article.text not in starting]
    return replace(desk, in_force=trial, hedges=find_hedges([*texts, action.justification]))


def _fresh_mistakes(desk: Desk) -> list[Incident]:
    """Misses and false alarms in turn, from the open incidents that were not yet shown."""
    case, flagged = desk.case, desk.in_force.flagged
    wrong = flagged != case.open.violation
    wrong[: case.shown] = False
    wrong[[incident.row for incident in desk.feedback]] = False
    rows = in_turn(np.flatnonzero(wrong & kind).tolist() for kind in (~flagged, flagged))
    numbered = enumerate(islice(rows, FEEDBACK_INCIDENTS), case.shown + len(desk.feedback) + 1)
    return [case.incident(row, number) for number, row in numbered]


def _gist(action: PolicyAction) -> int:
    """Case, spacing, quotes, full stops and `think` do not make a proposal new."""
    content = str(action.model_dump(exclude={"think"})).replace("\\n", " ").lower()
    return stable_hash(re.findall(r"[0-9]+(?:\.[0-9]+)?|[^\W\d_]+|[^\w\s.'\"]", content))
