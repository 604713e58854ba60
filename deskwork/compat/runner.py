"""`deskwork.rollouts.runner`. New code imports from `deskwork.rollouts`."""

from collections.abc import AsyncIterator, Mapping
from typing import Any

from deskwork.core import SYSTEM_PROMPT, StepResult
from deskwork.rollouts.conversation import Conversation, Reply
from deskwork.rollouts.environments import Env, LocalEnv
from deskwork.rollouts.loop import Trajectory, stream
from deskwork.rollouts.policies import Agent, ToolAgent, ask

__all__ = ["SYSTEM_PROMPT", "Agent", "Env", "LocalEnv", "ToolAgent", "ask", "rollout"]


async def rollout(
    env: Env, agent: Agent, keys: Mapping[str, Any], conversation: Conversation | None = None
) -> AsyncIterator[tuple[str, StepResult]]:
    """Play one episode, giving each reply with its result, and keeping `conversation` current."""
    chat = conversation or Conversation()

    async def policy(trajectory: Trajectory) -> Reply:
        chat.hear(reply := await ask(agent, chat.messages, chat.tools))
        return reply

    first = await env.reset(**keys)
    chat.show(first.observation.text)
    async for reply, result in stream(policy, env.step, Trajectory([first])):
        chat.show(result.observation.text)
        yield reply, result
