"""The policies: a model, a family's reference, a cheat, or a list of moves."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Protocol, runtime_checkable

from deskwork.core import Cheat, Episode, Setup
from deskwork.core.seeds import stable_hash
from deskwork.judging import start
from deskwork.rollouts.cheats import cheats_for
from deskwork.rollouts.conversation import Conversation, Message, Reply, Tool, natural_reply
from deskwork.rollouts.loop import STOP, Move, Policy, Stop, Trajectory, play_now


class Agent(Protocol):
    """Whatever answers a conversation. Many episodes may wait on it at once."""

    async def reply(self, messages: Sequence[Message]) -> str | Reply: ...


@runtime_checkable
class ToolAgent(Protocol):
    """An agent that can also be offered tools."""

    async def complete(self, messages: Sequence[Message], tools: Sequence[Tool]) -> Reply: ...


async def ask(agent: Agent, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> Reply:
    if isinstance(agent, ToolAgent):
        return await agent.complete(messages, tools)
    reply = await agent.reply(messages)
    return reply if isinstance(reply, Reply) else Reply(reply)


def model(agent: Agent, opening: Conversation | None = None) -> Policy:
    """A model, which is offered the tools and shown the examples of `opening`."""

    async def policy(trajectory: Trajectory) -> Reply:
        chat = trajectory.conversation(opening)
        return await ask(agent, chat.messages, chat.tools)

    return policy


def reference(episode: Episode, as_text: bool = False) -> Policy:
    """The family's own solution. `as_text` words each action as a model would."""

    async def policy(trajectory: Trajectory) -> Move:
        action = episode.reference_action()
        return natural_reply(episode.setup.family, action) if as_text else action

    return policy


def cheat(setup: Setup, name: str) -> Policy:
    """One of the cheats that face a family, by name."""
    return blind(cheats_for(setup.family)[name], rng_for(setup, name))


def blind(strategy: Cheat, rng: Random) -> Policy:
    """A strategy that sees the observations, and nothing of the episode behind them."""
    moves: Iterator[Move] | None = None

    async def policy(trajectory: Trajectory) -> Move | Stop:
        nonlocal moves
        if moves is None:
            moves = iter(strategy(lambda: trajectory.result.observation, rng))
        move = next(moves, None)
        return STOP if move is None else move

    return policy


def scripted(moves: Iterable[Move], then: Policy | None = None) -> Policy:
    """These moves, and after them those of another policy."""
    rest = iter(moves)

    async def policy(trajectory: Trajectory) -> Move | Stop:
        for move in rest:
            return move
        return await then(trajectory) if then else STOP

    return policy


def rng_for(setup: Setup, purpose: str) -> Random:
    """A stream of its own, which tells a policy nothing about the world's."""
    return Random(stable_hash(purpose, setup.task.label, setup.seed))


def play_reference(setup: Setup, as_text: bool = False) -> Trajectory:
    episode = start(setup)
    return play_now(reference(episode, as_text), episode)


def play_cheat(setup: Setup, name: str) -> Trajectory:
    return play_now(cheat(setup, name), start(setup))


def play_moves(setup: Setup, moves: Iterable[Move]) -> Trajectory:
    return play_now(scripted(moves), start(setup))
