"""Case law as a `Family`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random
from types import MappingProxyType
from typing import Any

from deskwork.core import (
    Data,
    Family,
    History,
    ImportJob,
    Invalid,
    Prompt,
    RawAction,
    Rng,
    Score,
    Split,
    Task,
    Transition,
)
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.core.versions import ALL_TYPES, Revision
from deskwork.families.case_law.actions import Answer, CaseLawAction, read_plain
from deskwork.families.case_law.cheats import CHEATS
from deskwork.families.case_law.generate import generate
from deskwork.families.case_law.library.questions import Library
from deskwork.families.case_law.pipeline import Options, build_pack
from deskwork.families.case_law.reference import reference
from deskwork.families.case_law.score import score
from deskwork.families.case_law.shortcuts import SHORTCUTS
from deskwork.families.case_law.step import step
from deskwork.families.case_law.tasks import QUESTIONS
from deskwork.families.case_law.tasks.question import FAMILY
from deskwork.families.case_law.variants import reworded
from deskwork.families.case_law.view import CaseLawView, observe, prompt
from deskwork.families.case_law.world import MAX_STEPS, Brief


class CaseLaw(Family[Brief, CaseLawAction]):
    name = FAMILY
    version = 2
    revisions = MappingProxyType(
        {2: Revision(instances=["summarise"], scores=ALL_TYPES, wording=ALL_TYPES)}
    )
    description = (
        "Read court opinions: pick the holding, write a citation, brief a case, find its "
        "authorities, and say how it treats them. The built-in cases are fictional."
    )
    max_steps = MAX_STEPS
    actions = CaseLawAction
    view = CaseLawView
    tasks = tuple(kind.task for kind in QUESTIONS.values())
    cheats = CHEATS
    shortcuts = SHORTCUTS
    import_options = Options
    resumable_import = True

    def generate(self, task: Task, rng: Rng, split: Split, data: Data | None) -> Brief:
        return generate(task, rng, split, data)

    def step(
        self, world: Brief, action: CaseLawAction | Invalid, history: History
    ) -> Transition[Brief]:
        return step(world, action)

    def observe(self, world: Brief, history: History) -> CaseLawView:
        return observe(world, len(history.actions))

    def score(self, world: Brief, history: History) -> Score:
        return score(world)

    def reference(self, world: Brief) -> CaseLawAction:
        return reference(world)

    def tasks_in(self, data: Data) -> Sequence[Task]:
        counts = Library(data).counts()
        offered = (task for task in self.tasks if any(counts[task.name].values()))
        return [replace(task, levels=(DEFAULT_LEVEL,)) for task in offered]

    def at_level(self, task: Task, level: int) -> Task:
        return replace(task, level=level, one_reply=level <= DEFAULT_LEVEL)

    def tools_for(self, task: Task) -> Collection[str]:
        searches = task.level > DEFAULT_LEVEL or (task.name, task.level) == ("retrieval", 3)
        return ("answer", "search_cases") if searches else ("answer",)

    def showcase_tasks(self) -> Iterable[Task]:
        return [QUESTIONS["holding"].task]

    def read_plain(self, reply: str) -> Mapping[str, Any] | None:
        return read_plain(reply)

    def prompt(self, world: Brief) -> Prompt:
        return prompt(world)

    def twin(self, world: Brief, rng: Random) -> Brief:
        return replace(world, question=world.question.twin())

    def equivalent(self, solution: Sequence[CaseLawAction], rng: Random) -> list[RawAction]:
        return [reworded(step.answer) if isinstance(step, Answer) else step for step in solution]

    def build_pack(self, job: ImportJob) -> Mapping[str, Any]:
        return build_pack(job)
