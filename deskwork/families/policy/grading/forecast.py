"""A proposal's claims about the metrics: its forecast, and when to roll it back."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from deskwork.core.names import find_name, quote, unknown_name
from deskwork.families.policy.incidents.metrics import Metrics
from deskwork.families.policy.incidents.table import Field, Incidents
from deskwork.families.policy.language.rules import NO_RULE, read_rules
from deskwork.families.policy.language.tokens import RuleError
from deskwork.families.policy.world import Mark, PolicyWorld, Trial

LOWEST_CAP = 0.5
_LEEWAY = 0.05
_LEEWAY_SHARE = 0.3
_WORST_MISS = 0.15
_LARGE_MOVE = 0.1
_SAME_DECISIONS = 0.99
_TRIED = "You already tried much the same rules, with a missing or wrong expected_outcomes."
_MOVES = re.compile(
    r"\b(?:(drop|fall|decrease|decline)|rise|increase|grow)s?\b(?! (?:below|under|above|beyond))"
    r"(?:(?: by)?(?: (more than|over|at least))? (?=[0-9.]))?",
    re.I,
)


def read_forecast(
    claims: Mapping[str, float], metrics: Metrics
) -> tuple[dict[str, float], list[str]]:
    """The claims under the metrics' own names, and a note on each that names no metric."""
    forecast, notes = {}, []
    for name, change in claims.items():
        if metric := find_name(name, metrics):
            forecast[metric] = change
        else:
            notes.append(f"expected_outcomes: {unknown_name('metric', name, metrics)}")
    if notes and not forecast:
        # Going ahead would earn a cap that no later step could lift.
        raise RuleError(notes[0])
    return forecast, notes


def judge_forecast(world: PolicyWorld, forecast: Mapping[str, float], trial: Trial) -> Mark | None:
    """The cap that a forecast earns, or None for a realistic one."""
    moved = {name: value - world.in_force.metrics[name] for name, value in trial.metrics.items()}
    caps = [_cap_for(name, claim, moved[name]) for name, claim in forecast.items()]
    if world.case.difficulty == "hard" and not _is_telling(forecast, moved):
        lack = "misses every large change" if forecast else "is missing"
        caps.append(Mark(LOWEST_CAP, f"expected_outcomes {lack}."))
    # Otherwise one could try a change, read its metrics, and "predict" them.
    caps += [
        Mark(cap.value, _TRIED)
        for earlier, cap in world.measured
        if np.mean(earlier.flagged == trial.flagged) >= _SAME_DECISIONS
    ]
    return min(filter(None, caps), key=lambda cap: cap.value, default=None)


def tripped(
    conditions: Iterable[str], before: Metrics, after: Metrics
) -> tuple[list[str], list[str]]:
    """The rollback conditions that hold, and a note on each that does not parse."""
    values = dict(after) | {
        f"{name}_change": round(after[name] - before[name], 3) for name in after
    }
    fields = tuple(Field(name, "number") for name in values)
    readings = Incidents.of(fields, [list(values.values())], [False])
    found, notes = [], []
    for text in conditions:
        try:
            rules = read_rules(_MOVES.sub(_as_change, text), fields)
        except RuleError as error:
            cause = 'Write one like "precision < 0.8".' if str(error) == NO_RULE else error
            notes.append(f"The rollback condition {quote(text)} is not in force. {cause}")
            continue
        if rules.condition.holds(readings)[0]:
            found.append(text)
    return found, notes


def _as_change(move: re.Match[str]) -> str:
    """Turns "recall drops by more than 5%" into "recall change < -5%"."""
    sign = ("<" if move[1] else ">") + ("=" if (move[2] or "").lower() == "at least" else "")
    if not move[0].endswith(" "):
        return f"change {sign} 0"
    return f"change {sign} {'-' if move[1] else ''}"


def _cap_for(name: str, claim: float, measured: float) -> Mark | None:
    miss = round(abs(claim - measured) - _LEEWAY - _LEEWAY_SHARE * abs(measured), 6)
    if miss <= 0:
        return None
    cap = 1 - (1 - LOWEST_CAP) * min(1, miss / _WORST_MISS)
    return Mark(cap, f"You predicted {claim:+.2f} for {name}, and it moved by {measured:+.2f}.")


def _is_telling(forecast: Mapping[str, float], moved: Metrics) -> bool:
    """A safe claim about a metric that hardly moves is no forecast of a large change."""
    largest = max(map(abs, moved.values()))
    return any(
        largest < _LARGE_MOVE or (claim * moved[name] > 0 and abs(moved[name]) >= largest / 4)
        for name, claim in forecast.items()
    )
