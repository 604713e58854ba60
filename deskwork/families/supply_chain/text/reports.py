"""What each lookup tool says."""

from typing import assert_never

from deskwork.families.supply_chain.actions import (
    CheckSupplierStatus,
    GetCompetingBids,
    GetDemandForecast,
    GetInventory,
    GetMarketPrices,
    GetPendingShipments,
    GetQualityReport,
    Lookup,
)
from deskwork.families.supply_chain.scenarios.offers import Offer, Supplier
from deskwork.families.supply_chain.scenarios.scenario import Need, Scenario, Shipment, dollars
from deskwork.families.supply_chain.world import Warehouse, kept


def report(world: Warehouse, lookup: Lookup, step: int) -> str:
    scenario = world.scenario
    match lookup:
        case GetInventory():
            return _inventory(world)
        case CheckSupplierStatus():
            return _status(world, scenario.supplier(lookup.supplier_name))
        case GetDemandForecast():
            return _forecast(scenario.need(lookup.product))
        case GetPendingShipments():
            return _listed("Booked shipments:", [_progress(s) for s in world.pending])
        case GetMarketPrices():
            return short_prices(scenario) if scenario.rules.one_order else _prices(scenario)
        case GetQualityReport():
            return _quality(world)
        case GetCompetingBids():
            return _bids(world, step)
        case _:
            assert_never(lookup)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def describe_shipment(shipment: Shipment) -> str:
    return f"{shipment.id} ({shipment.quantity} {shipment.product} from {shipment.supplier.name})"


def describe_status(supplier: Supplier) -> str:
    return {
        "healthy": "is healthy",
        "delayed": f"is delayed by {count(supplier.delay_days, 'day')}",
        "failed": "has failed",
        "on_strike": "is on strike",
    }[supplier.status]


def describe_news(world: Warehouse) -> str:
    news, lines = world.scenario.disruption, []
    assert news
    if name := news.failing:
        lost = [p for p in world.purchases if p.offer.supplier.name == name]
        goods = ", ".join(f"{p.quantity} {p.offer.product}" for p in lost)
        refund = dollars(sum(p.cost for p in lost))
        effect = f"Your orders with it ({goods}) are cancelled, and {refund} is refunded."
        lines.append(f"{name} has failed. {effect if lost else 'You had no order with it.'}")
    if news.rise:
        need = world.scenario.disrupted.need(news.rise[0])
        lines.append(
            f"Demand has risen: the need for {need.product} goes up by {news.rise[1]}, "
            f"to {need.units} units by day {need.by_day}."
        )
    return _listed("NEWS:", lines)


def _listed(heading: str, lines: list[str]) -> str:
    return "\n- ".join([heading, *lines]) if lines else f"{heading} none."


def _inventory(world: Warehouse) -> str:
    stock = [f"{need.product}: {need.stock} units" for need in world.scenario.needs]
    ordered = [
        f"{p.quantity} {p.offer.product} from {p.offer.supplier.name}, due day {p.offer.lead_days}"
        for p in world.purchases
    ]
    return f"{_listed('In stock:', stock)}\n{_listed('Ordered:', ordered)}"


def _status(world: Warehouse, supplier: Supplier) -> str:
    heading = f"{supplier.name} {describe_status(supplier)}."
    if not supplier.working:
        return f"{heading} It takes no orders, and its shipments are stranded."
    if world.scenario.rules.coupled:
        return _shared_status(world, supplier, heading)
    return _listed(
        f"{heading} Today it offers:",
        [
            f"{offer.product}: {dollars(offer.price)} a unit, {count(offer.lead_days, 'day')}, "
            f"up to {world.capacity_left(offer)} units"
            for offer in world.scenario.offers
            if offer.supplier.name == supplier.name
        ],
    )


def _shared_status(world: Warehouse, supplier: Supplier, heading: str) -> str:
    offers = [offer for offer in world.scenario.offers if offer.supplier == supplier]
    left = offers[0].capacity - sum(world.bought[offer] for offer in offers)
    rival = ", before any rival's bid" if world.scenario.rival else ""
    return _listed(
        f"{heading} It can ship {count(left, 'more unit')} in all{rival}. Today it offers:",
        [f"{o.product}: {dollars(o.price)} a unit, {count(o.lead_days, 'day')}" for o in offers],
    )


def _forecast(need: Need) -> str:
    spike = f", up from the normal {need.normal_demand}" if need.spiked else ""
    return (
        f"Demand for {need.product} is {need.daily_demand} units a day{spike}. "
        f"On top of the stock, you need {need.units} units by day {need.by_day}."
    )


def _progress(shipment: Shipment) -> str:
    supplier = shipment.supplier
    if supplier.working:
        return f"{describe_shipment(shipment)}: in transit, due day {shipment.due_day}"
    where = " in port" if supplier.status == "on_strike" else ""
    return (
        f"{describe_shipment(shipment)}: stranded{where}, "
        f"since {supplier.name} {describe_status(supplier)}"
    )


def short_prices(scenario: Scenario) -> str:
    """The list of levels 1 and 2, which hides nothing. Its prices are whole dollars."""

    def line(offer: Offer) -> str:
        terms = f"{offer.supplier.name}: ${offer.price // 100}, {count(offer.lead_days, 'day')}"
        if not offer.supplier.working:
            return f"{terms}, but it {describe_status(offer.supplier)}"
        if not scenario.passes_quality(offer.supplier):
            return f"{terms}, but its goods are defective"
        return terms if offer.capacity else f"{terms}, but a rival has bought it all"

    return _listed("Prices:", list(map(line, scenario.offers)))


@kept
def _prices(scenario: Scenario) -> str:
    lists = [
        _listed(
            f"{need.product}:",
            [
                f"{offer.supplier.name}: {dollars(offer.price)} a unit, "
                f"usually {count(offer.usual_lead_days, 'day')}{_terms(offer)}"
                for offer in scenario.offers_of(need.product)
            ],
        )
        for need in scenario.needs
    ]
    if scenario.rules.coupled:
        fees = [f"{supplier.name}: {dollars(supplier.fee)}" for supplier in scenario.suppliers]
        lists.append(_listed("Delivery fees:", fees))
    caveat = "This list shows no delays, closures or capacity: check a supplier before you order."
    return "\n".join(["Market prices.", *lists, caveat])


def _terms(offer: Offer) -> str:
    terms = f", minimum {offer.minimum}" if offer.minimum > 1 else ""
    if volume := offer.volume:
        terms += f", {dollars(volume.price)} a unit for {volume.units} or more"
    return terms


def _quality(world: Warehouse) -> str:
    scenario = world.scenario
    limit = "no limit" if scenario.defect_limit is None else f"limit {scenario.defect_limit}%"
    rates = [f"{supplier.name}: {supplier.defect_percent}%" for supplier in scenario.suppliers]
    defective = [
        f"{describe_shipment(shipment)} is defective."
        for shipment in world.pending
        if not scenario.passes_quality(shipment.supplier)
    ]
    return "\n".join([_listed(f"Defect rates ({limit}):", rates), *defective])


def _bids(world: Warehouse, step: int) -> str:
    rival = world.scenario.rival
    if rival is None:
        return "No rival is bidding."
    if world.scenario.rules.coupled:
        return _listed(f"{rival.name} is served before you. It takes:", list(map(str, rival.bids)))
    if world.rival_took:
        return _listed(f"{rival.name} has taken:", [str(bid) for bid in world.rival_took])
    return _listed(
        f"This is step {step}. When step {rival.at_step} ends, {rival.name} will take:",
        [f"{bid}, out of {world.capacity_left(bid.offer)}" for bid in rival.bids],
    )
