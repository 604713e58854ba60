"""A policy that solves every task, and uses a fact only after the tool that shows it."""

from deskwork.families.supply_chain.actions import (
    CancelShipment,
    CheckSupplierStatus,
    GetInventory,
    PlaceOrder,
    RerouteShipment,
    SupplyChainAction,
)
from deskwork.families.supply_chain.scenarios.scenario import Need
from deskwork.families.supply_chain.world import Warehouse, reports_that_matter


def reference(world: Warehouse) -> SupplyChainAction:
    for report in reports_that_matter(world.scenario):
        if not world.has_called(report):
            return report
    if world.scenario.rules.coupled:
        return _planned(world)
    # The contested need is the first, so it is bought before the rival moves.
    for need in world.scenario.needs:
        if action := _towards(world, need):
            return action
    return _tidy_up(world)


def _tidy_up(world: Warehouse) -> SupplyChainAction:
    if world.waiting:
        return CancelShipment(shipment_id=world.waiting[0].id)
    # Only after another player's mistakes: nothing that is left can be bought.
    return GetInventory()


def _planned(world: Warehouse) -> SupplyChainAction:
    """Check every plausible supplier, and then follow the cheapest plan for today's facts."""
    scenario = world.scenario
    for offer in scenario.offers:
        listed_in_time = offer.usual_lead_days <= scenario.need(offer.product).by_day
        if listed_in_time and scenario.passes_quality(offer.supplier):
            check = CheckSupplierStatus(supplier_name=offer.supplier.name)
            if not world.has_called(check):
                return check
    plan = scenario.cheapest_plan(world.bought)
    if world.waiting or not plan or not plan.orders:
        return _tidy_up(world)
    offer, units = plan.orders[0]
    return PlaceOrder(supplier_name=offer.supplier.name, product=offer.product, quantity=units)


def _towards(world: Warehouse, need: Need) -> SupplyChainAction | None:
    """Go up the price list, checking each plausible supplier, and buy from the first that fits."""
    scenario, missing = world.scenario, world.missing(need.product)
    if not missing:
        return None
    for offer in sorted(scenario.offers_of(need.product), key=lambda offer: offer.price):
        name = offer.supplier.name
        if offer.usual_lead_days > need.by_day or not scenario.passes_quality(offer.supplier):
            continue
        check = CheckSupplierStatus(supplier_name=name)
        if not scenario.rules.one_order and not world.has_called(check):
            return check
        units = min(missing, world.capacity_left(offer), world.remaining_budget // offer.price)
        if not units or not offer.supplier.working or offer.lead_days > need.by_day:
            continue
        for shipment in world.waiting:
            if shipment.product == need.product and shipment.quantity <= units:
                return RerouteShipment(shipment_id=shipment.id, new_supplier=name)
        return PlaceOrder(supplier_name=name, product=need.product, quantity=units)
    return None
