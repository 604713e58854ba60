"""The warehouse: cover every need in time, at the least cost, in a supply crisis."""

from deskwork.families.supply_chain.actions import SupplyChainAction
from deskwork.families.supply_chain.family import SupplyChain, generate_task
from deskwork.families.supply_chain.scenario import Scenario
from deskwork.families.supply_chain.view import SupplyChainView

__all__ = ["Scenario", "SupplyChain", "SupplyChainAction", "SupplyChainView", "generate_task"]
