"""Playing one planned episode, and writing down what happened."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field

from deskwork.core import Episode, Setup, Task
from deskwork.core.errors import DeskworkError
from deskwork.evaluation.results import Baselines, EpisodeResult, Failure
from deskwork.judging import start
from deskwork.launcher import Launcher
from deskwork.rollouts.agent import ChatAgent
from deskwork.rollouts.cheats import cheats_for
from deskwork.rollouts.conversation import Conversation, Message, tools_of
from deskwork.rollouts.environments import LocalEnv, host_at
from deskwork.rollouts.loop import Policy, Trajectory, play
from deskwork.rollouts.policies import (
    Agent,
    cheat,
    model,
    play_cheat,
    play_reference,
    reference,
    scripted,
)


@dataclass
class Player:
    """Plays `agent`. With none, the cheat that `cheats` names for a task, or else the reference.

    It can be pickled.
    """

    launcher: Launcher
    agent: Agent | None = None
    env_url: str | None = None
    with_baselines: bool = False
    examples: Mapping[tuple[str, int], Sequence[Message]] = field(default_factory=dict)
    """Turns to show first, by the task's label and the seed."""
    cheats: Mapping[str, str] = field(default_factory=dict)
    _measured: dict[tuple[str, int], Baselines] = field(default_factory=dict, init=False)

    def policy(
        self, planned: EpisodeResult, episode: Episode | None, opening: Conversation
    ) -> Policy:
        if self.agent is not None:
            return scripted(planned.replies, then=model(self.agent, opening))
        assert episode is not None
        name = self.cheats.get(planned.label)
        return reference(episode, as_text=True) if name is None else cheat(episode.setup, name)

    async def play(self, planned: EpisodeResult) -> EpisodeResult:
        """A failure comes back as a failed episode."""
        opening = Conversation(
            tools_of(self.launcher.catalog.family(planned.family), self._task_of(planned)),
            self.examples.get((planned.label, planned.seed), ()),
        )
        trajectory, episode = Trajectory(), None
        try:
            async with AsyncExitStack() as stack:
                env = host_at(self.env_url, self.launcher).env()
                stack.push_async_callback(env.close)
                trajectory.results.append(await env.reset(**planned.reset_keys))
                if episode := env.episode if isinstance(env, LocalEnv) else None:
                    # Another node may have another version of the family or the pack.
                    planned.require_version(episode.setup)
                await play(self.policy(planned, episode, opening), env.step, trajectory)
            baselines = await self._baselines(planned, trajectory, episode)
        except Exception as error:
            return planned.after(trajectory, opening, episode).failed(Failure.of(error))
        played = planned.after(trajectory, opening, episode)
        return played.ended(trajectory.result, scale=baselines, verdicts_kept=episode is not None)

    async def close(self) -> None:
        if isinstance(self.agent, ChatAgent):
            await self.agent.close()

    def _task_of(self, planned: EpisodeResult) -> Task | None:
        """None if only the server has its data pack."""
        with suppress(DeskworkError):
            return self.launcher.setup(planned.reset_keys).task
        return None

    async def _baselines(
        self, planned: EpisodeResult, trajectory: Trajectory, episode: Episode | None
    ) -> Baselines | None:
        if not self.with_baselines:
            return planned.scale
        if self.agent is None:
            return await self._measure(planned.setup(self.launcher))
        # That they cannot be played here is no reason to lose the model's score.
        with suppress(DeskworkError):
            setup = planned.setup(self.launcher)
            if episode or start(setup).observation.text == trajectory.results[0].observation.text:
                return await self._measure(setup)
        return None

    async def _measure(self, setup: Setup) -> Baselines:
        if (key := (setup.task.label, setup.seed)) not in self._measured:
            # Waiting for a judge must not hold up the other episodes.
            judged = setup.family.has_judge
            found = (
                await asyncio.to_thread(_baselines_on, setup) if judged else _baselines_on(setup)
            )
            self._measured[key] = found
        return self._measured[key]


def _baselines_on(setup: Setup) -> Baselines:
    cheats = {name: play_cheat(setup, name).score for name in cheats_for(setup.family)}
    solved = play_reference(setup).score if setup.family.has_reference else None
    return Baselines(reference=solved, cheats=cheats)
