"""The built-in families' actions, as one type."""

from typing import Annotated

from pydantic import Field, RootModel

from deskwork.families.cards import CardsAction
from deskwork.families.case_law import CaseLawAction
from deskwork.families.policy import PolicyAction
from deskwork.families.supply_chain import SupplyChainAction

_BuiltInAction = SupplyChainAction | PolicyAction | CardsAction | CaseLawAction


class DeskworkAction(RootModel[Annotated[_BuiltInAction, Field(discriminator="action_type")]]):
    """Any built-in action: `DeskworkAction(action_type="get_inventory")`."""
