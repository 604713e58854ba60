"""From reset keys to an episode. What the keys leave open is settled here, outside the core."""

import secrets
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from deskwork.core import Catalog, Episode, ResetKeys, RewardMode, Setup, Task
from deskwork.judging import start
from deskwork.packs import Packs
from deskwork.plugins import load_catalog
from deskwork.settings import HomeSettings


@dataclass(frozen=True)
class Launcher:
    catalog: Catalog
    packs: Packs
    reward_mode: RewardMode = "progress"

    def setup(self, given: Mapping[str, Any], default_seed: int | None = None) -> Setup:
        """`default_seed` stands in for a seed left out, before the task's own default."""
        keys = ResetKeys.read(given)
        task = self.catalog.at_level(self._task(keys), keys.level)
        family = self.catalog.family(task.family)
        seeds = (keys.seed, default_seed, task.default_seed)
        seed = next((seed for seed in seeds if seed is not None), None)
        return Setup(
            family,
            task,
            seed=secrets.randbits(31) if seed is None else seed,
            split=keys.split,
            data=None if keys.data is None else self.packs.open(keys.data, family),
            reward_mode=keys.reward_mode or self.reward_mode,
            episode_id=uuid.uuid4().hex if keys.episode_id is None else keys.episode_id,
        )

    def tasks(self, data: str | None = None) -> list[Task]:
        """The listed tasks, or those that the named data pack offers."""
        if data is None:
            return self.catalog.tasks()
        pack = self.packs.open(data)
        return list(self.catalog.family(pack.manifest.family).tasks_in(pack))

    def _task(self, keys: ResetKeys) -> Task:
        if keys.data is not None and keys.data in self.packs.names():
            for task in self.tasks(keys.data):
                if keys.task_id.strip() in (task.id, task.name):
                    return task
        return self.catalog.task(keys.task_id)


def home_packs() -> Packs:
    """The data packs under `DESKWORK_HOME`."""
    return Packs(HomeSettings.load().home)


def home_launcher() -> Launcher:
    """The families and data packs that `make()` sees."""
    return Launcher(load_catalog(), home_packs())


def make(task_id: int | str = 0, **keys: Any) -> Episode:
    """Start an episode in this process, with the keys of `reset`. Nothing is journalled.

    `episode.observation` is the first observation, and `episode.step(action)` takes a step.
    """
    return start(home_launcher().setup({"task_id": task_id, **keys}))
