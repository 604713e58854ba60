"""The names, subjects and wording from which one fresh case is written."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import cycle
from random import Random
from typing import Any

from deskwork.core import Split
from deskwork.families.case_law.fiction import writer

FIRST_VOLUME = 1200
"""The reporters have no such volumes, so that no citation here belongs to a real case."""

# Each split's surnames end in syllables of its own, so no two splits hold one case.
_ENDINGS = {"train": slice(0, 18), "validation": slice(18, 24), "test": slice(24, 30)}


@dataclass(frozen=True)
class Point:
    """One thing that a claim must show: a period short enough, or a sum large enough."""

    topic: str
    is_period: bool
    parts: tuple[str, ...]
    """The events that start and end the period, or the kinds of bill that make up the sum."""


class Stock:
    """A suit's parties and subject, drawn at once, and more names and sentences on demand."""

    def __init__(self, rng: Random, split: Split) -> None:
        self.rng = rng
        part = "test" if split == "test" else "train"
        self.phrases: dict[str, Any] = load("phrases.toml")[part]
        self.subjects: list[dict[str, Any]] = load("subjects.toml")[part]
        self.common = writer.load("phrases.toml")
        starts, endings = self.common["syllables"]
        self._starts = cycle(self.shuffled(starts))
        self._endings = {start: list(endings[_ENDINGS[split]]) for start in starts}
        self.subject = rng.choice(self.subjects)
        self.plaintiff, self.defendant = self.surname(), self.surname()
        self.dispute = rng.choice(disputes(self.subject))

    def surname(self) -> str:
        """One that this case has not used yet, and that starts unlike those drawn near it."""
        endings = self._endings[start := next(self._starts)]
        return f"{start}{endings.pop(self.rng.randrange(len(endings)))}"

    def case_name(self) -> str:
        return f"{self.surname()} v. {self.surname()}"

    def firm(self) -> str:
        trades = self.rng.choice(list(writer.load("subjects.toml").values()))["businesses"]
        return f"{self.surname()} {self.rng.choice(trades)}"

    def day(self) -> int:
        return self.rng.randrange(45 * 365)

    def coin(self) -> bool:
        return self.rng.random() < 0.5

    def points(self, count: int) -> list[Point]:
        """Periods and sums in turn, in any order."""
        periods, sums = (
            [Point(topic, kind == "periods", tuple(parts)) for topic, *parts in self.subject[kind]]
            for kind in ("periods", "sums")
        )
        pairs = zip(self.shuffled(periods), self.shuffled(sums), strict=True)
        return self.shuffled([p for pair in pairs for p in self.shuffled(list(pair))][:count])

    def shuffled(self, items: list[Any]) -> list[Any]:
        return self.rng.sample(items, len(items))

    def say(self, phrase: str, **slots: object) -> str:
        """A sentence, in one of the phrase's wordings."""
        suit = {"plaintiff": self.plaintiff, "defendant": self.defendant, "dispute": self.dispute}
        return capital(self.rng.choice(self.phrases[phrase]).format_map(suit | slots))

    def finding(self, point: Point, is_met: bool) -> str:
        met, missed = self.phrases["timely" if point.is_period else "enough"]
        return str(met if is_met else missed).format(topic=point.topic)


def disputes(subject: dict[str, Any]) -> list[str]:
    return [subject["dispute"].format(thing=thing) for thing in subject["things"]]


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


@cache
def load(file: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(file).read_text(encoding="utf-8"))
