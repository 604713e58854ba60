"""Two runs, paired by instance. What makes an instance hard then cancels out."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple, Self

from pydantic import BaseModel

from deskwork.core import Split
from deskwork.core.errors import ChangedError, InvalidRequestError
from deskwork.evaluation.causes import cause_of
from deskwork.evaluation.results import EpisodeResult
from deskwork.evaluation.summary import Mean, grouped, score_range
from deskwork.launcher import Launcher, home_launcher

FORMAT = 1

_Plays = dict[tuple[str, int, Split, str | None], list[EpisodeResult]]


class _Pair(NamedTuple):
    """One instance's plays in each run."""

    a: list[EpisodeResult]
    b: list[EpisodeResult]

    @property
    def scores(self) -> tuple[float, float]:
        return fmean(map(_score, self.a)), fmean(map(_score, self.b))


class Difference(BaseModel):
    """B's mean less A's, with its 95% interval. One instance gives no interval."""

    difference: float
    low: float | None
    high: float | None
    instances: int
    a: float
    b: float

    @classmethod
    def of(cls, pairs: Sequence[_Pair]) -> Self:
        before, after = zip(*(pair.scores for pair in pairs), strict=True)
        floor, ceiling = score_range([*before, *after])
        changes = [b - a for a, b in zip(before, after, strict=True)]
        change = Mean.of(changes, (floor - ceiling, ceiling - floor))
        return cls(
            difference=change.mean or 0,
            low=change.low,
            high=change.high,
            instances=len(pairs),
            a=round(fmean(before), 4),
            b=round(fmean(after), 4),
        )


class Worse(BaseModel):
    task: str
    seed: int
    a: float
    b: float
    cause: str
    """Of B's lowest play."""


class Comparison(BaseModel):
    format: int = FORMAT
    overall: Difference
    tasks: dict[str, Difference]
    worse: list[Worse]
    """The instances on which B scored less, the largest fall first."""
    only_a: int
    """Instances with a score in A alone, which are in no figure."""
    only_b: int


def compare_runs(
    a: Iterable[EpisodeResult], b: Iterable[EpisodeResult], launcher: Launcher | None = None
) -> Comparison:
    """Each instance weighs the same, however often it was played."""
    in_a, in_b = _plays(a), _plays(b)
    pairs = [_Pair(plays, in_b[key]) for key, plays in in_a.items() if key in in_b]
    if not pairs:
        raise InvalidRequestError(
            f"The runs share no scored instance. A has {_contents(in_a)}; B has {_contents(in_b)}."
        )
    by_task: dict[str, list[_Pair]] = {}
    for pair in pairs:
        by_task.setdefault(pair.a[0].label, []).append(pair)
    for first, *_ in by_task.values():
        _require_comparable(first.a[0], first.b[0], launcher)
    worse = [_worse(pair) for pair in pairs if pair.scores[1] < pair.scores[0] - 1e-9]
    return Comparison(
        overall=Difference.of(pairs),
        tasks={label: Difference.of(group) for label, group in by_task.items()},
        worse=sorted(worse, key=lambda each: each.b - each.a),
        only_a=len(in_a) - len(pairs),
        only_b=len(in_b) - len(pairs),
    )


def _plays(results: Iterable[EpisodeResult]) -> _Plays:
    scored = (each.brief() for each in results if each.status == "ok" and not each.structure_only)
    return grouped(scored, lambda each: (each.label, each.seed, each.split, each.data))


def _score(result: EpisodeResult) -> float:
    return result.score or 0


def _worse(pair: _Pair) -> Worse:
    (a, b), lowest = pair.scores, min(pair.b, key=_score)
    return Worse(
        task=lowest.label, seed=lowest.seed, a=round(a, 4), b=round(b, 4), cause=cause_of(lowest)
    )


def _require_comparable(a: EpisodeResult, b: EpisodeResult, launcher: Launcher | None) -> None:
    """A difference between two versions of a task would pass for one between the models."""
    if (a.family_version, a.data_version) == (b.family_version, b.data_version):
        return
    setup = (launcher or home_launcher()).setup(a.reset_keys)
    for name, result in (("A", a), ("B", b)):
        if "scores" in result.changes_in(setup):
            raise ChangedError(
                f"The scores of {a.task_id} were corrected after run {name}. Run its deskwork eval "
                "again, which scores the stored replies anew and calls no model for them."
            )


def _contents(plays: _Plays) -> str:
    if not plays:
        return "none"
    labels, seeds, splits, packs = (sorted(set(part), key=str) for part in zip(*plays, strict=True))
    tasks = ", ".join(labels[:3]) + (" and more" if len(labels) > 3 else "")
    data = f" of {packs[0]}" if packs[0] else ""
    return f"{tasks} on the {splits[0]} split{data}, seeds {min(seeds)} to {max(seeds)}"
