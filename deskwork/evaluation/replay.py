"""Scoring stored episodes again, with no model and no judge."""

from collections.abc import Iterable, Iterator
from typing import Literal

from pydantic import BaseModel

from deskwork.core import Episode, Setup
from deskwork.core.errors import DeskworkError, JudgeError
from deskwork.evaluation.instances import ChangedError
from deskwork.evaluation.stored import Stored
from deskwork.launcher import Launcher


class Difference(BaseModel):
    """`changed` names a new version of the family or the pack; `different` has no such excuse."""

    episode: str
    kind: Literal["different", "changed", "unplayable"]
    detail: str
    stored_score: float
    score: float | None = None


class ReplayReport(BaseModel):
    episodes: int = 0
    same: int = 0
    differences: list[Difference] = []


def replay(episodes: Iterable[Stored], launcher: Launcher) -> ReplayReport:
    report = ReplayReport()
    for stored in episodes:
        report.episodes += 1
        if difference := difference_in(stored, launcher):
            report.differences.append(difference)
        else:
            report.same += 1
    return report


def difference_in(stored: Stored, launcher: Launcher) -> Difference | None:
    about = {"episode": stored.where, "stored_score": stored.score}
    change = None
    try:
        try:
            setup = stored.setup(launcher)
        except ChangedError as error:
            change, setup = str(error), launcher.setup(stored.reset_keys)
        episode = _without_judge(setup, stored)
        mismatches = list(_mismatches(episode, stored))
    except DeskworkError as error:
        return Difference.model_validate({**about, "kind": "unplayable", "detail": str(error)})
    if not (change or mismatches):
        return None
    found = {"kind": "changed" if change else "different", "detail": change or mismatches[0]}
    return Difference.model_validate({**about, **found, "score": episode.observation.score})


def _without_judge(setup: Setup, stored: Stored) -> Episode:
    if setup.family.has_judge and not stored.verdicts_kept:
        raise JudgeError("It was played on a server, which kept the verdicts. Replay its journal.")
    return Episode(setup)


def _mismatches(episode: Episode, stored: Stored) -> Iterator[str]:
    """Plays `episode` as far as the stored one went."""
    if [episode.observation.text] != stored.texts[:1]:
        yield "The first observation differs."
    for number, step in enumerate(stored.steps, 1):
        if episode.done:
            yield f"The episode now ends before step {number}."
            return
        seen = episode.step(step.input, step.verdict).observation
        if seen.score != step.score:
            yield f"Step {number} scored {step.score}, and now scores {seen.score}."
        elif ([seen.text], seen.error) != (stored.texts[number : number + 1], step.error):
            yield f"The observation after step {number} differs."
    if (seen := episode.observation).score != stored.score:
        yield f"The episode scored {stored.score}, and now scores {seen.score}."
    elif seen.layers != stored.layers:
        yield "The layers of the final score differ."
