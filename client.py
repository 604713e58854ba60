"""The client, for `from client import DeskworkEnv` in a checkout."""

from deskwork.client import DeskworkAction, DeskworkEnv, DeskworkObservation, SyncDeskworkEnv

__all__ = ["DeskworkAction", "DeskworkEnv", "DeskworkObservation", "SyncDeskworkEnv"]
