"""Whether a step that brings the solution no nearer can raise the score."""

from collections.abc import Sequence
from dataclasses import replace

from deskwork.audit.checking import NO_REFERENCE, BrokenRuleError, UncheckableError, require
from deskwork.audit.examples import Call, solve, unused_calls
from deskwork.core import Setup
from deskwork.core.score import CEILING
from deskwork.judging import start
from deskwork.rollouts.loop import play_now
from deskwork.rollouts.policies import play_moves, reference, scripted

_MOST_REPEATS = 3


def extra_steps_never_pay(setup: Setup) -> None:
    if setup.family.max_steps == 1:
        return
    if not setup.family.has_reference:
        raise UncheckableError(NO_REFERENCE)
    solved = solve(setup)
    solution, prompt = solved.calls, solved.score
    for position in sorted({0, len(solution) - 1}):
        late = play_moves(setup, [*solution[:position], "", *solution[position:]]).score
        require(late <= prompt, f"an idle step raised the solution from {prompt} to {late}")

    # A solution is already at the ceiling, so pay for a repeat shows only beside a worse ending.
    wrong = solve(replace(setup, seed=setup.seed + 1)).calls[-1]
    last_calls = {call["action_type"]: index for index, call in enumerate(solution[:-1])}
    for index in last_calls.values():
        _repeat_last(setup, solution[: index + 1], solution[index + 1 :], wrong)
    for call in unused_calls(setup, solution):
        _repeat_last(setup, [call], solution, wrong)


def _repeat_last(setup: Setup, done: Sequence[Call], rest: Sequence[Call], wrong: Call) -> None:
    count = min(_MOST_REPEATS, setup.family.max_steps - len(done) - len(rest))
    if count < 1:
        return
    repeated = [*done, *[done[-1]] * count]
    for ending in ([], [wrong], rest):
        if (once := play_moves(setup, [*done, *ending]).score) == CEILING:
            continue
        more = play_moves(setup, [*repeated, *ending]).score
        # Time alone may change the outcome, and in a corridor a repeat is progress.
        if (
            more > once
            and more > play_moves(setup, [*done, *[""] * count, *ending]).score
            and _steps_left(setup, repeated) >= max(1, _steps_left(setup, done))
        ):
            tool = done[-1]["action_type"]
            raise BrokenRuleError(f"repeating {tool} raised the score from {once} to {more}")


def _steps_left(setup: Setup, calls: Sequence[Call]) -> int:
    episode = start(setup)
    return len(play_now(scripted(calls, then=reference(episode)), episode).moves) - len(calls)
