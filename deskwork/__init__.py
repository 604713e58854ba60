"""Deskwork: desk jobs for language models, where the reward comes from what the answer does."""

from importlib.metadata import version

from deskwork.core import Episode, Family, Score
from deskwork.core.errors import DeskworkError
from deskwork.families.supply_chain import generate_task
from deskwork.launcher import make
from deskwork.one_reply import OneReply, Reward
from deskwork.plugins import register

__version__ = version("openenv-deskwork")
__all__ = [
    "DeskworkError",
    "Episode",
    "Family",
    "OneReply",
    "Reward",
    "Score",
    "generate_task",
    "make",
    "register",
]
