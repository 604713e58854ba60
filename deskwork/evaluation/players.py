"""Who plays a planned episode: a model, the reference or a cheat. Each can be pickled."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from deskwork.client import DeskworkEnv
from deskwork.core import Setup
from deskwork.core.errors import DeskworkError
from deskwork.evaluation.results import EpisodeResult, Failure, Scale, Step, Tokens
from deskwork.evaluation.scripted import cheat_moves, measure_scale, reference_replies
from deskwork.judging import attempt, start
from deskwork.launcher import Launcher
from deskwork.rollouts.agent import ChatAgent
from deskwork.rollouts.conversation import Conversation, Message, Reply, tools_of
from deskwork.rollouts.runner import Agent, LocalEnv, rollout


class Player(Protocol):
    async def play(self, planned: EpisodeResult) -> EpisodeResult:
        """The episode, played. A failure comes back as a failed episode."""

    async def close(self) -> None: ...


@dataclass
class Scales:
    """Measures the reference and the cheats once for each instance."""

    launcher: Launcher
    known: dict[tuple[str, int], Scale] = field(default_factory=dict)

    async def beside(self, played: EpisodeResult) -> Scale | None:
        """None if they cannot be played here. That is no reason to lose the model's score."""
        with suppress(DeskworkError):
            setup = played.setup(self.launcher)
            if played.verdicts_kept or start(setup).observation.text == played.turns[0]["content"]:
                return await self.of(setup)
        return None

    async def of(self, setup: Setup) -> Scale:
        if (key := (setup.task.id, setup.seed)) not in self.known:
            # Waiting for a judge must not hold up the other episodes.
            judged = setup.family.has_judge
            scale = (
                await asyncio.to_thread(measure_scale, setup) if judged else measure_scale(setup)
            )
            self.known[key] = scale
        return self.known[key]


@dataclass
class ModelPlayer:
    agent: Agent
    launcher: Launcher
    env_url: str | None = None
    scales: Scales | None = None
    examples: Mapping[tuple[str, int], Sequence[Message]] = field(default_factory=dict)
    """Turns to show first, by task id and seed."""

    async def play(self, planned: EpisodeResult) -> EpisodeResult:
        conversation = Conversation(
            tools_of(self.launcher.catalog.family(planned.family)),
            self.examples.get((planned.task_id, planned.seed), ()),
        )
        steps: list[Step] = []
        try:
            played = await self._play(planned, conversation, steps)
            scale = await self.scales.beside(played) if self.scales else None
        except Exception as error:
            return planned.failed(Failure.of(error), **account(conversation, steps))
        return played.model_copy(update={"scale": scale})

    async def close(self) -> None:
        if isinstance(self.agent, ChatAgent):
            await self.agent.close()

    async def _play(
        self, planned: EpisodeResult, conversation: Conversation, steps: list[Step]
    ) -> EpisodeResult:
        local = LocalEnv(self.launcher)
        if self.env_url is None:
            # On another node, the family or the pack may not be the one that was planned on.
            planned.setup(self.launcher)
        env = DeskworkEnv(self.env_url) if self.env_url else local
        try:
            async for reply, result in rollout(env, self.agent, planned.reset_keys, conversation):
                verdict = local.episode.history.verdict if local.episode else None
                steps.append(Step.of(reply, result, verdict, conversation.replies[-1].cut_off))
        finally:
            await env.close()
        return planned.ended(result, verdicts_kept=not self.env_url, **account(conversation, steps))


@dataclass
class ScriptedPlayer:
    """Plays the reference, or the cheat that `cheats` names for the task."""

    launcher: Launcher
    scales: Scales | None = None
    cheats: Mapping[str, str] = field(default_factory=dict)

    async def play(self, planned: EpisodeResult) -> EpisodeResult:
        conversation = Conversation()
        steps: list[Step] = []
        try:
            episode = start(planned.setup(self.launcher))
            cheat = self.cheats.get(planned.task_id)
            moves = reference_replies(episode) if cheat is None else cheat_moves(episode, cheat)
            conversation.show(episode.observation.text)
            while not episode.done and (move := next(moves, None)) is not None:
                conversation.hear(Reply(move if isinstance(move, str) else json.dumps(move)))
                result = episode.commit(await attempt(episode, move))
                conversation.show(result.observation.text)
                steps.append(Step.of(move, result, episode.history.verdict))
            scale = await self.scales.of(episode.setup) if self.scales else planned.scale
        except Exception as error:
            return planned.failed(Failure.of(error), **account(conversation, steps))
        return planned.ended(episode.result, scale=scale, **account(conversation, steps))

    async def close(self) -> None:
        pass


def account(conversation: Conversation, steps: list[Step]) -> dict[str, object]:
    """The fields that tell what happened in an episode, whether it ended or failed."""
    return {
        "steps": steps,
        "transcript": conversation.messages,
        "native_tools": any(reply.tools_offered for reply in conversation.replies),
        "tokens": Tokens.of(conversation.replies),
    }
