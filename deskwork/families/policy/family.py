"""Policy writing as a `Family`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random
from types import MappingProxyType
from typing import Any

from deskwork.core import (
    ALL_TYPES,
    Data,
    Family,
    History,
    ImportJob,
    Invalid,
    RawAction,
    Revision,
    Rng,
    Score,
    Split,
    Task,
    Transition,
)
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.families.policy.actions import PolicyAction, read_plain
from deskwork.families.policy.cheats import CHEATS
from deskwork.families.policy.generate import generate
from deskwork.families.policy.imported.build import ImportOptions, build_pack
from deskwork.families.policy.imported.cases import draw_case
from deskwork.families.policy.reference import reference
from deskwork.families.policy.score import score
from deskwork.families.policy.shortcuts import SHORTCUTS
from deskwork.families.policy.step import step
from deskwork.families.policy.tasks import ARCHIVE, FAMILY, TASKS, tools_at
from deskwork.families.policy.variants import reworded, with_other_secrets
from deskwork.families.policy.view import PolicyView, observe
from deskwork.families.policy.world import MAX_STEPS, PolicyWorld


class Policy(Family[PolicyWorld, PolicyAction]):
    name = FAMILY
    version = 2
    revisions = MappingProxyType({2: Revision(scores=ALL_TYPES, wording=ALL_TYPES)})
    description = (
        "Mend a set of rules. Each proposal is compiled, and run on incidents that you have "
        "not seen."
    )
    max_steps = MAX_STEPS
    actions = PolicyAction
    view = PolicyView
    tasks = TASKS
    cheats = CHEATS
    shortcuts = SHORTCUTS
    import_options = ImportOptions

    def generate(self, task: Task, rng: Rng, split: Split, data: Data | None) -> PolicyWorld:
        case = draw_case(task, rng, split, data) if data else generate(task, rng.getrandbits(128))
        return PolicyWorld(case, case.opening)

    def step(
        self, world: PolicyWorld, action: PolicyAction | Invalid, history: History
    ) -> Transition[PolicyWorld]:
        return step(world, action)

    def observe(self, world: PolicyWorld, history: History) -> PolicyView:
        return observe(world, history, self._describe_tools(world.case.level))

    def score(self, world: PolicyWorld, history: History) -> Score:
        return score(world)

    def reference(self, world: PolicyWorld) -> PolicyAction:
        return reference(world)

    def at_level(self, task: Task, level: int) -> Task:
        return replace(task, level=level, one_reply=level not in ARCHIVE)

    def tools_for(self, task: Task) -> Sequence[str]:
        return tools_at(task.level)

    def read_plain(self, reply: str) -> Mapping[str, Any] | None:
        return read_plain(reply)

    def twin(self, world: PolicyWorld, rng: Random) -> PolicyWorld:
        return with_other_secrets(world, rng)

    def equivalent(self, solution: Sequence[PolicyAction], rng: Random) -> list[RawAction]:
        return [reworded(action, rng) for action in solution]

    def build_pack(self, job: ImportJob) -> Mapping[str, Any]:
        return build_pack(job)

    def tasks_in(self, data: Data) -> Sequence[Task]:
        """The other levels plant a true rule of a stated form, and a real table has none."""
        return [replace(task, levels=(DEFAULT_LEVEL,)) for task in self.tasks]

    def _describe_tools(self, level: int) -> str:
        box = self.toolbox
        return "\n".join(f"- {box.signature(t)}: {box.actions[t].__doc__}" for t in tools_at(level))
