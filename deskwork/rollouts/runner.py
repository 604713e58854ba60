"""The loop between an agent and an environment, wherever each of them runs."""

from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any, Protocol

from deskwork.core import Episode, RawAction, StepResult
from deskwork.core.errors import OutOfOrderError
from deskwork.launcher import make
from deskwork.rollouts.agent import Message

SYSTEM_PROMPT = (
    "You are doing a desk job. The first message gives the task and your tools. "
    "Answer each message with exactly one action, in the form that the task asks for."
)


class Agent(Protocol):
    async def reply(self, messages: Sequence[Message]) -> str: ...


class Env(Protocol):
    async def reset(self, task_id: int | str | None = None, **keys: Any) -> StepResult: ...

    async def step(self, action: RawAction) -> StepResult: ...

    async def close(self) -> None: ...


class LocalEnv:
    """Episodes in this process, behind the client's interface."""

    def __init__(self) -> None:
        self._episode: Episode | None = None

    async def reset(self, task_id: int | str | None = None, **keys: Any) -> StepResult:
        self._episode = make(0 if task_id is None else task_id, **keys)
        return self._episode.result

    async def step(self, action: RawAction) -> StepResult:
        if self._episode is None:
            raise OutOfOrderError("There is no episode yet. Reset first.")
        return self._episode.step(action)

    async def close(self) -> None:
        self._episode = None


async def rollout(
    env: Env, agent: Agent, keys: Mapping[str, Any]
) -> AsyncIterator[tuple[str, StepResult]]:
    """Play one episode, giving each reply with its result. A failure raises; it never scores."""
    result = await env.reset(**keys)
    messages = [{"role": "system", "content": SYSTEM_PROMPT}]
    while not result.done:
        messages.append({"role": "user", "content": result.observation.text})
        reply = await agent.reply(messages)
        # Several endpoints refuse a conversation that holds an empty message.
        messages.append({"role": "assistant", "content": reply or "(no reply)"})
        result = await env.step(reply)
        yield reply, result
