"""Instances: the keys that start an episode, and the versions under which they mean that one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count, islice
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from deskwork.core import History, Rng, Setup, Split
from deskwork.core.errors import ChangedError, InvalidRequestError
from deskwork.core.levels import DEFAULT_LEVEL, labelled
from deskwork.core.names import explain
from deskwork.core.seeds import stable_hash
from deskwork.core.versions import Changes
from deskwork.judging import start
from deskwork.launcher import Launcher

# After so many repeats in a row, a generator is taken to have nothing new.
_PATIENCE = 100


class Instance(BaseModel):
    task_id: str
    seed: int
    split: Split
    level: int = DEFAULT_LEVEL
    data: str | None = None
    family_version: int | None = None
    data_version: str | None = None

    @classmethod
    def of(cls, setup: Setup) -> Self:
        return cls(
            task_id=setup.task.id,
            seed=setup.seed,
            split=setup.split,
            level=setup.task.level,
            data=setup.data.name if setup.data else None,
            family_version=setup.family.version,
            data_version=setup.data.version if setup.data else None,
        )

    @classmethod
    def of_row(cls, row: Mapping[str, Any]) -> Self:
        """From the columns of an exported row."""
        try:
            return cls.model_validate({**row, "task_id": row.get("task", row.get("task_id"))})
        except ValidationError as error:
            problem = explain(error, cls.model_fields, "column")
            raise InvalidRequestError(f"This is no exported row. {problem}") from None

    @property
    def reset_keys(self) -> dict[str, Any]:
        keys = {"task_id": self.task_id, "seed": self.seed, "split": self.split, "data": self.data}
        # A server from before there were levels refuses the key.
        return keys if self.level == DEFAULT_LEVEL else {**keys, "level": self.level}

    @property
    def label(self) -> str:
        """The task at its level."""
        return labelled(self.task_id, self.level)

    def setup(self, launcher: Launcher) -> Setup:
        """Raises `ChangedError` if these keys would now give another instance."""
        self.changes_in(setup := launcher.setup(self.reset_keys))
        return setup

    def changes_in(self, setup: Setup) -> Changes:
        """The one version check: how the scores and the wording have changed since this was stored.

        Raises `ChangedError` if `setup` is another instance.
        """
        family, version = setup.family, self.family_version
        changes = family.changes_since(family.version if version is None else version, setup.task)
        if "instances" in changes:
            raise ChangedError(
                f"The family {family.name} was at version {version}, and is now at "
                f"{family.version}, which may give {self.task_id} other instances."
            )
        if setup.data and self.data_version not in (None, setup.data.version):
            raise ChangedError(
                f"The data pack {self.data} has changed since: it was at version "
                f"{self.data_version}, and is now at {setup.data.version}."
            )
        return changes


def consecutive(first: Setup, most: int) -> Iterator[Setup]:
    """`first` on consecutive seeds, stopping before stored instances would come round again."""
    if first.task.fixed:
        return iter([replace(first, seed=0)])
    # A family's failure should surface as Deskwork's own error, which only an episode makes.
    start(first)
    rng = _CountingRng(first.task.label, first.seed, first.split)
    first.family.generate(first.task, rng, first.split, first.data)
    return (replace(first, seed=first.seed + n) for n in range(min(most, rng.stored or most)))


def distinct(first: Setup, most: int) -> Iterator[Setup]:
    """As `consecutive`, passing over each seed that repeats an earlier seed's world."""
    return islice(_unrepeated(consecutive(first, most * _PATIENCE)), most)


def _unrepeated(setups: Iterator[Setup]) -> Iterator[Setup]:
    alike: dict[int, list[Setup]] = defaultdict(list)
    repeats = count(1)
    for setup in setups:
        try:
            world = setup.generate()
            earlier = alike[stable_hash(setup.family.observe(world, History()).text)]
        except Exception:
            # Playing it records the failure.
            yield setup
            continue
        # Worlds that look alike may still differ in what they hide.
        if not any(other.generate() == world for other in earlier[:_PATIENCE]):
            earlier.append(setup)
            repeats = count(1)
            yield setup
        elif next(repeats) >= _PATIENCE:
            return


class _CountingRng(Rng):
    """Notes how many stored instances a family chooses among."""

    stored: int | None = None

    def visit(self, count: int) -> int:
        self.stored = max(count, self.stored or 0)
        return super().visit(count)
