"""The facts of one warehouse task, hidden ones included. Money is in whole cents."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from operator import attrgetter
from typing import Any, Literal

from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.families.supply_chain.levels import RULES, Rules
from deskwork.families.supply_chain.scenarios.offers import Offer, Supplier
from deskwork.families.supply_chain.scenarios.optimum import Plan, cheapest_plan

TaskType = Literal[
    "reorder",
    "reroute",
    "demand_spike",
    "price_negotiation",
    "multi_product_crisis",
    "port_strike",
    "quality_control",
    "competing_buyer",
]


def dollars(cents: int) -> str:
    return f"${cents / 100:,.2f}"


@dataclass(frozen=True, slots=True)
class Need:
    """Units that must arrive by a day, on top of the stock."""

    product: str
    units: int
    by_day: int
    stock: int
    daily_demand: int
    normal_demand: int | None = None
    """Set where demand has spiked. Then only the forecast shows `units`."""

    @property
    def spiked(self) -> bool:
        return self.normal_demand is not None


@dataclass(frozen=True, slots=True)
class Shipment:
    """Goods booked before the episode, and not paid from its budget."""

    id: str
    supplier: Supplier
    product: str
    quantity: int
    due_day: int


@dataclass(frozen=True, slots=True)
class Bid:
    offer: Offer
    units: int

    def __str__(self) -> str:
        return f"{self.units} {self.offer.product} from {self.offer.supplier.name}"


@dataclass(frozen=True, slots=True)
class Rival:
    """A buyer of the key product, whose bids take capacity when step `at_step` ends."""

    name: str
    bids: tuple[Bid, ...]
    at_step: int
    """At levels 4 and 5 it is 0: the bids are served before any order."""


@dataclass(frozen=True, slots=True)
class Disruption:
    """News that comes when the needs are first covered."""

    failing: str | None
    """A supplier, whose orders are then cancelled and refunded."""
    rise: tuple[str, int] | None
    """A product, and how many more units of it are then needed."""


@dataclass(frozen=True)
class Scenario:
    """A set of needs under a budget. The first need is the key one."""

    task_id: int
    task_type: TaskType
    budget: int
    needs: tuple[Need, ...]
    suppliers: tuple[Supplier, ...]
    offers: tuple[Offer, ...]
    shipments: tuple[Shipment, ...] = ()
    defect_limit: int | None = None
    rival: Rival | None = None
    level: int = DEFAULT_LEVEL
    disruption: Disruption | None = None

    @cached_property
    def rules(self) -> Rules:
        return RULES[self.level]

    @property
    def shows_prices(self) -> bool:
        """Whether the briefing holds the price list. Level 2 always leaves one thing to look up."""
        return self.level == 1 or (self.level == 2 and self.needs[0].spiked)

    @property
    def budget_is_a_clue(self) -> bool:
        """Whether it is so tight that refusals alone would rule out every dear offer."""
        return self.level == DEFAULT_LEVEL and self.task_type == "price_negotiation"

    def need(self, product: str) -> Need:
        return next(need for need in self.needs if need.product == product)

    def supplier(self, name: str) -> Supplier:
        return next(supplier for supplier in self.suppliers if supplier.name == name)

    def shipment(self, shipment_id: str) -> Shipment:
        return next(shipment for shipment in self.shipments if shipment.id == shipment_id)

    def offers_of(self, product: str) -> list[Offer]:
        return [offer for offer in self.offers if offer.product == product]

    def passes_quality(self, supplier: Supplier) -> bool:
        return self.defect_limit is None or supplier.defect_percent <= self.defect_limit

    def delivers(self, supplier: Supplier) -> bool:
        """Whether this supplier's goods arrive at all, and sound."""
        return supplier.working and self.passes_quality(supplier)

    @cached_property
    def _kept(self) -> dict[str, Any]:
        """What the functions marked `kept` have worked out."""
        return {}

    @cached_property
    def bad_shipments(self) -> tuple[Shipment, ...]:
        """The stranded and the defective ones, which must be rerouted or cancelled."""
        return tuple(s for s in self.shipments if not self.delivers(s.supplier))

    @cached_property
    def sound_shipments(self) -> tuple[Shipment, ...]:
        return tuple(s for s in self.shipments if self.delivers(s.supplier))

    @cached_property
    def shortages(self) -> dict[str, int]:
        """The units to buy of each product, once the sound shipments are counted."""
        short = {need.product: need.units for need in self.needs}
        for shipment in self.sound_shipments:
            short[shipment.product] -= shipment.quantity
        return short

    @cached_property
    def disrupted(self) -> "Scenario":
        """The facts once the news has come."""
        if (news := self.disruption) is None:
            return self
        product, extra = news.rise or ("", 0)

        def now(supplier: Supplier) -> Supplier:
            return replace(supplier, status="failed") if supplier.name == news.failing else supplier

        return replace(
            self,
            needs=tuple(
                replace(need, units=need.units + extra) if need.product == product else need
                for need in self.needs
            ),
            suppliers=tuple(map(now, self.suppliers)),
            offers=tuple(
                replace(o, supplier=now(o.supplier)) if o.supplier.name == news.failing else o
                for o in self.offers
            ),
            disruption=None,
        )

    @cached_property
    def room(self) -> dict[str, int]:
        """At levels 4 and 5, the units that each supplier can ship once a rival is served."""
        room = {offer.supplier.name: offer.capacity for offer in self.offers}
        for bid in self.rival.bids if self.rival else ():
            room[bid.offer.supplier.name] -= bid.units
        return room

    def cheapest_plan(
        self, bought: Mapping[Offer, int], only: str | None = None, limit: float = inf
    ) -> Plan | None:
        """At levels 4 and 5, the best orders to add: for every product, or `only` for one."""
        usable = self._usable_offers
        missing = {
            product: max(0, short - sum(bought.get(offer, 0) for offer in usable[product]))
            for product, short in self.shortages.items()
            if only in (None, product)
        }
        offers = [offer for product in missing for offer in usable[product]]
        return cheapest_plan(missing, offers, self.room, bought, limit)

    @cached_property
    def least_cost(self) -> int:
        if self.rules.coupled:
            if (plan := self.disrupted.cheapest_plan({})) is None:
                raise ValueError(f"task {self.task_id} cannot be solved: too little is on offer")
            return plan.cost
        return sum(self.least_cost_of(product, units) for product, units in self.shortages.items())

    def least_cost_of(self, product: str, units: int) -> int:
        """Up to level 3 prices are linear, so filling from the cheapest usable offer is exact."""
        cost = 0
        for offer in self._usable_offers[product]:
            taken = min(units, offer.capacity)
            cost += taken * offer.price
            units -= taken
        if units:
            raise ValueError(f"task {self.task_id} cannot be solved: too little {product} on offer")
        return cost

    @cached_property
    def _usable_offers(self) -> dict[str, list[Offer]]:
        by_day = {need.product: need.by_day for need in self.needs}
        usable: dict[str, list[Offer]] = {product: [] for product in by_day}
        for offer in sorted(self.offers, key=attrgetter("price")):
            if offer.lead_days <= by_day.get(offer.product, -1) and self.delivers(offer.supplier):
                usable[offer.product].append(offer)
        return usable
