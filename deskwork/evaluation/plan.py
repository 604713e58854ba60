"""What a run will play."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from deskwork.core import ResetKeys, Split, Task
from deskwork.core.errors import InvalidRequestError
from deskwork.core.levels import Levels
from deskwork.evaluation.results import EpisodeResult
from deskwork.evaluation.selection import at_levels, select_tasks
from deskwork.launcher import Launcher, home_launcher
from deskwork.rollouts.instances import Instance, distinct


@dataclass(frozen=True)
class Plan:
    launcher: Launcher
    episodes: Sequence[EpisodeResult]
    """Each is a failed episode until it has been played."""
    split: Split
    data: str | None
    notes: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        tasks: str | Sequence[Task],
        episodes: int = 20,
        *,
        split: Split = "test",
        data: str | None = None,
        repeats: int = 1,
        seed: int = 0,
        launcher: Launcher | None = None,
        on_server: bool = False,
        training: bool = False,
        include_fixed: bool = False,
        level: Levels = None,
    ) -> Self:
        """`episodes` distinct instances of each generated task from `seed` up, `repeats` times.

        `on_server` allows a data pack that only the server has; its seeds are taken as they come.
        `training`, `include_fixed` and `level` are those of `select_tasks`.
        """
        if episodes < 1 or repeats < 1:
            raise InvalidRequestError("The counts of episodes and repeats should be 1 or more.")
        ResetKeys.read({"split": split, "seed": seed})
        launcher = launcher or home_launcher()
        pack_is_remote = on_server and data is not None and data not in launcher.packs.names()
        if isinstance(tasks, str):
            pack = None if pack_is_remote else data
            tasks = select_tasks(
                tasks, launcher, pack, training=training, include_fixed=include_fixed, level=level
            )
        elif level is not None:
            tasks = at_levels(tasks, level, launcher)
        planned: list[EpisodeResult] = []
        notes: list[str] = []
        for task in tasks:
            first = Instance(task_id=task.id, seed=seed, split=split, level=task.level, data=data)
            if pack_is_remote:
                seeds = [0] if task.fixed else range(seed, seed + episodes)
                instances = [first.model_copy(update={"seed": each}) for each in seeds]
            else:
                instances = list(map(Instance.of, distinct(first.setup(launcher), episodes)))
            if len(instances) < episodes and not task.fixed:
                notes.append(
                    f"{task.label} has only {len(instances)} instances in the {split} split."
                )
            planned += [
                EpisodeResult.unplayed(instance, task, repeat)
                for instance in instances
                for repeat in range(repeats)
            ]
        return cls(launcher, planned, split, data, notes)

    @classmethod
    def of_instances(cls, instances: Sequence[Instance], launcher: Launcher) -> Self:
        """Of one split and data."""
        planned = [EpisodeResult.unplayed(each, each.setup(launcher).task) for each in instances]
        return cls(launcher, planned, instances[0].split, instances[0].data)

    @classmethod
    def joined(cls, plans: Sequence[Self]) -> Self:
        """Of plans on one split and data, with each episode once."""
        episodes = {episode.key: episode for plan in plans for episode in plan.episodes}
        notes = dict.fromkeys(line for plan in plans for line in plan.notes)
        return replace(plans[0], episodes=list(episodes.values()), notes=list(notes))
