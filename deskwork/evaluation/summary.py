"""A run in figures. Failed episodes, and tasks that check structure only, are in no mean."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from math import comb
from statistics import fmean, pstdev
from typing import Any, Self, TypeVar

from pydantic import BaseModel

from deskwork.core.estimate import Estimate
from deskwork.core.score import CEILING, FLOOR
from deskwork.evaluation.results import FORMAT, EpisodeResult, Tokens

KeyT = TypeVar("KeyT", bound=Hashable)


class Mean(BaseModel):
    """A mean score, with its 95% interval. Fewer than two samples give no interval."""

    mean: float | None = None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, samples: Sequence[float], limits: tuple[float, float] | None = None) -> Self:
        """`limits` are the least and the most that a sample can be. Default: those of a score."""
        if not samples:
            return cls()
        estimate = Estimate.within(samples, *limits or score_range(samples))
        return cls(**estimate.model_dump()) if len(samples) > 1 else cls(mean=estimate.mean)


def score_range(scores: Sequence[float]) -> tuple[float, float]:
    """Another server's rewards may have any range, and are taken to reach 0 and 1 at least."""
    least, most = min(scores), max(scores)
    # Rounded, since a mean of scores at a limit may fall just outside it.
    if round(least, 6) >= FLOOR and round(most, 6) <= CEILING:
        return FLOOR, CEILING
    return min(0, least), max(1, most)


class CheatMean(Mean):
    name: str


class Figures(Mean):
    """Of a task, a family or a whole run. Each instance weighs the same, however often played."""

    episodes: int
    """Those with a score."""
    instances: int
    failed: int
    success_rate: float | None
    pass_k: dict[int, float]
    """pass^k: the chance that `k` plays of one instance all succeed."""
    malformed_share: float | None
    reference: Mean | None
    best_cheat: CheatMean | None
    """The cheat with the highest mean, chosen for each task type on these same instances."""


class Summary(BaseModel):
    format: int = FORMAT
    settings: dict[str, Any]
    overall: Figures
    families: dict[str, Figures]
    tasks: dict[str, Figures]
    task_spread: float | None
    """The standard deviation of the tasks' means."""
    structure_only: dict[str, Figures]
    failed: int
    failures: dict[str, int]
    """How many episodes failed with each message."""
    tokens: Tokens
    notes: list[str]

    def shortfalls(
        self, mean: float | None = None, each_task: float | None = None, spread: float | None = None
    ) -> list[str]:
        """Why the run misses a gate, or nothing if it passes. A failed episode passes no gate."""
        if self.failed or self.overall.mean is None:
            return [f"{self.failed} episodes failed, and {self.overall.episodes} were scored"]
        missed = [
            f"{task_id} averages {figures.mean:.3f}, under {each_task:g}"
            for task_id, figures in self.tasks.items()
            if each_task is not None and (figures.mean or 0) < each_task
        ]
        if mean is not None and self.overall.mean < mean:
            missed.append(f"the mean is {self.overall.mean:.3f}, under {mean:g}")
        if spread is not None and (self.task_spread or 0) >= spread:
            missed.append(
                f"the spread across tasks is {self.task_spread:.3f}, not under {spread:g}"
            )
        return missed


def summarise(
    results: Iterable[EpisodeResult],
    settings: Mapping[str, Any] | None = None,
    notes: Sequence[str] = (),
) -> Summary:
    everything = list(results)
    counted = [result for result in everything if not result.structure_only]
    cheats = best_cheats(result for result in everything if result.scale)
    tasks = _figures_by(counted, lambda result: result.label, cheats)
    means = [figures.mean for figures in tasks.values() if figures.mean is not None]
    failures = Counter(result.failure.message for result in everything if result.failure)
    return Summary(
        settings=dict(settings or {}),
        overall=figures_of(counted, cheats),
        families=_figures_by(counted, lambda result: result.family, cheats),
        tasks=tasks,
        task_spread=round(pstdev(means), 4) if means else None,
        structure_only=_figures_by(
            [result for result in everything if result.structure_only], lambda r: r.label, cheats
        ),
        failed=sum(result.status == "failed" for result in everything),
        failures=dict(failures.most_common()),
        tokens=Tokens.total(result.tokens for result in everything),
        notes=[*notes, *_remarks(everything, bool(settings and settings.get("scale")))],
    )


