"""At which levels, and on which instances, a model's plays differ enough for GRPO to learn."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, pstdev
from typing import Self

from pydantic import BaseModel

from deskwork.evaluation.chart import line_chart
from deskwork.evaluation.files import write_text
from deskwork.evaluation.learnable import LEARNABLE, Learnable
from deskwork.evaluation.results import EpisodeResult
from deskwork.evaluation.summary import Mean, by_instance, grouped
from deskwork.rollouts.instances import Instance

FORMAT = 1
PROFILE = "profile.json"
CHART = "profile.svg"

Group = Sequence[EpisodeResult]
"""The plays of one instance."""


class LevelFigures(Mean):
    groups: int
    pass_at_k: float
    """The share of groups with a success."""
    with_spread: float
    """The share of groups whose scores differ."""
    deviation: float
    """The standard deviation within a group, on average: how much there is to learn from."""

    @classmethod
    def of_groups(cls, groups: Sequence[Group]) -> Self:
        scores = list(map(_scores, groups))
        return cls(
            **Mean.of(list(map(fmean, scores))).model_dump(),
            groups=len(groups),
            pass_at_k=round(fmean(any(play.success for play in group) for group in groups), 4),
            with_spread=round(fmean(map(has_spread, scores)), 4),
            deviation=round(fmean(map(pstdev, scores)), 4),
        )


class TaskProfile(BaseModel):
    levels: dict[int, LevelFigures]
    train_at: int | None
    """The level with the largest deviation. None if no group has any."""

    @classmethod
    def of(cls, plays: Iterable[EpisodeResult]) -> Self:
        levels = {
            level: LevelFigures.of_groups(list(by_instance(at_level).values()))
            for level, at_level in sorted(grouped(plays, lambda play: play.level).items())
        }
        learnable = [level for level, figures in levels.items() if figures.with_spread]
        best = max(learnable, key=lambda level: levels[level].deviation, default=None)
        return cls(levels=levels, train_at=best)


class Profile(BaseModel):
    format: int = FORMAT
    model: str
    group_size: int
    overall: TaskProfile
    tasks: dict[str, TaskProfile]
    learnable: int
    """How many instances `learnable.json` lists."""


def has_spread(scores: Iterable[float]) -> bool:
    return len(set(scores)) > 1


def write_profile(
    results: Iterable[EpisodeResult], model: str, group_size: int, out: Path
) -> Profile:
    """A group with a failed play is left out: being smaller, it would show less spread."""
    scored = by_instance(result for result in results if result.status == "ok")
    groups = [group for group in scored.values() if len(group) == group_size]
    plays = [play for group in groups for play in group]
    learnable = [
        Instance(**group[0].model_dump(include=set(Instance.model_fields)))
        for group in groups
        if has_spread(_scores(group))
    ]
    tasks = grouped(plays, lambda play: play.task_id)
    profile = Profile(
        model=model,
        group_size=group_size,
        overall=TaskProfile.of(plays),
        tasks={task_id: TaskProfile.of(own) for task_id, own in tasks.items()},
        learnable=len(learnable),
    )
    write_text(out / PROFILE, profile.model_dump_json(indent=2))
    listing = Learnable(model=model, instances=learnable)
    write_text(out / LEARNABLE, listing.model_dump_json(indent=2))
    if plays:
        write_text(out / CHART, _chart(profile))
    return profile


def _scores(group: Group) -> list[float]:
    return [play.score or 0 for play in group]


def _chart(profile: Profile) -> str:
    levels = profile.overall.levels.items()
    lines = {
        "mean score": [(level, each.mean or 0) for level, each in levels],
        f"pass@{profile.group_size}": [(level, each.pass_at_k) for level, each in levels],
        "groups with spread": [(level, each.with_spread) for level, each in levels],
    }
    return line_chart(profile.model, "level", lines)
