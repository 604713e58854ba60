"""Deskwork: desk jobs for language models, where the reward comes from what the answer does."""

from importlib.metadata import version

from deskwork.core import Episode, Family, Score
from deskwork.core.errors import DeskworkError
from deskwork.families.supply_chain import generate_task
from deskwork.launcher import make

__version__ = version("openenv-deskwork")
__all__ = ["DeskworkError", "Episode", "Family", "Score", "generate_task", "make"]
