"""The names in play, for the forms."""

from typing import Any

from deskwork.core.guide import Guide, as_options


def guide(seen: Any) -> Guide:
    state = seen.state
    suppliers = as_options(state.suppliers)
    return Guide(
        tool="place_order" if state.difficulty == "easy" else "get_market_prices",
        options={
            "supplier_name": suppliers,
            "new_supplier": suppliers,
            "product": as_options(need.product for need in state.needs),
            "shipment_id": as_options(each.shipment_id for each in state.pending_shipments),
        },
        suggestions={"quantity": [str(need.units) for need in state.needs if need.units]},
    )
