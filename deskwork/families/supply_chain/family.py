"""The warehouse as a `Family`."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from random import Random
from types import MappingProxyType

from deskwork.core import (
    ALL_TYPES,
    SYSTEM_PROMPT,
    Catalog,
    Data,
    Family,
    History,
    Invalid,
    Prompt,
    RawAction,
    ResetKeys,
    Revision,
    Rng,
    Score,
    Setup,
    Split,
    Task,
    Transition,
)
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.families.supply_chain.actions import SupplyChainAction
from deskwork.families.supply_chain.cheats import CHEATS, SHORTCUTS
from deskwork.families.supply_chain.generate import generate
from deskwork.families.supply_chain.levels import MAX_STEPS, RULES
from deskwork.families.supply_chain.reference import reference
from deskwork.families.supply_chain.scenarios.fixed import FIXED
from deskwork.families.supply_chain.scenarios.scenario import Scenario
from deskwork.families.supply_chain.score import score
from deskwork.families.supply_chain.step import step
from deskwork.families.supply_chain.tasks import FAMILY, task_for, type_of
from deskwork.families.supply_chain.variants import reworded, with_other_secrets
from deskwork.families.supply_chain.view import SupplyChainView, observe
from deskwork.families.supply_chain.world import Warehouse

_LONGEST_ID = 100
_AUDITED_IDS = 1000


class SupplyChain(Family[Warehouse, SupplyChainAction]):
    name = FAMILY
    version = 2
    revisions = MappingProxyType({2: Revision(scores=ALL_TYPES, wording=ALL_TYPES)})
    description = (
        "Run a warehouse in a crisis: cover every need in time, at the least cost. "
        "Any whole number that is not a listed id names a generated task."
    )
    max_steps = MAX_STEPS
    actions = SupplyChainAction
    view = SupplyChainView
    tasks = tuple(map(task_for, FIXED))
    cheats = CHEATS
    shortcuts = SHORTCUTS

    def generate(self, task: Task, rng: Rng, split: Split, data: Data | None) -> Warehouse:
        number = int(task.name)
        scenario = FIXED.get(number) or generate(number, type_of(number), task.level, rng)
        return Warehouse(scenario, pending=scenario.shipments)

    def step(
        self, world: Warehouse, action: SupplyChainAction | Invalid, history: History
    ) -> Transition[Warehouse]:
        return step(world, action, len(history.actions) + 1)

    def observe(self, world: Warehouse, history: History) -> SupplyChainView:
        return observe(world, len(history.actions), self.toolbox.description)

    def score(self, world: Warehouse, history: History) -> Score:
        return score(world, len(history.actions))

    def reference(self, world: Warehouse) -> SupplyChainAction:
        return reference(world)

    def find_task(self, name: str) -> Task | None:
        is_number = name.isascii() and name.isdigit() and len(name) <= _LONGEST_ID
        return task_for(int(name)) if is_number else None

    def at_level(self, task: Task, level: int) -> Task:
        steps = RULES[level].max_steps
        return replace(task, level=level, one_reply=steps == 1, max_steps=steps)

    def prompt(self, world: Warehouse) -> Prompt:
        return replace(super().prompt(world), system=SYSTEM_PROMPT)

    def tools_for(self, task: Task) -> Collection[str]:
        if not RULES[task.level].one_order:
            return super().tools_for(task)
        lookup = "get_demand_forecast" if task.type == "demand_spike" else "get_market_prices"
        return ["place_order"] if task.level == 1 else [lookup, "place_order"]

    def generated_tasks(self) -> Iterable[Task]:
        return (task_for(number) for number in range(_AUDITED_IDS) if number not in FIXED)

    def twin(self, world: Warehouse, rng: Random) -> Warehouse:
        scenario = with_other_secrets(world.scenario, rng)
        return replace(world, scenario=scenario, pending=scenario.shipments)

    def equivalent(self, solution: Sequence[SupplyChainAction], rng: Random) -> list[RawAction]:
        return reworded(solution, rng)


def generate_task(
    task_id: int | str, seed: int = 0, split: Split = "train", level: int = DEFAULT_LEVEL
) -> Scenario:
    """The scenario that `reset` gives for these keys, hidden facts included."""
    keys = ResetKeys.read({"task_id": task_id, "seed": seed, "split": split, "level": level})
    family = SupplyChain()
    catalog = Catalog([family])
    task = catalog.at_level(catalog.task(keys.task_id), keys.level)
    world: Warehouse = Setup(family, task, keys.seed or 0, keys.split).generate()
    return world.scenario
