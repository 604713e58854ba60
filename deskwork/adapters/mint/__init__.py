"""`RLAdapter`, for Mint and Tinker-style loops that sample a response and ask for its reward."""

from deskwork.adapters.mint.adapter import RLAdapter
from deskwork.adapters.mint.task import Sample, TaskAdapter
from deskwork.one_reply import Reward

__all__ = ["RLAdapter", "Reward", "Sample", "TaskAdapter"]
