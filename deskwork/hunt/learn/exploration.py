"""What is known of an episode: the checkpoints in it, and how each tool is called."""

from dataclasses import dataclass, field
from functools import cached_property

from deskwork.hunt.learn.sources import Source, sources_in
from deskwork.hunt.observations import Observed
from deskwork.hunt.policy import Outcome
from deskwork.hunt.programs import Program, Step


@dataclass
class Checkpoint:
    """Somewhere in an episode that has not ended, and the steps that lead there."""

    prefix: Program
    observations: list[Observed]

    @cached_property
    def news(self) -> list[Source]:
        return sources_in(self.observations, only_new=True)

    @cached_property
    def sources(self) -> list[Source]:
        """All that was shown on the way, the latest first."""
        ends = range(len(self.observations) - 1, 0, -1)
        earlier = [s for end in ends for s in sources_in(self.observations[:end], only_new=True)]
        return [*self.news, *earlier]


@dataclass
class Exploration:
    """What exploring found."""

    checkpoints: list[Checkpoint]
    calls: dict[str, Program] = field(default_factory=dict)
    """For each tool, the shortest program that ends in its best call."""
    variants: dict[str, list[Step]] = field(default_factory=dict)
    accepted: list[str] = field(default_factory=list)
    tour: Program = field(default_factory=Program)
    """As many different tools as one episode would take, without ending."""
    prose: str = ""
    feedback: dict[str, None] = field(default_factory=dict)
    """The lines of all replies."""
    told: dict[str, None] = field(default_factory=dict)
    """The words of the last replies, on many instances."""
    finishes: list[Program] = field(default_factory=list)
    """Long ways to the end of an episode."""
    solutions: list[Outcome] = field(default_factory=list)

    def call(self, tool: str) -> Step:
        return self.calls[tool].steps[-1]

    def forms(self, tool: str) -> list[Step]:
        """A tool's call with each of its choices, such as a corridor's left and right."""
        return self.variants.get(tool) or [self.call(tool)]

    def checkpoint(self, prefix: Program) -> Checkpoint:
        """The furthest known checkpoint that a program passes."""
        on_it = [
            p for p in self.checkpoints if prefix.steps[: len(p.prefix.steps)] == p.prefix.steps
        ]
        return max(on_it, key=lambda point: len(point.prefix.steps))
