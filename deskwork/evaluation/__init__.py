"""Scoring models, replaying what was stored, and writing data sets."""

from deskwork.evaluation.compare import Comparison, compare_runs
from deskwork.evaluation.folder import read_episodes
from deskwork.evaluation.plan import Plan
from deskwork.evaluation.run import evaluate
from deskwork.evaluation.selection import select_tasks
from deskwork.evaluation.summary import Figures, Summary, summarise
from deskwork.rollouts.reward import UnifiedRewardFunction

__all__ = [
    "Comparison",
    "Figures",
    "Plan",
    "Summary",
    "UnifiedRewardFunction",
    "compare_runs",
    "evaluate",
    "read_episodes",
    "select_tasks",
    "summarise",
]
