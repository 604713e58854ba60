"""The public types."""

from deskwork.client.actions import DeskworkAction
from deskwork.client.results import read_result
from deskwork.core import Layer, Observation, State, StepResult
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
