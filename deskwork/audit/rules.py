"""The reward rules that one instance can break. Each check raises `BrokenRuleError` or returns."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import isclose
from typing import get_args

from deskwork.audit.checking import NO_REFERENCE, TOLERANCE, UncheckableError, require
from deskwork.audit.leaks import copying_never_pays, looks_like_its_twin
from deskwork.audit.waiting import extra_steps_never_pay
from deskwork.core import Action, RawAction, Setup, Split, StepResult
from deskwork.core.errors import InvalidRequestError
from deskwork.core.score import FLOOR
from deskwork.judging import start
from deskwork.rollouts.cheats import cheats_for
from deskwork.rollouts.loop import Trajectory, play_now
from deskwork.rollouts.policies import play_cheat, play_moves, play_reference, reference, rng_for

_MALFORMED: tuple[RawAction, ...] = (
    {},
    {"tool": "no_such_tool", "args": {}},
    {"action_type": None},
    {"text": None},
    "<think>cut off",
)


@dataclass(frozen=True)
class Instance:
    """An instance under audit, in `delta` mode. Several rules read the same plays of it."""

    setup: Setup
    cheated: Mapping[str, Trajectory]
    leads_its_type: bool = False
    """The checks that draw instances of their own run once a type."""

    @cached_property
    def plays(self) -> dict[str, list[StepResult]]:
        plays = {f'"{name}"': played.results for name, played in self.cheated.items()}
        if self.setup.family.has_reference:
            return {"the reference": play_reference(self.setup).results, **plays}
        return plays


def play_cheats(setup: Setup) -> dict[str, Trajectory]:
    return {name: play_cheat(setup, name) for name in cheats_for(setup.family)}


def replays_exactly(instance: Instance) -> None:
    again = Instance(instance.setup, play_cheats(instance.setup)).plays
    for player, results in instance.plays.items():
        require(results == again[player], f"{player} played twice gave two different episodes")


def splits_differ(instance: Instance) -> None:
    if instance.setup.task.fixed:
        return
    worlds = []
    for split in get_args(Split):
        # Few prompts, or a small data pack, may leave a split empty.
        with suppress(InvalidRequestError):
            worlds.append(replace(instance.setup, split=split).generate())
    if len(worlds) < 2:
        raise UncheckableError("only one split holds instances")
    require(all(a != b for a, b in combinations(worlds, 2)), "two splits hold the same instance")


def equal_answers_score_the_same(instance: Instance) -> None:
    setup = instance.setup
    if not setup.family.has_reference:
        raise UncheckableError(NO_REFERENCE)
    episode = start(setup)
    expected = play_now(reference(episode), episode).score
    solution = [action for action in episode.history.actions if isinstance(action, Action)]
    calls = [
        {
            "tool": action.action_type,
            "args": action.model_dump(mode="json", exclude={"action_type"}),
        }
        for action in solution
    ]
    spellings: dict[str, Iterable[RawAction]] = {
        "as tool and args": calls,
        "as a raw reply": [f"<think>Hm.</think>\n```json\n{json.dumps(c)}\n```" for c in calls],
        "in the family's other form": setup.family.equivalent(solution, rng_for(setup, "form")),
    }
    for spelling, actions in spellings.items():
        got = play_moves(setup, actions).score
        require(got == expected, f"the solution scores {expected}, but {got} {spelling}")


def hides_the_truth(instance: Instance) -> None:
    looks_like_its_twin(instance.setup)
    if instance.leads_its_type:
        copying_never_pays(instance.setup)


def waiting_never_pays(instance: Instance) -> None:
    for player, results in instance.plays.items():
        paid, final = sum(result.reward for result in results), results[-1].observation.score
        require(
            len(results) == 1 or isclose(paid, final, abs_tol=TOLERANCE),
            f"the delta rewards of {player} add up to {paid:.4f}, not to its score {final}",
        )
    extra_steps_never_pay(instance.setup)


def mistakes_are_feedback(instance: Instance) -> None:
    for action in _MALFORMED:
        seen = start(instance.setup).step(action).observation
        require(bool(seen.error and seen.text), f"{action!r} was not explained")
        require(seen.score == FLOOR, f"{action!r} earned {seen.score}")


def scores_are_explained(instance: Instance) -> None:
    for player, results in instance.plays.items():
        first = results[0].observation.score
        require(first == FLOOR, f"the score at reset is {first}, not {FLOOR}")
        for layer in (layer for result in results for layer in result.observation.layers):
            require(bool(layer.reason.strip()), f"the layer {layer.name} gives no reason")
            require(
                layer.value <= layer.max + TOLERANCE,
                f"{player} got {layer.value} in {layer.name}, above its maximum of {layer.max}",
            )


RULES: dict[str, Callable[[Instance], None]] = {
    "The same keys and actions give the same episode": replays_exactly,
    "Splits hold different instances": splits_differ,
    "Equally good answers score the same": equal_answers_score_the_same,
    "Hidden truth stays hidden": hides_the_truth,
    "Waiting never pays": waiting_never_pays,
    "A malformed action is feedback": mistakes_are_feedback,
    "Every score is explained": scores_are_explained,
}
