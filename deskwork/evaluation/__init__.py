"""Scoring models, replaying what was stored, and writing data sets."""

from deskwork.evaluation.plan import Plan
from deskwork.evaluation.run import evaluate
from deskwork.evaluation.selection import select_tasks
from deskwork.evaluation.summary import Figures, Summary, summarise
from deskwork.rollouts.reward import UnifiedRewardFunction

__all__ = [
    "Figures",
    "Plan",
    "Summary",
    "UnifiedRewardFunction",
    "evaluate",
    "select_tasks",
    "summarise",
]
