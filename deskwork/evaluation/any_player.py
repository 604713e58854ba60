"""A model playing one episode on a server that is not Deskwork."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from deskwork.core import RawAction, StepResult
from deskwork.core.score import SUCCESS
from deskwork.evaluation.results import EpisodeResult, Failure
from deskwork.rollouts.agent import ChatAgent
from deskwork.rollouts.any_server import AnyServer, Counting, ServerError
from deskwork.rollouts.any_server.openapi import alternatives, as_dict
from deskwork.rollouts.conversation import Conversation, Reply, Tool
from deskwork.rollouts.loop import Trajectory, play
from deskwork.rollouts.policies import Agent, ask

_ONLY_TOOL = "act"


class SchemaTools:
    """An action schema as tools: one for each member of a tagged union, or else one in all."""

    def __init__(self, schema: Mapping[str, Any]) -> None:
        members = alternatives(schema)
        tags = [_tag_of(member) for member in members]
        if len(members) == 1 or not all(tags):
            members, tags = members if len(members) == 1 else [], [{}]
        self._tags = {next(iter(tag.values()), _ONLY_TOOL): tag for tag in tags}
        self.tools: list[Tool] = []
        for member, (name, tag) in zip(members, self._tags.items(), strict=False):
            # OpenEnv gives every action a `metadata`, which is not the model's to fill.
            fields = as_dict(member.get("properties"))
            own = {key: field for key, field in fields.items() if key not in (*tag, "metadata")}
            needed = [key for key in member.get("required", ()) if key in own]
            parameters = {"type": "object", "properties": own, "required": needed}
            about = member.get("description", "Take an action.")
            function = {"name": name, "description": about, "parameters": parameters}
            self.tools += [{"type": "function", "function": function}] if own or tag else []

    def as_action(self, reply: Reply) -> Reply:
        """A native call, with the action that it stands for as its text."""
        if reply.tool_message is None:
            return reply
        function = reply.tool_message["tool_calls"][0]["function"]
        action = {**self._tags.get(function["name"], {}), **json.loads(function["arguments"])}
        return replace(reply, text=json.dumps(action))


def _tag_of(member: Mapping[str, Any]) -> dict[str, str]:
    fields = as_dict(member.get("properties")).items()
    constants = ((key, as_dict(field).get("const")) for key, field in fields)
    return next(({key: name} for key, name in constants if str(name).isidentifier() and name), {})


@dataclass
class AnyPlayer:
    agent: Agent
    server: AnyServer
    resets: Mapping[tuple[str, int], Mapping[str, Any]]
    """The keys of each task and seed."""
    counting: Counting
    max_steps: int

    async def play(self, planned: EpisodeResult) -> EpisodeResult:
        env, trajectory = self.server.env(self.counting, self.max_steps), Trajectory()
        opening = Conversation(self._tools.tools)

        async def policy(trajectory: Trajectory) -> Reply:
            chat = trajectory.conversation(opening)
            return self._tools.as_action(await ask(self.agent, chat.messages, chat.tools))

        async def step(action: RawAction) -> StepResult:
            return self._completed(await env.step(action))

        try:
            first = await env.reset(**self.resets[planned.task_id, planned.seed])
            trajectory.results.append(self._completed(first))
            await play(policy, step, trajectory)
        except Exception as error:
            return planned.after(trajectory, opening, None).failed(Failure.of(error))
        finally:
            await env.close()
        played = planned.after(trajectory, opening, None)
        return played.ended(trajectory.result, verdicts_kept=False)

    async def close(self) -> None:
        if isinstance(self.agent, ChatAgent):
            await self.agent.close()

    @cached_property
    def _tools(self) -> SchemaTools:
        return SchemaTools(self.server.action_schema)

    def _completed(self, result: StepResult) -> StepResult:
        """With the fields that a run records, and that only Deskwork's own observations have."""
        seen, (low, high) = result.observation, self.server.reward_range or (0, 1)
        if not math.isfinite(seen.score):
            raise ServerError(f"The server paid {seen.score}, which is no score.")
        seen.success = seen.score >= low + SUCCESS * (high - low)
        seen.layers, seen.last_action = [], None if seen.error else {}
        return result
