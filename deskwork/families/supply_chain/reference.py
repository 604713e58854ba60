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
    # The contested need is the first, so it is bought before the rival moves.
    for need in world.scenario.needs:
        if action := _towards(world, need):
            return action
    if world.waiting:
        return CancelShipment(shipment_id=world.waiting[0].id)
    # Only after another player's mistakes: nothing that is left can be bought.
    return GetInventory()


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
