"""The public types."""

from typing import Annotated, Any

from pydantic import Field, RootModel

from deskwork.core import Layer, Observation, State, StepResult
from deskwork.families import BUILT_IN
from deskwork.families.cards import CardsAction
from deskwork.families.case_law import CaseLawAction
from deskwork.families.policy import PolicyAction
from deskwork.families.supply_chain import SupplyChainAction

__all__ = [
    "CardsAction",
    "CaseLawAction",
    "DeskworkAction",
    "DeskworkObservation",
    "DeskworkState",
    "Layer",
    "PolicyAction",
    "StepResult",
    "SupplyChainAction",
    "read_result",
]

DeskworkObservation = Observation
DeskworkState = State
_BuiltInAction = SupplyChainAction | PolicyAction | CardsAction | CaseLawAction


class DeskworkAction(RootModel[Annotated[_BuiltInAction, Field(discriminator="action_type")]]):
    """Any built-in action: `DeskworkAction(action_type="get_inventory")`."""


def read_result(payload: dict[str, Any]) -> StepResult:
    """A result from the wire, with the observation as its family's own type."""
    seen = payload["observation"]
    name = seen.get("family")
    model = BUILT_IN.family(name).observation if name in BUILT_IN else Observation
    return StepResult.model_validate({**payload, "observation": model.model_validate(seen)})
