"""Whether hidden truth is shown: by copying from every step, and by a family's `twin`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from deskwork.audit.checking import CHEAT_LIMIT, BrokenRuleError, UncheckableError, require
from deskwork.audit.copier import RESET, Copier, fit_copier
from deskwork.audit.examples import Call, Example, solve, unused_calls
from deskwork.audit.report import Estimate
from deskwork.core import History, Invalid, Setup
from deskwork.core.score import FLOOR, SUCCESS
from deskwork.judging import start
from deskwork.rollouts.loop import play_now
from deskwork.rollouts.policies import blind, play_moves, rng_for

_FITTED_ON = 8
_SCREENED_ON = 4
_CONFIRMED_ON = 16
_LEAST_GAIN = 0.1
_MOST_IDLE_STEPS = 10

Detour = Callable[[Example], Sequence[Call]]
"""Calls to make before a solution's last, for the sake of their replies."""


def looks_like_its_twin(setup: Setup) -> None:
    """Two worlds that differ only in hidden truth must look the same to an idle agent."""
    family, world = setup.family, setup.generate()
    twin = family.twin(world, rng_for(setup, "twin"))
    if twin is None:
        if not family.has_reference:
            raise UncheckableError("the family has neither a reference nor a twin()")
        if all(task.fixed for task in family.tasks):
            raise UncheckableError("the family has neither generated tasks nor a twin()")
        return
    require(twin != world, "twin() gave the same world, which proves nothing")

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
        require(ours == theirs, f"the {what} depends on hidden truth")


def copying_never_pays(setup: Setup) -> None:
    """Learn where the reference's arguments are shown, and copy them on other instances."""
    family = setup.family
    if setup.task.fixed or not family.has_reference:
        return
    # Copying from the task may be the job. A twin settles that, by saying what is hidden.
    opening_is_cleared = family.twin(setup.generate(), rng_for(setup, "twin")) is not None
    if opening_is_cleared and family.max_steps == 1:
        return
    others = [replace(setup, seed=setup.seed + n) for n in range(_FITTED_ON + _CONFIRMED_ON)]
    examples, unseen = list(map(solve, others[:_FITTED_ON])), others[_FITTED_ON:]

    def scores(copier: Copier, on: Sequence[Setup] = unseen) -> list[float]:
        return [play_now(blind(copier, rng_for(s, "copy")), start(s)).score for s in on]

    if not opening_is_cleared and (copier := fit_copier(examples, replies=False)).copies:
        mean = fmean(scores(copier))
        advice = "if that is the job, say what is hidden with twin()"
        require(mean < SUCCESS, f"copying {_listed(copier.copies)} averages {mean:.2f} ({advice})")

    for toured in _tours(examples):
        copier = fit_copier(toured, replies=True)
        late = [copy for copy in copier.copies if copy.source.turn != RESET]
        if not late or fmean(scores(copier, others[:_SCREENED_ON])) <= CHEAT_LIMIT:
            continue
        if (paid := Estimate.of(copied := scores(copier))).low <= CHEAT_LIMIT:
            continue
        control = scores(replace(copier, copies=[c for c in copier.copies if c not in late]))
        if Estimate.of([a - b for a, b in zip(copied, control, strict=True)]).low > _LEAST_GAIN:
            raise BrokenRuleError(
                f"copying {_listed(late)} averages {paid.mean:.2f}, "
                f"against {fmean(control):.2f} without"
            )


def _tours(examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
    """The examples as they are, and then with each detour that leaves the episode open."""
    yield examples
    family, first = examples[0].setup.family, examples[0]

    def wrong_attempt(example: Example) -> Sequence[Call]:
        return [e.calls[-1] for e in examples if e.calls[-1] != example.calls[-1]][:1]

    def waiting(example: Example) -> Sequence[Call]:
        return [{}] * min(_MOST_IDLE_STEPS, family.max_steps - len(example.calls))

    def calling(tool: str) -> Detour:
        return lambda e: [c for c in unused_calls(e.setup, e.calls) if c["action_type"] == tool]

    tools = [call["action_type"] for call in unused_calls(first.setup, first.calls)]
    for detour in (wrong_attempt, waiting, *map(calling, tools)):
        toured = [tour for example in examples if (tour := _with_detour(example, detour))]
        if len(toured) > len(examples) / 2:
            yield toured


def _with_detour(example: Example, detour: Detour) -> Example | None:
    if not (extra := detour(example)):
        return None
    *before, last = example.calls
    played = play_moves(example.setup, [*before, *extra])
    seen = [result.observation for result in played.results]
    return (
        None if played.result.done else replace(example, calls=[*before, *extra, last], seen=seen)
    )


def _listed(copies: Sequence[object]) -> str:
    return " and ".join(map(str, copies))
