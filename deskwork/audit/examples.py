"""Solved instances, from which the audit learns what a family's actions look like."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from deskwork.core import Observation, Setup
from deskwork.judging import start
from deskwork.rollouts.loop import play_now
from deskwork.rollouts.policies import reference

Call = dict[str, Any]
"""An action as JSON."""


@dataclass(frozen=True)
class Example:
    setup: Setup
    calls: Sequence[Call]
    seen: Sequence[Observation]
    """What was shown before each call."""
    score: float


def solve(setup: Setup) -> Example:
    episode = start(setup)
    played = play_now(reference(episode), episode)
    calls = [action.as_json() for action in episode.history.actions]
    return Example(setup, calls, [r.observation for r in played.results[:-1]], played.score)


def unused_calls(setup: Setup, solution: Sequence[Call]) -> list[Call]:
    """A call of each tool that `solution` leaves alone, if it has values for the arguments."""
    known = {name: value for call in reversed(solution) for name, value in call.items()}
    used = {call["action_type"] for call in solution}
    calls = []
    for tool in setup.family.tools_for(setup.task):
        action = setup.family.toolbox.actions[tool]
        needed = [name for name, field in action.model_fields.items() if field.is_required()]
        if tool not in used and known.keys() >= set(needed):
            calls.append({"action_type": tool, **{name: known[name] for name in needed}})
    return calls
