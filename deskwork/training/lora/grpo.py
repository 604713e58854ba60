"""GRPO's trainer: how its episodes are chosen, played and kept."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from trl import GRPOTrainer

from deskwork.adapters.trl import episode_reward, patch_trainer, rollout_func
from deskwork.adapters.trl.datasets import episode_prompt
from deskwork.evaluation import UnifiedRewardFunction
from deskwork.evaluation.profile import has_spread
from deskwork.evaluation.summary import by_instance
from deskwork.rollouts.conversation import Message
from deskwork.rollouts.environments import INSTANCE_KEYS
from deskwork.rollouts.loop import Played
from deskwork.training.auto_level import AutoLevel
from deskwork.training.log import NO_SPREAD
from deskwork.training.lora.processes import Processes
from deskwork.training.rollouts import RolloutLog, as_result


@dataclass
class GrpoSetup:
    processes: Processes
    log: RolloutLog | None
    """Only the first process has one."""
    auto: AutoLevel | None
    _trainer: Any = field(init=False)

    def on_rows(self, model: Any, **parts: Any) -> Any:
        """For rows of a data set, which take one reply each."""
        reward = UnifiedRewardFunction(on_played=self._record)
        self._trainer = patch_trainer(GRPOTrainer(model, reward, **parts))
        return self._trainer

    def on_episodes(self, model: Any, limits: dict[str, Any], **parts: Any) -> Any:
        """Whole episodes, of one reply too, so that a mistake gets the feedback of evaluation."""
        play = rollout_func(**limits, on_played=self._record)

        def rollout(prompts: Sequence[list[Message]], trainer: Any) -> dict[str, Any]:
            return play(list(map(self._levelled, prompts)), trainer)

        if self.auto:
            self.auto.record(self.processes.from_first(self.log.rollouts if self.log else []))
        trainer = GRPOTrainer(model, episode_reward, rollout_func=rollout, **parts)
        self._trainer = patch_trainer(trainer)
        return self._trainer

    def _levelled(self, prompt: list[Message]) -> list[Message]:
        if self.auto is None or not self._trainer.model.training:
            return prompt
        chosen = self.auto.choose(json.loads(prompt[-1]["instance"])["seed"])
        return episode_prompt(chosen.model_dump(include=set(INSTANCE_KEYS)))

    def _record(self, played: Sequence[Played]) -> None:
        trainer = self._trainer
        if not trainer.model.training:
            return
        update = trainer.state.global_step + 1
        rollouts = self.processes.gathered([as_result(each, update) for each in played])
        groups = [[each.score or 0 for each in group] for group in by_instance(rollouts).values()]
        trainer._log_metric(NO_SPREAD, 1 - fmean(map(has_spread, groups)))
        if self.log:
            self.log.keep(rollouts)
        if self.auto:
            self.auto.record(rollouts)
            trainer._log_metric("level", fmean(rollout.level for rollout in rollouts))
