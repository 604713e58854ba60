"""What the agent sees without calling a tool."""

import json
from typing import Any

from pydantic import BaseModel, Field

from deskwork.core import View
from deskwork.core.task import Difficulty
from deskwork.families.supply_chain.actions import GetDemandForecast
from deskwork.families.supply_chain.scenarios.scenario import Need, Scenario, TaskType, dollars
from deskwork.families.supply_chain.tasks import TYPES
from deskwork.families.supply_chain.text.reports import count, describe_shipment, short_prices
from deskwork.families.supply_chain.world import Purchase, Warehouse, kept, reports_that_matter

_BRIEFING = """\
You manage a warehouse in a crisis. It is day 0, and your steps take no days.

Goal: {goal}
In stock: {stock}.
Suppliers: {suppliers}.
Booked shipments: {shipments}.

Rules:
- An order counts if the supplier's lead time today fits the deadline. Orders are final, and late \
or surplus goods are still paid for.
- A booked shipment that is sound counts towards the need: leave it alone. Reroute or cancel one \
that is stranded or defective.
- The episode ends when every need is met and every bad shipment is handled. {marks} Making the \
same call a third time costs marks.{terms}

Tools:
{tools}

Reply with exactly one tool call as JSON, such as {{"tool": "get_market_prices", "args": {{}}}}
"""
_COUPLED_TERMS = """
- A unit is a pallet. A need may be divided among suppliers.
- A supplier charges its delivery fee once, however many orders you place. Its capacity is shared \
by all its products.
- A minimum and a volume price apply to all that you order of one product from one supplier. Once \
you reach the volume price, every one of those units gets it.
- When the needs are first covered, news comes, and you may have more to buy. Do not hedge: the \
cheapest plan for today's facts is also the best start for what follows.\
"""
_ORDER_FORM = (
    '{"tool": "place_order", "args": {"supplier_name": ..., "product": ..., "quantity": ...}}'
)


class NeedView(BaseModel):
    product: str
    units: int | None = Field(description="Null while only the forecast shows it.")
    by_day: int


class OrderView(BaseModel):
    supplier_name: str
    product: str
    quantity: int
    cost: float
    arrival_day: int


class RerouteView(OrderView):
    shipment_id: str


class ShipmentView(BaseModel):
    shipment_id: str
    supplier_name: str
    product: str
    quantity: int


class WarehouseState(BaseModel):
    """The desk in figures. Money is in dollars."""

    task_id: int
    task_type: TaskType
    difficulty: Difficulty
    goal_description: str
    needs: list[NeedView]
    suppliers: list[str]
    inventory: dict[str, int] = Field(description="On hand. Steps take no days, so it stays put.")
    steps: int
    max_steps: int
    orders_placed: list[OrderView]
    shipments_rerouted: list[RerouteView]
    shipments_cancelled: list[str]
    pending_shipments: list[ShipmentView]
    spent_budget: float
    remaining_budget: float
    competing_bids_countdown: dict[str, int] = Field(
        description="By product, the steps that you still have before a rival buys."
    )


class SupplyChainView(View):
    state: WarehouseState


def observe(world: Warehouse, steps: int, tools: str) -> SupplyChainView:
    """The first text is the whole briefing. Later ones add only what changes."""
    state = _state(world, steps)
    if world.scenario.rules.one_order:
        return SupplyChainView(text=_short_text(world, steps), state=state)
    text = _status_line(world, state)
    if steps == 0:
        text = f"{_briefing(world.scenario, state, tools)}\n{text}"
    return SupplyChainView(text=text, state=state)


@kept
def _goal(scenario: Scenario) -> str:
    def wanted(need: Need) -> str:
        units = "the units that the forecast asks for" if need.spiked else f"{need.units} units"
        return f"{units} of {need.product} by day {need.by_day}"

    if scenario.rules.one_order:
        [need] = scenario.needs
        goods = (
            f"the {need.product} that you need" if need.spiked else f"{need.units} {need.product}"
        )
        return (
            f"Buy {goods} by day {need.by_day}, in one order, from the cheapest supplier in time."
        )
    goal = (
        f"{TYPES[scenario.task_type][1]} On top of the stock, bring in "
        f"{'; '.join(map(wanted, scenario.needs))}. "
        f"Spend as little as you can, within a budget of {dollars(scenario.budget)}."
    )
    if scenario.defect_limit is not None:
        goal += f" A supplier may have at most {scenario.defect_limit}% defects."
    if scenario.rival and scenario.rules.coupled:
        goal += " The rival's bids are served first, out of its suppliers' capacity."
    return goal


