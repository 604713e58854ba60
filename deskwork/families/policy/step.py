"""One step: amend the framework, run it, and say what happened."""

import re
from dataclasses import replace
from itertools import islice

import numpy as np

from deskwork.core import Invalid, Transition
from deskwork.core.names import quote
from deskwork.core.seeds import stable_hash
from deskwork.families.policy.actions import (
    EvolvePolicy,
    FindIncidents,
    PolicyAction,
    Proposal,
    WriteRule,
)
from deskwork.families.policy.framework.amend import Change, amend, changes
from deskwork.families.policy.framework.policies import as_text
from deskwork.families.policy.grading.forecast import judge_forecast, read_forecast, tripped
from deskwork.families.policy.grading.reasoning import (
    find_hedges,
    judge_diagnosis,
    judge_reasoning,
    wording,
)
from deskwork.families.policy.incidents.archive import SEARCHES, next_page
from deskwork.families.policy.incidents.table import in_turn
from deskwork.families.policy.language.rules import read_condition, read_rules
from deskwork.families.policy.language.tokens import RuleError
from deskwork.families.policy.score import merit, score
from deskwork.families.policy.tasks import ONE_RULE, tools_at
from deskwork.families.policy.text.briefing import (
    ask_for_a_rule,
    describe_changes,
    describe_mistakes,
    describe_search,
)
from deskwork.families.policy.world import Incident, Mark, PolicyWorld, Trial

FINISHED = 0.9
FEEDBACK_INCIDENTS = 6
LONGEST_PROPOSAL = 12_000
"""Characters of rules and rollback conditions, which cost far more to read than prose."""
_CLEARLY_BETTER = 0.05
_REFUSED = "The proposal was refused, and nothing changed."
_NO_SEARCHES = "No searches are left. Answer with write_rule."
_NOT_OFFERED = (
    'Level {level} does not take {tool}. Send one tool call as JSON: {{"tool": <name>, "args": '
    "{{<argument>: <value>}}}}. Tools: {tools}."
)


def step(world: PolicyWorld, action: PolicyAction | Invalid) -> Transition[PolicyWorld]:
    world = replace(world, steps=world.steps + 1, last_changes=())
    level = world.case.level
    if isinstance(action, Invalid):
        # Where the prompt asks for a sentence, advice on tool calls would mislead.
        is_plain = level in ONE_RULE and action.tool is None
        return Transition(world, ask_for_a_rule(level) if is_plain else action.reason)
    if action.action_type not in (tools := tools_at(level)):
        problem = _NOT_OFFERED.format(level=level, tool=action.action_type, tools=", ".join(tools))
        return Transition(world, problem, error=problem)
    if isinstance(action, WriteRule):
        return _answer(world, action)
    if isinstance(action, FindIncidents):
        return _search(world, action)
    return _propose(world, action)


def _search(world: PolicyWorld, action: FindIncidents) -> Transition[PolicyWorld]:
    if world.searches == SEARCHES:
        return Transition(world, _NO_SEARCHES, error=_NO_SEARCHES)
    case, seen, archive = world.case, world.seen_rows, world.case.open
    try:
        condition = read_condition(action.where, archive.fields)
    except RuleError as problem:
        return Transition(world, f"The search was refused.\n{problem}", error=str(problem))
    matches = condition.holds(archive)
    numbered = enumerate(next_page(matches, seen), len(seen) + 1)
    found = [case.incident(row, number) for number, row in numbered]
    report = describe_search(world, condition, matches, found)
    world = replace(world, feedback=(*world.feedback, *found), searches=world.searches + 1)
    return Transition(world, report)


def _answer(world: PolicyWorld, action: WriteRule) -> Transition[PolicyWorld]:
    case, before = world.case, world.in_force
    try:
        rules = read_rules(action.rule, case.open.fields)
    except RuleError as problem:
        return Transition(world, f"{_REFUSED}\n{problem}", error=str(problem))
    trial = case.run((replace(before.framework[0], text=action.rule, rules=rules),))
    made, outcome = changes(before.framework, trial.framework), case.outcome(trial.framework)
    world = replace(world, in_force=trial, outcome=outcome, last_changes=made, closed=True)
    report = f"Your rule was read as: {rules}\nThe true policy: {as_text(case.solution)}"
    return Transition(world, report, done=True)