def figures_of(results: Sequence[EpisodeResult], cheats: Mapping[str, str]) -> Figures:
    """`cheats` is what `best_cheats` chose for the whole run."""
    scored = [result for result in results if result.status == "ok"]
    instances = list(by_instance(scored).values())
    samples = [fmean(result.score or 0 for result in plays) for plays in instances]
    if len(instances) == 1 and scored[0].fixed:
        # A fixed task has one instance only, so its plays are all that varies.
        samples = [result.score or 0 for result in scored]
    steps = [step for result in scored for step in result.steps]
    pass_k = _pass_k(instances)
    firsts = [plays[0] for plays in instances]
    measured = bool(firsts) and all(result.scale for result in firsts)
    solved = [r.scale.reference for r in firsts if r.scale and r.scale.reference is not None]
    return Figures(
        **Mean.of(samples).model_dump(),
        episodes=len(scored),
        instances=len(instances),
        failed=len(results) - len(scored),
        success_rate=pass_k.get(1),
        pass_k=pass_k,
        malformed_share=round(fmean(step.malformed for step in steps), 4) if steps else None,
        reference=Mean.of(solved) if measured and len(solved) == len(firsts) else None,
        best_cheat=_best_cheat(firsts, cheats) if measured else None,
    )


def best_cheats(results: Iterable[EpisodeResult]) -> dict[str, str]:
    """By a task's label, the cheat with the highest mean on the instances of the task's type."""
    chosen: dict[str, str] = {}
    # Each fixed task has a constant that solves it, so a family's fixed tasks are judged together.
    pools = grouped(
        results, lambda r: (r.family, r.level, r.structure_only, r.fixed or r.task_type)
    )
    for pool in pools.values():
        totals: dict[str, float] = defaultdict(float)
        for plays in by_instance(pool).values():
            for name, score in plays[0].scale.cheats.items() if plays[0].scale else ():
                totals[name] += score
        if totals:
            chosen |= dict.fromkeys((r.label for r in pool), max(totals, key=totals.__getitem__))
    return chosen


def grouped(
    results: Iterable[EpisodeResult], key: Callable[[EpisodeResult], KeyT]
) -> dict[KeyT, list[EpisodeResult]]:
    groups: dict[KeyT, list[EpisodeResult]] = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return dict(groups)


def by_instance(results: Iterable[EpisodeResult]) -> dict[tuple[str, int], list[EpisodeResult]]:
    return grouped(results, lambda result: (result.label, result.seed))


def _remarks(results: Sequence[EpisodeResult], scale_wanted: bool) -> Iterator[str]:
    if scale_wanted and (bare := sum(r.status == "ok" and not r.scale for r in results)):
        yield (
            f"Episodes with no reference or cheat beside them: {bare}. Either only the server has "
            "their instances, or the grader fails on a cheat, which deskwork audit would show."
        )
    if native := sum(result.native_tools for result in results):
        yield f"Episodes with native tool calls: {native} of {len(results)}."
    if cut_off := sum(step.cut_off for result in results for step in result.steps):
        yield f"Replies cut off by the limit on their tokens: {cut_off}."


def _figures_by(
    results: Sequence[EpisodeResult],
    name: Callable[[EpisodeResult], str],
    cheats: Mapping[str, str],
) -> dict[str, Figures]:
    return {key: figures_of(group, cheats) for key, group in grouped(results, name).items()}


def _pass_k(instances: Sequence[Sequence[EpisodeResult]]) -> dict[int, float]:
    counts = [(sum(bool(result.success) for result in plays), len(plays)) for plays in instances]
    return {
        k: round(fmean(comb(won, k) / comb(plays, k) for won, plays in counts if plays >= k), 4)
        for k in range(1, max((plays for _, plays in counts), default=0) + 1)
    }


def _best_cheat(instances: Sequence[EpisodeResult], chosen: Mapping[str, str]) -> CheatMean:
    scores = [r.scale.cheats.get(chosen[r.label], FLOOR) for r in instances if r.scale]
    names = {chosen[result.label] for result in instances}
    name = names.pop() if len(names) == 1 else "the best of each type"
    return CheatMean(name=name, **Mean.of(scores).model_dump())
