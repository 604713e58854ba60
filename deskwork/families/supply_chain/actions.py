"""The warehouse's tools. Each docstring is the line that the model reads."""

from typing import Annotated, Literal

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from deskwork.core import Action, Name

_MOST_UNITS = 10**12


def _whole_units(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    """Take 5, 5.0 and "5" alike, and give one plain message for everything else."""
    try:
        if not isinstance(value, bool):
            return validate(value)
    except ValidationError as error:
        if error.errors()[0]["type"] == "less_than_equal":
            raise
    raise ValueError("should be a whole number above zero")


Quantity = Annotated[int, Field(gt=0, le=_MOST_UNITS), WrapValidator(_whole_units)]


class GetInventory(Action):
    """Stock on hand, and what you have ordered."""

    action_type: Literal["get_inventory"] = "get_inventory"


class CheckSupplierStatus(Action):
    """Whether a supplier is working, with today's lead times and capacity."""

    action_type: Literal["check_supplier_status"] = "check_supplier_status"
    supplier_name: Name


class GetDemandForecast(Action):
    """A product's daily demand, and how many units are needed."""

    action_type: Literal["get_demand_forecast"] = "get_demand_forecast"
    product: Name


class GetPendingShipments(Action):
    """Which booked shipments are moving and which are stranded."""

    action_type: Literal["get_pending_shipments"] = "get_pending_shipments"


class GetMarketPrices(Action):
    """Every supplier's prices and usual lead times."""

    action_type: Literal["get_market_prices"] = "get_market_prices"


class GetQualityReport(Action):
    """Every supplier's defect rate."""

    action_type: Literal["get_quality_report"] = "get_quality_report"


class GetCompetingBids(Action):
    """What rival buyers are about to take."""

    action_type: Literal["get_competing_bids"] = "get_competing_bids"


class PlaceOrder(Action):
    """Buy units of a product."""

    action_type: Literal["place_order"] = "place_order"
    supplier_name: Name
    product: Name
    quantity: Quantity


class RerouteShipment(Action):
    """Replace a booked shipment with the same goods from another supplier, at its price."""

    action_type: Literal["reroute_shipment"] = "reroute_shipment"
    shipment_id: Name
    new_supplier: Name


class CancelShipment(Action):
    """Drop a booked shipment, free of charge."""

    action_type: Literal["cancel_shipment"] = "cancel_shipment"
    shipment_id: Name


Lookup = (
    GetInventory
    | CheckSupplierStatus
    | GetDemandForecast
    | GetPendingShipments
    | GetMarketPrices
    | GetQualityReport
    | GetCompetingBids
)
Deal = PlaceOrder | RerouteShipment | CancelShipment
SupplyChainAction = Lookup | Deal
