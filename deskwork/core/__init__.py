"""The vocabulary of an episode. Nothing here touches a clock, the network or global randomness."""

from deskwork.core.actions import Action, Invalid, RawAction, Toolbox
from deskwork.core.catalog import Catalog
from deskwork.core.data import Data, ImportJob
from deskwork.core.episode import Episode, Question, Setup
from deskwork.core.family import SYSTEM_PROMPT, Family, History, Prompt, Transition
from deskwork.core.hooks import Cheat
from deskwork.core.importing import Cell, Readers, Record, Table, Workers
from deskwork.core.keys import ResetKeys, RewardMode, Split
from deskwork.core.levels import LEVELS
from deskwork.core.limits import Name, Query
from deskwork.core.results import Observation, State, StepResult, View
from deskwork.core.review import Criterion
from deskwork.core.score import Layer, Score
from deskwork.core.seeds import Rng
from deskwork.core.task import Task
from deskwork.core.versions import ALL_TYPES, Revision

__all__ = [
    "ALL_TYPES",
    "LEVELS",
    "SYSTEM_PROMPT",
    "Action",
    "Catalog",
    "Cell",
    "Cheat",
    "Criterion",
    "Data",
    "Episode",
    "Family",
    "History",
    "ImportJob",
    "Invalid",
    "Layer",
    "Name",
    "Observation",
    "Prompt",
    "Query",
    "Question",
    "RawAction",
    "Readers",
    "Record",
    "ResetKeys",
    "Revision",
    "RewardMode",
    "Rng",
    "Score",
    "Setup",
    "Split",
    "State",
    "StepResult",
    "Table",
    "Task",
    "Toolbox",
    "Transition",
    "View",
    "Workers",
]
