"""The scenario of a task, from the generator of its level."""

from random import Random

from deskwork.families.supply_chain.levels import RULES
from deskwork.families.supply_chain.scenarios.coupled import coupled
from deskwork.families.supply_chain.scenarios.one_order import one_order
from deskwork.families.supply_chain.scenarios.scenario import Scenario, TaskType
from deskwork.families.supply_chain.scenarios.standard import standard


def generate(task_id: int, task_type: TaskType, level: int, rng: Random) -> Scenario:
    if RULES[level].one_order:
        return one_order(task_id, task_type, level, rng)
    if RULES[level].coupled:
        return coupled(task_id, task_type, level, rng)
    return standard(task_id, task_type, rng)
