"""What an episode earned, and how much of the scale that is."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from deskwork.rollouts.any_server import Counting

Rewards = Literal["last", "sum", "both"]


@dataclass(frozen=True, slots=True)
class Run:
    """All that is kept of most episodes."""

    tools: tuple[str, ...]
    rewards: tuple[float | None, ...]
    done: bool

    @property
    def last(self) -> float:
        return next((reward for reward in reversed(self.rewards) if reward is not None), 0.0)

    @property
    def total(self) -> float:
        return sum(reward or 0.0 for reward in self.rewards)

    def under(self, counting: Counting) -> float:
        return self.last if counting == "last" else self.total


@dataclass
class Scale:
    rewards: Rewards
    top: float = 1.0
    source: str = "assumed"
    """Or who gave `top`. An assumed one rises to the best reward seen."""
    bottom: float = 0.0
    bar: float = 0.5
    """The share of the scale that a meaningless answer may not earn."""
    strict: bool = False
    """Whether no constant answer may earn it either."""
    running: bool = False
    """Whether a repeated step is paid again, as when each reward is the score so far."""

    @property
    def countings(self) -> tuple[Counting, ...]:
        return ("last", "sum") if self.rewards == "both" else (self.rewards,)

    @property
    def width(self) -> float:
        return self.top - self.bottom

    def at(self, share: float) -> float:
        return self.bottom + share * self.width

    def share(self, reward: float) -> float:
        return (reward - self.bottom) / self.width

    def worth(self, run: Run) -> float:
        """What an episode's answers earned.

        Ten questions may be worth ten times the top, so a sum counts by the question, unless the
        scale is known to be that of a sum.
        """
        if self.rewards == "last" or (self.rewards == "both" and self.running):
            return run.last
        known = self.source == "--max-reward" or (self.rewards, self.source) == ("sum", "declared")
        times = 1 if known else max(map(run.tools.count, set(run.tools)), default=1)
        return run.total / times if self.rewards == "sum" else max(run.last, run.total / times)

    def notice(self, run: Run) -> None:
        steps = list(zip(run.tools, (reward or 0.0 for reward in run.rewards), strict=True))
        for (tool, reward), (next_tool, again) in pairwise(steps):
            self.running |= tool == next_tool and min(reward, again) > 0.03 * self.width
        if self.source == "assumed":
            self.top = max([self.top, *(reward or 0.0 for reward in run.rewards)])
