"""The names in play, for the forms."""

from functools import partial
from typing import Any

from deskwork.core.guide import Guide, as_options
from deskwork.families.supply_chain.console.suppliers import gathered


def _first_tool(seen: Any) -> str:
    if seen.level == 1:
        return "place_order"
    spiked = seen.level == 2 and seen.state.task_type == "demand_spike"
    return "get_demand_forecast" if spiked else "get_market_prices"


def guide(seen: Any) -> Guide:
    state = seen.state
    suppliers = as_options(state.suppliers)
    return Guide(
        tool=_first_tool(seen),
        options={
            "supplier_name": suppliers,
            "new_supplier": suppliers,
            "product": as_options(need.product for need in state.needs),
            "shipment_id": as_options(each.shipment_id for each in state.pending_shipments),
        },
        suggestions={"quantity": [str(need.units) for need in state.needs if need.units]},
        refusal=seen.text.partition("\n")[0] if seen.text.startswith("Order ") else None,
        notes=partial(gathered, state.suppliers),
    )
