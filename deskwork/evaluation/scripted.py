"""The policies that need no model: the reference, as a model would word it, and the cheats."""

import json
from collections.abc import Iterator
from typing import Any

from deskwork.audit.cheats import cheats_for
from deskwork.audit.play import play_cheat, play_reference, rng_for
from deskwork.core import Action, Episode, Family, Invalid, RawAction, Setup
from deskwork.core.actions import as_payload
from deskwork.core.errors import FamilyError
from deskwork.evaluation.results import Scale


def natural_reply(family: Family[Any, Any], action: Action) -> str:
    """The shortest wording that is read back as exactly `action`, and so scores as it does."""
    for reply in _wordings(action):
        if family.toolbox.read(reply).as_json() == action.as_json():
            return reply
    raise FamilyError(f"No reply is read back as this {action.action_type} of {family.name}.")


def as_reply(family: Family[Any, Any], given: RawAction) -> str:
    """An action in any spelling, as the text that a model would have sent."""
    payload = as_payload(given)
    if isinstance(payload, dict) and payload.keys() == {"text"}:
        return str(payload["text"])
    action = family.toolbox.read(given)
    return json.dumps(payload) if isinstance(action, Invalid) else natural_reply(family, action)


def reference_replies(episode: Episode) -> Iterator[str]:
    while True:
        yield natural_reply(episode.setup.family, episode.reference_action())


def cheat_moves(episode: Episode, name: str) -> Iterator[Any]:
    """A cheat's actions as it spells them: text, or JSON."""
    setup = episode.setup
    moves = cheats_for(setup.family)[name](lambda: episode.observation, rng_for(setup, name))
    return (move if isinstance(move, str) else as_payload(move) for move in moves)


def measure_scale(setup: Setup) -> Scale:
    cheats = {
        name: play_cheat(setup, name, cheat)[-1].observation.score
        for name, cheat in cheats_for(setup.family).items()
    }
    solved = play_reference(setup).observation.score if setup.family.has_reference else None
    return Scale(reference=solved, cheats=cheats)


def _wordings(action: Action) -> Iterator[str]:
    for keep_defaults in (False, True):
        arguments = action.model_dump(
            mode="json", exclude={"action_type"}, exclude_defaults=not keep_defaults
        )
        if len(arguments) == 1:
            yield from (value for value in arguments.values() if isinstance(value, str))
        yield json.dumps(arguments, ensure_ascii=False)
        yield json.dumps({"tool": action.action_type, "args": arguments}, ensure_ascii=False)
