"""The one loop in which a policy plays an environment, and the trajectory that it leaves."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, Final, NamedTuple, TypeVar

from deskwork.core import Episode, RawAction, StepResult
from deskwork.core.actions import as_payload
from deskwork.rollouts.conversation import Conversation, Reply
from deskwork.rollouts.environments import Env

T = TypeVar("T")

Move = Reply | RawAction
"""A model's reply, or an action in any other spelling."""


class Stop(Enum):
    """Not None, since a caller may send JSON's null as an action."""

    STOP = "stop"


STOP: Final = Stop.STOP

Policy = Callable[["Trajectory"], Awaitable[Move | Stop]]
"""Gives the next move of one episode, or `STOP` to be scored where it stands."""
StepFunction = Callable[[RawAction], Awaitable[StepResult]]


@dataclass
class Trajectory:
    """An episode as it was played. After a failed step, the last move has no result."""

    results: list[StepResult] = field(default_factory=list)
    """The reset's, and then each step's."""
    moves: list[Move] = field(default_factory=list)

    @property
    def result(self) -> StepResult:
        return self.results[-1]

    @property
    def score(self) -> float:
        """The episode's score, whatever the reward mode."""
        return self.result.observation.score

    def conversation(self, opening: Conversation | None = None) -> Conversation:
        """The episode as chat messages, with the tools and examples of `opening`."""
        chat = replace(opening or Conversation(), turns=[], replies=[])
        for number, result in enumerate(self.results):
            chat.show(result.observation.text)
            if number < len(self.moves):
                chat.hear(reply_of(self.moves[number]))
        return chat


class Played(NamedTuple):
    """What a trainer's adapter tells its `on_played` of each rollout."""

    keys: Mapping[str, Any]
    trajectory: Trajectory
    episode: Episode | None
    """None if it was played on a server."""


def action_of(move: Move) -> Any:
    """What the environment is given."""
    return move.text if isinstance(move, Reply) else move


def reply_of(move: Move) -> Reply:
    if isinstance(move, Reply):
        return move
    return Reply(move if isinstance(move, str) else json.dumps(as_payload(move)))


async def stream(
    policy: Policy, step: StepFunction, trajectory: Trajectory
) -> AsyncIterator[tuple[Any, StepResult]]:
    """Extend `trajectory`, giving each action with its result. A failure raises: it is no score."""
    while not trajectory.result.done and (move := await policy(trajectory)) is not STOP:
        trajectory.moves.append(move)
        trajectory.results.append(await step(action := action_of(move)))
        yield action, trajectory.result


async def play(policy: Policy, step: StepFunction, trajectory: Trajectory) -> Trajectory:
    """Extend `trajectory` until the episode ends or the policy stops."""
    async for _ in stream(policy, step, trajectory):
        pass
    return trajectory


async def rollout(policy: Policy, env: Env, keys: Mapping[str, Any]) -> Trajectory:
    """Reset `env` with `keys`, and play."""
    return await play(policy, env.step, Trajectory([await env.reset(**keys)]))


def play_now(policy: Policy, episode: Episode) -> Trajectory:
    """Play on from where `episode` stands, blocking. It is for policies that call no model."""

    async def step(action: RawAction) -> StepResult:
        return episode.step(action)

    return run_now(play(policy, step, Trajectory([episode.result])))


def run_now(work: Coroutine[Any, Any, T]) -> T:
    """The result of a coroutine that never waits. It needs no event loop, and works inside one."""
    try:
        work.send(None)
    except StopIteration as finished:
        result: T = finished.value
        return result
    work.close()
    raise RuntimeError("this policy waits for something, so await play() instead")