def _briefing(scenario: Scenario, state: WarehouseState, tools: str) -> str:
    rules = scenario.rules
    marks = f"Full marks go to the least cost in under {rules.quick_steps} steps."
    if rules.coupled:
        marks = (
            f"Full marks go to the least total cost, and most are lost at "
            f"{2 * rules.halving_overspend:.0%} over it."
        )
    return _BRIEFING.format(
        marks=marks,
        terms=_COUPLED_TERMS if rules.coupled else "",
        goal=state.goal_description,
        stock=", ".join(f"{units} {product}" for product, units in state.inventory.items()),
        suppliers=", ".join(state.suppliers),
        shipments=", ".join(map(describe_shipment, scenario.shipments)) or "none",
        tools=tools,
    )


def _short_text(world: Warehouse, steps: int) -> str:
    """Levels 1 and 2 are for the smallest models, so they say as little as they can."""
    scenario = world.scenario
    if steps:
        return "The episode is over." if world.is_over(steps) else ""
    lines = [_goal(scenario), *([short_prices(scenario)] if scenario.shows_prices else [])]
    if lookups := reports_that_matter(scenario):
        arguments = lookups[0].as_json()
        call = json.dumps({"tool": arguments.pop("action_type"), "args": arguments})
        return "\n".join([*lines, f"First reply {call}", f"Then reply {_ORDER_FORM}"])
    return "\n".join([*lines, f"Reply {_ORDER_FORM}"])


def _status_line(world: Warehouse, state: WarehouseState) -> str:
    if world.finished:
        return f"The needs are met, for {dollars(world.spent)}. The episode is over."
    if state.steps >= state.max_steps:
        return "No steps are left. The episode is over."
    left = state.max_steps - state.steps
    line = f"Steps left: {left}. Budget left: {dollars(world.remaining_budget)}."
    for product, steps in state.competing_bids_countdown.items():
        if steps:
            line += f" You have {count(steps, 'step')} before the rival buys {product}."
    return line


def _order(purchase: Purchase) -> dict[str, Any]:
    return {
        "supplier_name": purchase.offer.supplier.name,
        "product": purchase.offer.product,
        "quantity": purchase.quantity,
        "cost": purchase.cost / 100,
        "arrival_day": purchase.offer.lead_days,
    }


def _need(world: Warehouse, need: Need) -> dict[str, Any]:
    hidden = need.spiked and not world.has_called(GetDemandForecast(product=need.product))
    return {"product": need.product, "units": None if hidden else need.units, "by_day": need.by_day}


def _state(world: Warehouse, steps: int) -> WarehouseState:
    scenario, rival = world.scenario, world.scenario.rival
    return WarehouseState.model_validate(
        {
            **_books(world),
            "needs": [_need(world, need) for need in scenario.needs],
            "steps": steps,
            "competing_bids_countdown": (
                {scenario.needs[0].product: max(0, rival.at_step - steps)}
                if rival and rival.at_step
                else {}
            ),
        }
    )


@kept
def _books(world: Warehouse) -> dict[str, Any]:
    """As plain data, so that validation gives each observation objects of its own."""
    scenario = world.scenario
    return {
        "task_id": scenario.task_id,
        "task_type": scenario.task_type,
        "difficulty": TYPES[scenario.task_type][0],
        "goal_description": _goal(scenario),
        "suppliers": [supplier.name for supplier in scenario.suppliers],
        "inventory": {need.product: need.stock for need in scenario.needs},
        "max_steps": scenario.rules.max_steps,
        "orders_placed": [_order(p) for p in world.purchases if not p.replaces],
        "shipments_rerouted": [
            {"shipment_id": p.replaces.id, **_order(p)} for p in world.purchases if p.replaces
        ],
        "shipments_cancelled": [shipment.id for shipment in world.cancelled],
        "pending_shipments": [
            {
                "shipment_id": s.id,
                "supplier_name": s.supplier.name,
                "product": s.product,
                "quantity": s.quantity,
            }
            for s in world.pending
        ],
        "spent_budget": world.spent / 100,
        "remaining_budget": world.remaining_budget / 100,
    }
