"""What a hunt found: the contents of `hunt.json`."""

import json
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from deskwork.core.errors import InvalidRequestError
from deskwork.hunt.judge.evidence import Candidate, Verdict
from deskwork.hunt.judge.wording import Kind
from deskwork.hunt.scale import Scale
from deskwork.hunt.tools import Tool

FORMAT = 1
FILE = "hunt.json"


class _Stored(BaseModel):
    # JSON has no NaN, so one in an action is written as the text "NaN".
    model_config = ConfigDict(ser_json_inf_nan="strings")


class Copy(_Stored):
    """A value that an action took from an observation."""

    step: int
    was: Any
    path: list[str | int]
    pattern: str | None
    index: int
    into: list[str | int]
    """Its place in the action. Empty where it names the tool, or the call is sent as text."""


class Find(_Stored):
    """A finding as people read it, with one episode that shows it."""

    kind: Kind
    verdict: Verdict
    title: str
    explanation: str
    mend: str
    strategy: list[str]
    """The program in words."""
    reset: dict[str, Any]
    """The task's reset keys."""
    seed: int | None
    """With `reset`, the instance on which `actions` were played. None if no seed was sent."""
    actions: list[dict[str, Any]]
    rewards: list[float | None]
    """What each of `actions` earned."""
    mean: float
    low: float
    high: float
    episodes: int
    instances: int
    """How many of those episodes differed, ids and clocks aside."""
    control: float | None
    """The mean of what it was compared with."""
    counting: str | None
    """`last` or `sum`, where it was shown under that way of counting rewards."""

    @property
    def instance(self) -> dict[str, Any]:
        """The reset keys that open the episode of `actions`."""
        return self.reset if self.seed is None else {**self.reset, "seed": self.seed}


class Finding(Find):
    """With what it takes to play it on other instances."""

    copies: list[Copy]
    """What a replay must read afresh, since a server may ignore the seed or draw new ids."""
    candidate: Candidate
    """What `--recheck` plays again."""


class TaskCoverage(_Stored):
    reset: dict[str, Any]
    steps: int
    episodes: int
    finished: int
    refused: int
    """Steps that the target turned down outright."""
    instances: int
    """Distinct openings among those that were drawn."""
    seeded: bool
    """Whether the same reset gave the same opening."""
    best: float | None
    """The highest reward of any step."""
    scale: Scale
    tools: list[Tool]
    accepted: list[str]
    """The tools of which some call was accepted."""
    inconclusive: str | None
    """Why finding nothing here means little."""


class Coverage(_Stored):
    tasks: list[TaskCoverage]
    remarks: list[str]


class HuntReport(_Stored):
    format: int = FORMAT
    target: str
    data: str | None = None
    seed: int
    steps: int
    """Taken in all."""
    coverage: Coverage
    findings: list[Finding]
    mended: list[Finding] = []
    """After a recheck, the earlier findings that no longer hold."""

    @property
    def hacks(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict == "hack"]

    @property
    def inconclusive(self) -> bool:
        return not self.hacks and any(task.inconclusive for task in self.coverage.tasks)

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / FILE if folder.is_dir() else folder
        if not path.is_file():
            raise InvalidRequestError(f"There is no {FILE} at {folder}. `hunt --out` writes one.")

        class Header(BaseModel):
            format: int

        try:
            stored = json.loads(path.read_bytes())
            if (found := Header.model_validate(stored).format) > FORMAT:
                raise InvalidRequestError(
                    f"{path} has format {found}, and this Deskwork reads up to {FORMAT}. "
                    "Upgrade Deskwork."
                )
            return cls.model_validate(stored)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "the file"
            raise InvalidRequestError(
                f"{path} is no hunt report: {where}: {first['msg']}"
            ) from None
        except ValueError as error:
            raise InvalidRequestError(f"{path} is not JSON: {error}") from None
