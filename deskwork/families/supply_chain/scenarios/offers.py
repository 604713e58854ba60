"""Who sells what, and on which terms. Money is in whole cents."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Status = Literal["healthy", "delayed", "failed", "on_strike"]


@dataclass(frozen=True, slots=True)
class Supplier:
    name: str
    status: Status = "healthy"
    delay_days: int = 0
    defect_percent: int = 1
    fee: int = 0
    """For delivery, paid once however much is ordered."""

    @property
    def working(self) -> bool:
        return self.status in ("healthy", "delayed")


class Volume(NamedTuple):
    """A lower price for every unit, once this many are ordered."""

    units: int
    price: int


@dataclass(frozen=True, slots=True)
class Offer:
    supplier: Supplier
    product: str
    price: int
    usual_lead_days: int
    capacity: int
    """At levels 4 and 5 it is the supplier's, which all its offers share."""
    minimum: int = 1
    volume: Volume | None = None

    @property
    def lead_days(self) -> int:
        return self.usual_lead_days + self.supplier.delay_days

    def bill(self, units: int) -> int:
        """The price of all the units ordered under this offer, without the supplier's fee."""
        volume = self.volume
        return units * (volume.price if volume and units >= volume.units else self.price)
