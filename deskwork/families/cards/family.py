"""Card advice as a `Family`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from random import Random
from types import MappingProxyType
from typing import Any, get_args

from deskwork.core import (
    ALL_TYPES,
    Data,
    Family,
    History,
    ImportJob,
    Invalid,
    Prompt,
    RawAction,
    Revision,
    Rng,
    Score,
    Split,
    Task,
    Transition,
)
from deskwork.core.actions import Toolbox
from deskwork.core.errors import UnknownTaskError
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.core.names import unknown_name
from deskwork.core.task import Difficulty
from deskwork.families.cards.actions import CardsAction, tools_at
from deskwork.families.cards.cheats import CHEATS, SHORTCUTS
from deskwork.families.cards.flat import generate_flat
from deskwork.families.cards.generate import generate
from deskwork.families.cards.imported.build import ImportOptions, build_pack
from deskwork.families.cards.interview import generate_interview
from deskwork.families.cards.library.cases import consult
from deskwork.families.cards.library.loading import Library, library_of
from deskwork.families.cards.reference import reference
from deskwork.families.cards.score import CRITERIA, score
from deskwork.families.cards.step import step
from deskwork.families.cards.tasks import FAMILY, FIXED, GENERATED, JOBS, at_level, task_for
from deskwork.families.cards.text.answers import AnswerToolbox, read_answers
from deskwork.families.cards.variants import reworded, with_another_solution
from deskwork.families.cards.view import CardsView, observe, prompt
from deskwork.families.cards.world import MAX_STEPS, Consultation


class Cards(Family[Consultation, CardsAction]):
    name = FAMILY
    version = 4
    revisions = MappingProxyType({4: Revision(scores=ALL_TYPES, wording=ALL_TYPES)})
    description = (
        "Advise a customer which credit cards to hold. "
        "The advice is priced, and compared with the true optimum."
    )
    max_steps = MAX_STEPS
    actions = CardsAction
    view = CardsView
    tasks = (*FIXED, *GENERATED)
    cheats = CHEATS
    shortcuts = SHORTCUTS
    criteria = CRITERIA
    import_options = ImportOptions

    def generate(self, task: Task, rng: Rng, split: Split, data: Data | None) -> Consultation:
        if task.level < DEFAULT_LEVEL:
            return _flat(task.difficulty, task.level, rng.getstate())
        library = library_of(data)
        if not task.fixed:
            return _generated(library, task.difficulty, task.level, rng.getrandbits(128))
        if task.name not in library.cases:
            message = unknown_name("task", task.name, [*library.cases, *JOBS])
            raise UnknownTaskError(f"A data pack has tasks of its own. {message}")
        return _written(library, task.name)

    def step(
        self, world: Consultation, action: CardsAction | Invalid, history: History
    ) -> Transition[Consultation]:
        return step(world, action)

    def observe(self, world: Consultation, history: History) -> CardsView:
        return observe(world, len(history.actions), self._tool_lines(world.level))

    def score(self, world: Consultation, history: History) -> Score:
        return score(world)

    def reference(self, world: Consultation) -> CardsAction:
        return reference(world)

    def tasks_in(self, data: Data) -> Sequence[Task]:
        generated = (replace(task, levels=(DEFAULT_LEVEL,)) for task in GENERATED)
        return (*map(task_for, library_of(data).cases.values()), *generated)

    def at_level(self, task: Task, level: int) -> Task:
        return at_level(task, level)

    def tools_for(self, task: Task) -> Collection[str]:
        return tools_at(task.level)

    def showcase_tasks(self) -> Iterable[Task]:
        return FIXED[:1]

    def read_plain(self, reply: str) -> Mapping[str, Any] | None:
        return read_answers(reply)

    def prompt(self, world: Consultation) -> Prompt:
        return prompt(world)

    def twin(self, world: Consultation, rng: Random) -> Consultation | None:
        return with_another_solution(world, rng) if world.solution else None

    def equivalent(self, solution: Sequence[CardsAction], rng: Random) -> list[RawAction]:
        return [reworded(action, rng) for action in solution]

    def build_pack(self, job: ImportJob) -> Mapping[str, Any]:
        return build_pack(job)

    @cached_property
    def toolbox(self) -> Toolbox:
        return AnswerToolbox(get_args(self.actions), self.read_plain)

    def _tool_lines(self, level: int) -> str:
        return Toolbox(self.toolbox.actions[tool] for tool in tools_at(level)).description


# Trainers grade many answers to one task, and solving it is most of the cost.
@lru_cache(maxsize=256)
def _generated(library: Library, difficulty: Difficulty, level: int, seed: int) -> Consultation:
    if level > DEFAULT_LEVEL:
        return generate_interview(library.knowledge, difficulty, level, Random(seed))
    return generate(library.knowledge, difficulty, Random(seed))


@lru_cache(maxsize=256)
def _flat(difficulty: Difficulty, level: int, state: tuple[Any, ...]) -> Consultation:
    rng = Random(0)
    rng.setstate(state)
    return generate_flat(difficulty, level, rng)


@lru_cache(maxsize=256)
def _written(library: Library, name: str) -> Consultation:
    return consult(library.knowledge, library.cases[name])
