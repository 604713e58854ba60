"""The table of recorded scores: the shipped rows, and those that `eval --record` has added."""

from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from deskwork.core import Split
from deskwork.core.errors import DeskworkError
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.core.names import explain

FORMAT = 2
FILE_NAME = "baseline.json"


class BaselineRow(BaseModel):
    """One policy on one family's fixed or generated tasks."""

    policy: str
    family: str
    tasks: Literal["fixed", "generated"]
    episodes: int
    mean_score: float
    scores: dict[str, float]
    """The mean of each fixed task, or of each type of generated task."""
    low: float | None = None
    high: float | None = None
    """The 95% interval of `mean_score`. One instance gives none."""
    failed: int = 0
    """Episodes whose prompt was too long for the model. They are in no other figure."""
    kind: Literal["model", "reference", "cheat"] = "model"
    split: Split | None = None
    level: int = DEFAULT_LEVEL
    data: str | None = None
    instances: str = ""
    """A digest of the instances played. Rows that share it can be compared."""

    @property
    def identity(self) -> tuple[str, ...]:
        name = self.policy if self.kind == "model" or not self.instances else self.kind
        return (self.family, self.tasks, self.instances, self.kind, name)


class Baseline(BaseModel):
    format: int = FORMAT
    rows: list[BaselineRow] = []

    def with_rows(self, rows: Iterable[BaselineRow]) -> "Baseline":
        """A new row takes the place of the same policy's on the same instances."""
        return Baseline(rows=list({row.identity: row for row in (*self.rows, *rows)}.values()))


def load_baseline(home: Path) -> Baseline:
    """The shipped table, with the rows recorded under `home`. It is read afresh on each call."""
    shipped = Baseline.model_validate_json(files("deskwork").joinpath(FILE_NAME).read_bytes())
    return shipped.with_rows(read_table(home / FILE_NAME).rows)


def read_table(path: Path) -> Baseline:
    """One file's rows. A file that does not exist has none."""
    try:
        table = Baseline.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return Baseline()
    except ValidationError as error:
        problem = explain(error, Baseline.model_fields, "key")
        raise DeskworkError(f"{path} is not a baseline table: {problem}") from None
    if table.format > FORMAT:
        raise DeskworkError(
            f"{path} has format {table.format}, and this Deskwork reads up to {FORMAT}. "
            "Upgrade Deskwork."
        )
    return table
