"""GRPO's rollouts, kept as an evaluation run that every reader of runs can open."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from deskwork.core import Split
from deskwork.evaluation import Plan
from deskwork.evaluation.folder import RunFolder, open_run
from deskwork.evaluation.results import EpisodeResult
from deskwork.evaluation.run import conclude
from deskwork.rollouts.conversation import Conversation
from deskwork.rollouts.loop import Played


class RolloutLog:
    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._plays = Counter((label, seed) for label, seed, _ in folder.results)

    @property
    def rollouts(self) -> list[EpisodeResult]:
        return list(self._folder.results.values())

    def keep(self, rollouts: Iterable[EpisodeResult]) -> None:
        for rollout in rollouts:
            instance = rollout.label, rollout.seed
            self._folder.keep(rollout.model_copy(update={"repeat": self._plays[instance]}))
            self._plays[instance] += 1


@contextmanager
def saving_rollouts(path: Path, model: str, resumed_at: int) -> Iterator[RolloutLog]:
    """Rollouts after the update `resumed_at` are dropped: what they taught was never saved."""
    settings = {"policy": "model", "model": f"{model} in training", "split": "train"}
    with open_run(path, settings) as folder:
        kept = folder.results.items()
        folder.results = {key: each for key, each in kept if (each.update or 0) <= resumed_at}
        folder.tidy(())
    with open_run(path, settings) as folder:
        try:
            yield RolloutLog(folder)
        finally:
            conclude(folder, (), settings, (), path)


def as_result(played: Played, update: int) -> EpisodeResult:
    keys, trajectory, episode = played
    seen = trajectory.result.observation
    planned = _planned(seen.task_id, seen.level, keys["split"], keys["data"])
    return planned.after(trajectory, Conversation(), episode).ended(
        trajectory.result, seed=keys["seed"], update=update, verdicts_kept=episode is not None
    )


@cache
def _planned(task_id: str, level: int, split: Split, data: str | None) -> EpisodeResult:
    return Plan.of(task_id, 1, split=split, data=data, level=level, on_server=True).episodes[0]
