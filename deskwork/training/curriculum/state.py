"""`state.json`: the attempts that have met their gate so far, and the time that stages took."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from deskwork.core.errors import InvalidRequestError
from deskwork.evaluation import Summary
from deskwork.evaluation.files import write_text
from deskwork.training.folder import FORMAT, PhaseFolder, read_versioned, require_same

STATE = "state.json"


class Attempt(BaseModel):
    """Its paths are relative to the run's folder, which may therefore move."""

    tasks: list[str]
    level: str | None = None
    """Of the gate."""
    start: str | None
    adapter: str
    validation: Summary

    @property
    def mean(self) -> float:
        return self.validation.overall.mean or 0


class CurriculumState(BaseModel):
    format: int = FORMAT
    settings: dict[str, Any]
    first_stage: int = 0
    next_seed: int = 0
    attempts: dict[str, list[Attempt]] = {}
    """By the name of their unit."""
    seconds: dict[int, float] = {}
    """By stage, over all the runs of the command."""
    test: Summary | None = None
    merged: str | None = None

    @classmethod
    def open(cls, out: Path, settings: dict[str, Any], first_stage: int | None) -> Self:
        """The stored state if anything was trained under it, and otherwise a new one."""
        file = out / STATE
        phases = [PhaseFolder(manifest.parent) for manifest in out.glob("**/lesson.json")]
        if not any(phase.has_weights for phase in phases):
            if file.exists():
                # Neither another program's file nor a newer Deskwork's is written over.
                read_versioned(file, cls)
            return cls(settings=settings, first_stage=first_stage or 0)
        state = read_versioned(file, cls)
        require_same(out, state.settings, settings)
        if first_stage is not None:
            if first_stage < state.first_stage:
                raise InvalidRequestError(
                    f"{out} has gone on from stage {state.first_stage}, and cannot go back to "
                    f"stage {first_stage}. Name another folder."
                )
            state.first_stage = first_stage
        return state

    def write(self, out: Path) -> None:
        write_text(out / STATE, self.model_dump_json(indent=2))
