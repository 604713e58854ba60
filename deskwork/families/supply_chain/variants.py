"""Variations that must make no difference, for the audit's leak and fairness checks."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from deskwork.core import RawAction
from deskwork.families.supply_chain.actions import Deal, SupplyChainAction
from deskwork.families.supply_chain.scenarios.offers import Status, Supplier
from deskwork.families.supply_chain.scenarios.scenario import Bid, Disruption, Need, Scenario

_STATUSES: tuple[Status, ...] = ("healthy", "delayed", "failed", "on_strike")


def with_other_secrets(scenario: Scenario, rng: Random) -> Scenario:
    """Redraw everything that takes a tool call to learn."""
    if scenario.shows_prices:
        # The briefing holds all but the demand.
        return replace(scenario, needs=tuple(map(_with_other_demand, scenario.needs)))
    suppliers = {
        old: Supplier(old.name, rng.choice(_STATUSES), rng.randint(0, 9), rng.randint(0, 12))
        for old in scenario.suppliers
    }
    offers = tuple(
        replace(
            offer,
            supplier=suppliers[offer.supplier],
            price=offer.price + rng.randint(1, 99),
            usual_lead_days=rng.randint(1, 9),
            capacity=offer.capacity + 1,
        )
        for offer in scenario.offers
    )
    # A sound shipment never covers a whole need, so only a smaller one may change its state.
    shipments = tuple(
        replace(s, supplier=suppliers[s.supplier])
        if s.quantity * len(scenario.shipments) < scenario.need(s.product).units
        else s
        for s in scenario.shipments
    )
    rival = scenario.rival
    if rival:
        rival = replace(rival, bids=(Bid(rng.choice(offers), rng.randint(1, 99)),))
    return replace(
        scenario,
        suppliers=tuple(suppliers.values()),
        offers=offers,
        shipments=shipments,
        needs=tuple(map(_with_other_demand, scenario.needs)),
        rival=rival,
        disruption=scenario.disruption and Disruption(None, (scenario.needs[0].product, 9)),
    )


def _with_other_demand(need: Need) -> Need:
    units = need.units * 2 if need.spiked else need.units
    return replace(need, units=units, daily_demand=need.daily_demand * 2)


def reworded(solution: Sequence[SupplyChainAction], rng: Random) -> list[RawAction]:
    """The same deals, shuffled, with no lookups, names in capitals and quantities as floats."""
    deals: list[SupplyChainAction] = [action for action in solution if isinstance(action, Deal)]
    places = {_subject(deal): rng.random() for deal in deals}
    deals.sort(key=lambda deal: places[_subject(deal)])
    return [
        {
            argument: float(value) if isinstance(value, int) else value.upper().replace("_", " ")
            for argument, value in vars(deal).items()
        }
        for deal in deals
    ]


def _subject(deal: SupplyChainAction) -> tuple[str, ...]:
    """Orders under one offer keep their order, since only the first must reach its minimum."""
    return tuple(value for value in vars(deal).values() if isinstance(value, str))
