"""The warehouse: cover every need in time, at the least cost, in a supply crisis."""

from typing import TYPE_CHECKING

from deskwork.lazy import lazy_exports

if TYPE_CHECKING:
    from deskwork.families.supply_chain.actions import SupplyChainAction
    from deskwork.families.supply_chain.family import SupplyChain, generate_task
    from deskwork.families.supply_chain.scenarios.scenario import Scenario
    from deskwork.families.supply_chain.view import SupplyChainView
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "SupplyChainAction": "actions",
            "SupplyChain": "family",
            "generate_task": "family",
            "Scenario": "scenarios.scenario",
            "SupplyChainView": "view",
        },
    )

__all__ = ["Scenario", "SupplyChain", "SupplyChainAction", "SupplyChainView", "generate_task"]