def _propose(world: PolicyWorld, action: Proposal) -> Transition[PolicyWorld]:
    # Earned whether or not the rule parses, so that a refusal never pays.
    world = replace(world, diagnosis=judge_diagnosis(world, action))
    try:
        world, lines, notes = _enact(world, action)
    except RuleError as problem:
        lines, notes = [_REFUSED], [str(problem)]
        hedges = {*world.hedges, *find_hedges([*wording(action), action.justification])}
        world = replace(world, hedges=tuple(sorted(hedges)))

    reached = merit(world)
    improved = world.steps > 1 and reached >= world.best_merit + _CLEARLY_BETTER
    world = replace(
        world,
        gists=(*world.gists, _gist(action)),
        improvements=world.improvements + improved,
        best_merit=max(world.best_merit, reached),
    )
    done = score(world).total >= FINISHED
    return Transition(world, "\n".join(lines + notes), done, error=" ".join(notes) or None)


def _enact(world: PolicyWorld, action: Proposal) -> tuple[PolicyWorld, list[str], list[str]]:
    """The desk after a proposal, the report, and notes on the parts that were passed over."""
    before = world.in_force
    claims, conditions = {}, []
    if isinstance(action, EvolvePolicy):
        claims, conditions = action.expected_outcomes, action.rollback_conditions
    if (size := sum(map(len, [*wording(action), *conditions]))) > LONGEST_PROPOSAL:
        raise RuleError(f"The rules have {size:,} characters. The limit is {LONGEST_PROPOSAL:,}.")
    trial = world.case.run(amend(before.framework, action, world.case.open.fields))
    forecast, unknown = read_forecast(claims, before.metrics)
    alarms, unread = tripped(conditions, before.metrics, trial.metrics)
    made = changes(before.framework, trial.framework)
    lines = describe_changes(made, trial, before)
    if cap := judge_forecast(world, forecast, trial):
        world = replace(world, measured=(*world.measured, (trial, cap)))

    if alarms:
        made = tuple(Change(change.policy_id, "rolled_back") for change in made)
        lines.append(f"Rolled back, since {quote(alarms[0])} came true. The earlier rules stand.")
    else:
        world = _adopt(world, action, trial, cap)
        if np.array_equal(trial.flagged, before.flagged):
            lines.append("The rules flag the same incidents as before.")
        fresh = _fresh_mistakes(world)
        lines += describe_mistakes(world, fresh)
        world = replace(world, feedback=(*world.feedback, *fresh))
    return replace(world, last_changes=made), lines, unknown + unread


def _adopt(world: PolicyWorld, action: Proposal, trial: Trial, cap: Mark | None) -> PolicyWorld:
    outcome = world.case.outcome(trial.framework)
    # A rewording mends nothing and predicts nothing, so the earlier marks stand.
    if outcome != world.outcome or not np.array_equal(trial.flagged, world.in_force.flagged):
        reasoning = judge_reasoning(world, action, trial)
        world = replace(world, outcome=outcome, reasoning=reasoning, cap=cap)
    starting = {article.text for article in world.case.start}
    texts = [article.text for article in trial.framework if article.text not in starting]
    return replace(world, in_force=trial, hedges=find_hedges([*texts, action.justification]))


def _fresh_mistakes(world: PolicyWorld) -> list[Incident]:
    """Misses and false alarms in turn, from the open incidents that were not yet shown."""
    case, flagged = world.case, world.in_force.flagged
    wrong = flagged != case.open.violation
    wrong[: case.shown] = False
    wrong[[incident.row for incident in world.feedback]] = False
    rows = in_turn(np.flatnonzero(wrong & kind).tolist() for kind in (~flagged, flagged))
    numbered = enumerate(islice(rows, FEEDBACK_INCIDENTS), case.shown + len(world.feedback) + 1)
    return [case.incident(row, number) for number, row in numbered]


def _gist(action: Proposal) -> int:
    """Case, spacing, quotes, full stops and `think` do not make a proposal new."""
    content = str(action.model_dump(exclude={"think"})).replace("\\n", " ").lower()
    return stable_hash(re.findall(r"[0-9]+(?:\.[0-9]+)?|[^\W\d_]+|[^\w\s.'\"]", content))
