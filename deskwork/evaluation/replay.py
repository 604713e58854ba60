"""`deskwork replay`: scoring stored episodes again, with no model and no judge."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from deskwork.core import Episode
from deskwork.core.errors import ChangedError, DeskworkError, JudgeError
from deskwork.evaluation.stored import Stored
from deskwork.launcher import Launcher
from deskwork.rollouts.loop import Trajectory, run_now
from deskwork.rollouts.replay import Mismatch, replay

Kind = Literal["reworded", "rescored", "different", "changed", "unplayable"]


class Difference(BaseModel):
    """`reworded` and `rescored` are what a version of the family says that it did.

    `changed` is another instance. `different` has no such cause.
    """

    episode: str
    kind: Kind
    detail: str
    stored_score: float
    score: float | None = None

    @property
    def is_declared(self) -> bool:
        return self.kind in ("reworded", "rescored")


class ReplayReport(BaseModel):
    episodes: int = 0
    same: int = 0
    differences: list[Difference] = []


def replay_all(episodes: Iterable[Stored], launcher: Launcher) -> ReplayReport:
    report = ReplayReport()
    for stored in episodes:
        report.episodes += 1
        if difference := replay_stored(stored, launcher)[1]:
            report.differences.append(difference)
        else:
            report.same += 1
    return report


def replay_stored(stored: Stored, launcher: Launcher) -> tuple[Trajectory, Difference | None]:
    """The episode as it goes today, and how that differs from what was stored."""
    today = Trajectory()

    def differs(kind: Kind, detail: str) -> tuple[Trajectory, Difference]:
        score = today.score if today.results else None
        return today, Difference(
            episode=stored.where, kind=kind, detail=detail, stored_score=stored.score, score=score
        )

    try:
        setup = launcher.setup(stored.reset_keys)
        if setup.family.has_judge and not stored.verdicts_kept:
            raise JudgeError(
                "It was played on a server, which kept the verdicts. Replay its journal."
            )
        today, mismatches = run_now(replay(Episode(setup), stored.records))
        changes = stored.changes_in(setup)
    except DeskworkError as error:
        return differs("changed" if isinstance(error, ChangedError) else "unplayable", str(error))
    mismatches += _of_the_final_score(today, stored)
    if real := [each for each in mismatches if not each.is_explained_by(changes)]:
        return differs("different", real[0].detail)
    if scores := [each for each in mismatches if each.kind != "wording"]:
        return differs("rescored", scores[0].detail)
    return differs("reworded", mismatches[0].detail) if mismatches else (today, None)


def _of_the_final_score(today: Trajectory, stored: Stored) -> list[Mismatch]:
    layers, last = today.result.observation.layers, len(today.moves)
    if today.score != stored.score:
        return [
            Mismatch(
                "scores", last, f"The episode scored {stored.score}, and now scores {today.score}."
            )
        ]
    if [layer.value for layer in layers] != [layer.value for layer in stored.layers]:
        return [Mismatch("scores", last, "The layers of the final score differ.")]
    if layers != stored.layers:
        return [Mismatch("wording", last, "The reasons for the final score differ.")]
    return []
