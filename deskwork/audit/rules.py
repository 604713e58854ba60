"""The reward rules that one instance can break. Each check raises `BrokenRuleError` or returns."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from math import isclose
from typing import Any, get_args

from deskwork.core import History, Invalid, RawAction, Setup, Split, StepResult
from deskwork.core.errors import InvalidRequestError
from deskwork.core.score import FLOOR
from deskwork.judging import start
from deskwork.rollouts.cheats import cheats_for
from deskwork.rollouts.loop import play_now
from deskwork.rollouts.policies import play_cheat, play_moves, play_reference, reference, rng_for

NO_REFERENCE = "no reference answers were given"

_TOLERANCE = 1e-5
_MALFORMED: tuple[RawAction, ...] = (
    {},
    {"tool": "no_such_tool", "args": {}},
    {"action_type": None},
    {"text": None},
    "<think>cut off",
)


class BrokenRuleError(Exception):
    """An instance breaks the rule."""


class UncheckableError(Exception):
    """The family gives the audit nothing to check this rule with."""


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise BrokenRuleError(otherwise)


def _solution(setup: Setup) -> tuple[list[Any], float]:
    if not setup.family.has_reference:
        raise UncheckableError(NO_REFERENCE)
    episode = start(setup)
    score = play_now(reference(episode), episode).score
    return list(episode.history.actions), score


def _all_plays(setup: Setup) -> Iterator[tuple[str, list[StepResult]]]:
    if setup.family.has_reference:
        yield "the reference", play_reference(setup).results
    for name in cheats_for(setup.family):
        yield f'"{name}"', play_cheat(setup, name).results


def replays_exactly(setup: Setup) -> None:
    for (player, first), (_, second) in zip(_all_plays(setup), _all_plays(setup), strict=True):
        _require(first == second, f"{player} played twice gave two different episodes")


def splits_differ(setup: Setup) -> None:
    if setup.task.fixed:
        return
    worlds = []
    for split in get_args(Split):
        # Few prompts, or a small data pack, may leave a split empty.
        with suppress(InvalidRequestError):
            worlds.append(replace(setup, split=split).generate())
    if len(worlds) < 2:
        raise UncheckableError("only one split holds instances")
    _require(all(a != b for a, b in combinations(worlds, 2)), "two splits hold the same instance")


def equal_answers_score_the_same(setup: Setup) -> None:
    solution, expected = _solution(setup)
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
        _require(got == expected, f"the solution scores {expected}, but {got} {spelling}")


def hides_the_truth(setup: Setup) -> None:
    """Two worlds that differ only in hidden truth must look the same to an idle agent."""
    family, world = setup.family, setup.generate()
    twin = family.twin(world, rng_for(setup, "twin"))
    if twin is None:
        raise UncheckableError("the family defines no twin()")
    _require(twin != world, "twin() gave the same world, which proves nothing")

    def shown(world: Any) -> Iterator[tuple[str, object]]:
        idle = Invalid("Nothing was sent.")
        yield "first observation", family.observe(world, History())
        yield "first score", family.score(world, History())
        moved = family.step(world, idle, History())
        if not moved.done and family.max_steps > 1:
            yield "reply to a malformed action", (moved.message, moved.error)
            history = History((idle,), (FLOOR,), (FLOOR,))
            yield "second observation", family.observe(moved.world, history)
            yield "second score", family.score(moved.world, History((idle,)))

    for (what, ours), (_, theirs) in zip(shown(world), shown(twin), strict=False):
        _require(ours == theirs, f"the {what} depends on hidden truth")


def waiting_never_pays(setup: Setup) -> None:
    for player, results in _all_plays(replace(setup, reward_mode="delta")):
        paid, final = sum(result.reward for result in results), results[-1].observation.score
        _require(
            len(results) == 1 or isclose(paid, final, abs_tol=_TOLERANCE),
            f"the delta rewards of {player} add up to {paid:.4f}, not to its score {final}",
        )
    if setup.family.max_steps == 1:
        return
    solution, prompt = _solution(setup)
    for position in {0, len(solution) - 1}:
        late = play_moves(setup, [*solution[:position], "", *solution[position:]]).score
        _require(late <= prompt, f"an idle step raised the solution from {prompt} to {late}")


def mistakes_are_feedback(setup: Setup) -> None:
    for action in _MALFORMED:
        seen = start(setup).step(action).observation
        _require(bool(seen.error and seen.text), f"{action!r} was not explained")
        _require(seen.score == FLOOR, f"{action!r} earned {seen.score}")


def scores_are_explained(setup: Setup) -> None:
    first = start(setup).observation.score
    _require(first == FLOOR, f"the score at reset is {first}, not {FLOOR}")
    for player, results in _all_plays(setup):
        for layer in (layer for result in results for layer in result.observation.layers):
            _require(bool(layer.reason.strip()), f"the layer {layer.name} gives no reason")
            _require(
                layer.value <= layer.max + _TOLERANCE,
                f"{player} got {layer.value} in {layer.name}, above its maximum of {layer.max}",
            )


RULES: dict[str, Callable[[Setup], None]] = {
    "The same keys and actions give the same episode": replays_exactly,
    "Splits hold different instances": splits_differ,
    "Equally good answers score the same": equal_answers_score_the_same,
    "Hidden truth stays hidden": hides_the_truth,
    "Waiting never pays": waiting_never_pays,
    "A malformed action is feedback": mistakes_are_feedback,
    "Every score is explained": scores_are_explained,
}
