"""The loop between an agent and an environment, wherever each of them runs."""

from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from deskwork.core import SYSTEM_PROMPT, Episode, RawAction, StepResult
from deskwork.core.errors import OutOfOrderError
from deskwork.judging import attempt, start
from deskwork.launcher import Launcher, make
from deskwork.rollouts.conversation import Conversation, Message, Reply, Tool

__all__ = ["SYSTEM_PROMPT", "Agent", "Env", "LocalEnv", "ToolAgent", "ask", "rollout"]


class Agent(Protocol):
    """Whatever answers a conversation. Many episodes may wait on it at once."""

    async def reply(self, messages: Sequence[Message]) -> str | Reply: ...


@runtime_checkable
class ToolAgent(Protocol):
    """An agent that can also be offered tools."""

    async def complete(self, messages: Sequence[Message], tools: Sequence[Tool]) -> Reply: ...


class Env(Protocol):
    async def reset(self, task_id: int | str | None = None, **keys: Any) -> StepResult: ...

    async def step(self, action: RawAction) -> StepResult: ...

    async def close(self) -> None: ...


class LocalEnv:
    """Episodes in this process, behind the client's interface."""

    def __init__(self, launcher: Launcher | None = None) -> None:
        self._launcher = launcher
        self.episode: Episode | None = None

    async def reset(self, task_id: int | str | None = None, **keys: Any) -> StepResult:
        keys["task_id"] = 0 if task_id is None else task_id
        self.episode = start(self._launcher.setup(keys)) if self._launcher else make(**keys)
        return self.episode.result

    async def step(self, action: RawAction) -> StepResult:
        if self.episode is None:
            raise OutOfOrderError("There is no episode yet. Reset first.")
        return self.episode.commit(await attempt(self.episode, action))

    async def close(self) -> None:
        self.episode = None


async def ask(agent: Agent, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> Reply:
    if isinstance(agent, ToolAgent):
        return await agent.complete(messages, tools)
    reply = await agent.reply(messages)
    return reply if isinstance(reply, Reply) else Reply(reply)


async def rollout(
    env: Env, agent: Agent, keys: Mapping[str, Any], conversation: Conversation | None = None
) -> AsyncIterator[tuple[str, StepResult]]:
    """Play one episode, giving each reply with its result. A failure raises; it never scores.

    Pass a `conversation` to offer tools or examples, and to read the transcript afterwards.
    """
    conversation = conversation or Conversation()
    result = await env.reset(**keys)
    conversation.show(result.observation.text)
    while not result.done:
        reply = await ask(agent, conversation.messages, conversation.tools)
        conversation.hear(reply)
        result = await env.step(reply.text)
        conversation.show(result.observation.text)
        yield reply.text, result
