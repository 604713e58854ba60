"""Which task an id names."""

from deskwork.core import Task
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.core.task import Difficulty
from deskwork.families.supply_chain.levels import RULES
from deskwork.families.supply_chain.scenarios.fixed import FIXED
from deskwork.families.supply_chain.scenarios.scenario import TaskType

FAMILY = "supply_chain"

TYPES: dict[TaskType, tuple[Difficulty, str]] = {
    "reorder": ("easy", "Stock is running out."),
    "reroute": ("medium", "A supplier has failed, with goods booked."),
    "demand_spike": ("medium", "Demand has jumped."),
    "price_negotiation": ("medium", "Money is tight."),
    "multi_product_crisis": ("hard", "Several products are short, and a supplier has failed."),
    "port_strike": ("hard", "A port strike has stopped some suppliers."),
    "quality_control": ("hard", "Some suppliers ship defective goods."),
    "competing_buyer": ("hard", "A rival is about to buy up capacity."),
}
_BY_FIFTIES: tuple[tuple[TaskType, ...], ...] = (
    ("reorder",),
    ("reroute", "demand_spike"),
    ("price_negotiation",),
    ("multi_product_crisis",),
    ("quality_control",),
    ("competing_buyer",),
    ("multi_product_crisis", "quality_control", "competing_buyer", "port_strike"),
)


def type_of(number: int) -> TaskType:
    if number in FIXED:
        return FIXED[number].task_type
    in_turn = _BY_FIFTIES[min(number // 50, len(_BY_FIFTIES) - 1)]
    return in_turn[number % len(in_turn)]


def task_for(number: int) -> Task:
    task_type = type_of(number)
    difficulty, description = TYPES[task_type]
    if fixed := number in FIXED:
        products = ", ".join(need.product for need in FIXED[number].needs)
        description += f" Bring in {products}."
    levels = (DEFAULT_LEVEL,) if fixed else tuple(RULES)
    return Task(
        FAMILY,
        str(number),
        task_type,
        difficulty,
        description,
        fixed,
        default_seed=0,
        levels=levels,
    )
