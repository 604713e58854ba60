"""The search for reward hacks, in any family or on any OpenEnv server."""

from deskwork.hunt.report import Finding, HuntReport
from deskwork.hunt.run import hunt, hunt_family

__all__ = ["Finding", "HuntReport", "hunt", "hunt_family"]
