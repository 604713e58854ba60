"""The facts of one warehouse task, hidden ones included. Money is in whole cents."""

from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any, Literal

from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.families.supply_chain.levels import RULES, Rules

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
Status = Literal["healthy", "delayed", "failed", "on_strike"]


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
class Supplier:
    name: str
    status: Status = "healthy"
    delay_days: int = 0
    defect_percent: int = 1

    @property
    def working(self) -> bool:
        return self.status in ("healthy", "delayed")


@dataclass(frozen=True, slots=True)
class Offer:
    supplier: Supplier
    product: str
    price: int
    usual_lead_days: int
    capacity: int

    @property
    def lead_days(self) -> int:
        return self.usual_lead_days + self.supplier.delay_days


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

    @cached_property
    def rules(self) -> Rules:
        return RULES[self.level]

    @property
    def shows_prices(self) -> bool:
        """Whether the briefing holds the price list. Level 2 always leaves one thing to look up."""
        return self.level == 1 or (self.level == 2 and self.needs[0].spiked)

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
    def least_cost(self) -> int:
        return sum(self.least_cost_of(product, units) for product, units in self.shortages.items())

    def least_cost_of(self, product: str, units: int) -> int:
        """Prices are linear, so filling from the cheapest usable offer upwards is exact."""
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
