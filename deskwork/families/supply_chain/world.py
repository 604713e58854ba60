"""A scenario, and what the agent has done in it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar

from deskwork.families.supply_chain.actions import (
    GetCompetingBids,
    GetDemandForecast,
    GetMarketPrices,
    GetPendingShipments,
    GetQualityReport,
    Lookup,
    SupplyChainAction,
)
from deskwork.families.supply_chain.scenarios.offers import Offer
from deskwork.families.supply_chain.scenarios.scenario import Bid, Scenario, Shipment

FREE_REPEATS = 2

CallKey = tuple[object, ...]
T = TypeVar("T")
Subject = TypeVar("Subject", Scenario, "Warehouse")


def call_key(action: SupplyChainAction) -> CallKey:
    return tuple(vars(action).values())


def kept(work_out: Callable[[Subject], T]) -> Callable[[Subject], T]:
    """Works a thing out once for a scenario, or for a warehouse between two deals.

    A function of a warehouse must not read `calls`, which is all that a lookup changes.
    """
    name = work_out.__qualname__

    @wraps(work_out)
    def recall(subject: Subject) -> T:
        known: dict[str, T] = subject._kept
        if name not in known:
            known[name] = work_out(subject)
        return known[name]

    return recall


@dataclass(frozen=True, slots=True)
class Purchase:
    """An order, or the replacement of a rerouted shipment."""

    offer: Offer
    quantity: int
    cost: int
    """What it added to the bill, with any fee, and less what a volume price took off."""
    in_time: bool
    timely_insight: bool
    """Made after reading the quality report that matters, or before the rival."""
    replaces: Shipment | None = None


@dataclass(frozen=True, slots=True)
class Warehouse:
    scenario: Scenario
    pending: tuple[Shipment, ...]
    purchases: tuple[Purchase, ...] = ()
    cancelled: tuple[Shipment, ...] = ()
    calls: tuple[CallKey, ...] = ()
    """Every valid call, with its names spelled as the scenario spells them."""
    rival_took: tuple[Bid, ...] = ()
    overdrafts: int = 0
    """Orders refused for their cost, where the budget is a clue."""
    _kept: dict[str, Any] = field(default_factory=dict, init=False, compare=False, repr=False)

    def after_calling(self, action: SupplyChainAction) -> "Warehouse":
        calls = (*self.calls, call_key(action))
        world = Warehouse(
            self.scenario,
            self.pending,
            self.purchases,
            self.cancelled,
            calls,
            self.rival_took,
            self.overdrafts,
        )
        world._kept.update(self._kept)
        return world

    @property
    @kept
    def spent(self) -> int:
        return sum(purchase.cost for purchase in self.purchases)

    @property
    def remaining_budget(self) -> int:
        return self.scenario.budget - self.spent

    @property
    @kept
    def waiting(self) -> list[Shipment]:
        """The bad shipments that are still to be handled."""
        return [s for s in self.pending if not self.scenario.delivers(s.supplier)]

    @property
    @kept
    def finished(self) -> bool:
        return not self.waiting and self.covered

    @property
    def covered(self) -> bool:
        return not any(self._missing().values())

    @property
    @kept
    def bought(self) -> Counter[Offer]:
        """The units ordered under each offer."""
        units = Counter[Offer]()
        for purchase in self.purchases:
            units[purchase.offer] += purchase.quantity
        return units

    def cost_of(self, offer: Offer, quantity: int) -> int:
        """Terms apply to all the orders together, so dividing an order changes nothing."""
        had, supplier = self.bought[offer], offer.supplier
        is_first = all(purchase.offer.supplier != supplier for purchase in self.purchases)
        return offer.bill(had + quantity) - offer.bill(had) + supplier.fee * is_first

    def has_called(self, action: SupplyChainAction) -> bool:
        return call_key(action) in self.calls

    def missing(self, product: str) -> int:
        """Units of a need that nothing sound and in time covers yet."""
        return self._missing()[product]

    @property
    def closed(self) -> bool:
        """Whether the agent's own deals have ended the episode."""
        if self.scenario.rules.one_order:
            return self.finished or any(call[0] == "place_order" for call in self.calls)
        return self.finished

    def is_over(self, steps: int) -> bool:
        return self.closed or steps >= self.scenario.rules.max_steps

    @kept
    def _missing(self) -> dict[str, int]:
        missing = {need.product: need.units for need in self.scenario.needs}
        for purchase in self.purchases:
            if purchase.in_time:
                missing[purchase.offer.product] -= purchase.quantity
        for shipment in self.pending:
            if self.scenario.delivers(shipment.supplier):
                missing[shipment.product] -= shipment.quantity
        return {product: max(0, units) for product, units in missing.items()}

    def capacity_left(self, offer: Offer) -> int:
        if self.scenario.rules.coupled:
            ours = sum(p.quantity for p in self.purchases if p.offer.supplier == offer.supplier)
            return self.scenario.room[offer.supplier.name] - ours
        ours = self.bought[offer]
        theirs = sum(bid.units for bid in self.rival_took if bid.offer == offer)
        return offer.capacity - ours - theirs


def reports_that_matter(scenario: Scenario) -> list[Lookup]:
    """The lookups that bear on a scenario. The goal and the booked shipments show which."""
    reports: list[Lookup] = [] if scenario.shows_prices else [GetMarketPrices()]
    if scenario.rival:
        reports.append(GetCompetingBids())
    if scenario.defect_limit is not None and not scenario.rules.one_order:
        reports.append(GetQualityReport())
    if scenario.shipments:
        reports.append(GetPendingShipments())
    reports += [GetDemandForecast(product=need.product) for need in scenario.needs if need.spiked]
    return reports
