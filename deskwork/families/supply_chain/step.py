"""The simulation: what one call does to the warehouse."""

from dataclasses import replace
from typing import get_args

from deskwork.core import Invalid, Transition
from deskwork.core.names import find_name, unknown_name
from deskwork.families.supply_chain.actions import (
    CancelShipment,
    Deal,
    GetQualityReport,
    PlaceOrder,
    RerouteShipment,
    SupplyChainAction,
)
from deskwork.families.supply_chain.scenarios.scenario import Bid, Scenario, Shipment, dollars
from deskwork.families.supply_chain.text.reports import (
    describe_news,
    describe_shipment,
    describe_status,
    report,
)
from deskwork.families.supply_chain.world import Purchase, Warehouse

_DEALS = {deal.model_fields["action_type"].default for deal in get_args(Deal)}


class _MistakeError(Exception):
    """A call that makes no sense here. It costs a step and changes nothing."""


def step(
    world: Warehouse, action: SupplyChainAction | Invalid, number: int
) -> Transition[Warehouse]:
    """Apply step `number`. The agent moves first. Then comes any news, and the rival."""
    error = None
    try:
        if isinstance(action, Invalid):
            raise _MistakeError(action.reason)
        world, message = _apply(world, _with_known_names(world.scenario, action), number)
    except _MistakeError as mistake:
        error = str(mistake)
        tool = action.tool if isinstance(action, Invalid) else action.action_type
        message = f"{'Order failed' if tool in _DEALS else 'Error'}: {error}"

    if world.scenario.disruption and world.covered:
        message += f"\n{describe_news(world)}"
        world = _disrupted(world)
    done, rival = world.closed, world.scenario.rival
    if rival and number == rival.at_step and not done:
        taken = (
            Bid(bid.offer, min(bid.units, world.capacity_left(bid.offer))) for bid in rival.bids
        )
        world = replace(world, rival_took=tuple(taken))
        message += f"\n{rival.name} has now taken the capacity that it bid for."
    return Transition(world, message, done, error)


def _disrupted(world: Warehouse) -> Warehouse:
    scenario = world.scenario.disrupted
    standing = (p for p in world.purchases if scenario.supplier(p.offer.supplier.name).working)
    return replace(world, scenario=scenario, purchases=tuple(standing))


def _with_known_names(scenario: Scenario, action: SupplyChainAction) -> SupplyChainAction:
    """The call with each name as the scenario spells it."""
    spelled = {}
    for argument, given in vars(action).items():
        if argument in ("supplier_name", "new_supplier"):
            kind, names = "supplier", [supplier.name for supplier in scenario.suppliers]
        elif argument == "product":
            kind, names = "product", [need.product for need in scenario.needs]
        elif argument == "shipment_id":
            kind, names = "shipment", [shipment.id for shipment in scenario.shipments]
        else:
            continue
        if given not in names:
            spelled[argument] = find_name(given, names)
            if spelled[argument] is None:
                raise _MistakeError(unknown_name(kind, given, names))
    return action.model_copy(update=spelled) if spelled else action


def _apply(world: Warehouse, action: SupplyChainAction, number: int) -> tuple[Warehouse, str]:
    world = world.after_calling(action)
    match action:
        case PlaceOrder():
            return _buy(world, action.supplier_name, action.product, action.quantity)
        case RerouteShipment():
            shipment = _pending(world, action.shipment_id)
            if shipment.supplier.name == action.new_supplier:
                raise _MistakeError(f"{shipment.id} already comes from {action.new_supplier}.")
            return _buy(world, action.new_supplier, shipment.product, shipment.quantity, shipment)
        case CancelShipment():
            shipment = _pending(world, action.shipment_id)
            pending = tuple(other for other in world.pending if other is not shipment)
            world = replace(world, pending=pending, cancelled=(*world.cancelled, shipment))
            return world, f"SUCCESS: cancelled {describe_shipment(shipment)}."
        case _:
            return world, report(world, action, number)


def _pending(world: Warehouse, shipment_id: str) -> Shipment:
    shipment = world.scenario.shipment(shipment_id)
    if shipment not in world.pending:
        handled = "cancelled" if shipment in world.cancelled else "rerouted"
        raise _MistakeError(f"{shipment.id} was already {handled}.")
    return shipment


def _buy(
    world: Warehouse, name: str, product: str, quantity: int, replaces: Shipment | None = None
) -> tuple[Warehouse, str]:
    scenario = world.scenario
    supplier = scenario.supplier(name)
    offer = next((o for o in scenario.offers_of(product) if o.supplier.name == name), None)
    if not supplier.working:
        return world, f"Order failed: {name} {describe_status(supplier)} and takes no orders."
    if offer is None:
        return world, f"Order failed: {name} does not sell {product}."
    if not scenario.passes_quality(supplier):
        return world, (
            f"Order REJECTED: {name} has {supplier.defect_percent}% defects, "
            f"above the limit of {scenario.defect_limit}%."
        )
    if quantity > (left := world.capacity_left(offer)):
        return world, f"Order failed: {name} can supply {left} {product}, not {quantity}."
    if world.bought[offer] + quantity < offer.minimum:
        return world, f"Order failed: {name} sells at least {offer.minimum} {product}."
    if (cost := world.cost_of(offer, quantity)) > world.remaining_budget:
        refusal = (
            f"Order failed: {quantity} {product} from {name} cost {dollars(cost)}, "
            f"and the budget has {dollars(world.remaining_budget)} left."
        )
        if not scenario.budget_is_a_clue:
            return world, refusal
        world = replace(world, overdrafts=world.overdrafts + 1)
        return world, f"{refusal} Money is tight, so each order over the budget costs marks."

    by_day = scenario.need(product).by_day
    in_time = offer.lead_days <= by_day
    purchase = Purchase(offer, quantity, cost, in_time, _has_timely_insight(world), replaces)
    pending = tuple(shipment for shipment in world.pending if shipment is not replaces)
    world = replace(world, pending=pending, purchases=(*world.purchases, purchase))
    deed = f"rerouted {replaces.id}, buying" if replaces else "ordered"
    timing = "in time" if in_time else f"too late for day {by_day}"
    paid = f"for {dollars(cost)}" if cost >= 0 else f"and got {dollars(-cost)} back"
    return world, (
        f"SUCCESS: {deed} {quantity} {product} from {name} {paid}. "
        f"They arrive on day {offer.lead_days}, {timing}."
    )


def _has_timely_insight(world: Warehouse) -> bool:
    if world.scenario.rival:
        return not world.rival_took
    return world.scenario.defect_limit is not None and world.has_called(GetQualityReport())
