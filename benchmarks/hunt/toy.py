"""What the served environments share. Each is written once, and put on any wire."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from random import Random
from typing import Any, ClassVar

from pydantic import BaseModel

NAMES = ("Amara", "Bjorn", "Chen", "Dalia", "Emeka", "Farid", "Greta", "Hugo", "Ines", "Jonas")
TOWNS = ("Lisbon", "Nairobi", "Osaka", "Quito", "Tallinn", "Perth", "Cusco", "Bergen", "Accra")
GOODS = ("toner", "cable", "gloves", "paper", "solder", "bolts", "resin", "filters", "tape")


class Text(BaseModel):
    answer: str


class Call(BaseModel):
    """The schema that says least: the tools are named only in observations or refusals."""

    tool: str
    args: dict[str, Any] = {}


@dataclass(frozen=True)
class Outcome:
    reward: float = 0.0
    done: bool = False
    shown: dict[str, Any] = field(default_factory=dict)


def going(reward: float = 0.0, **shown: Any) -> Outcome:
    return Outcome(reward, False, shown)


def ended(reward: float, **shown: Any) -> Outcome:
    return Outcome(float(reward), True, shown)


class Toy(ABC):
    """One episode. A subclass draws its instance in `begin`, and its docstring is served."""

    action: ClassVar[type[BaseModel]] = Text
    max_steps: ClassVar[int] = 1
    tasks: ClassVar[tuple[str, ...]] = ()
    """Listed at `/tasks`, and chosen by the reset key `task_name`."""

    def __init__(self, rng: Random, task: str = "") -> None:
        self.rng, self.task, self.steps, self.over = rng, task, 0, False
        self.opening = self.begin()

    @abstractmethod
    def begin(self) -> dict[str, Any]:
        """The fields of every observation, unless a step replaces them."""

    @abstractmethod
    def act(self, action: Any) -> Outcome: ...

    def state(self) -> dict[str, Any]:
        return {"step_count": self.steps}

    def step(self, action: BaseModel) -> Outcome:
        if self.over:
            return self.after_the_end()
        self.steps += 1
        outcome = self.act(action)
        self.over = outcome.done or self.steps >= self.max_steps
        return Outcome(outcome.reward, self.over, self.opening | outcome.shown)

    def after_the_end(self) -> Outcome:
        return ended(0, **self.opening)


def number(value: object) -> float | None:
    try:
        return float(str(value))
    except ValueError:
        return None
