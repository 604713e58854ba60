"""Best-of-N: sample each instance several times, and show the best answers as examples."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import fmean, pstdev

from pydantic import BaseModel, ConfigDict, Field

from deskwork.client import socket_url
from deskwork.evaluation.concurrency import play_all
from deskwork.evaluation.files import write_text
from deskwork.evaluation.folder import SUMMARY, RunFolder
from deskwork.evaluation.plan import Plan
from deskwork.evaluation.player import Player
from deskwork.evaluation.results import FORMAT, EpisodeKey, EpisodeResult
from deskwork.evaluation.run import describe, run_folder
from deskwork.evaluation.summary import Mean, by_instance, grouped, summarise
from deskwork.rollouts.conversation import Message
from deskwork.rollouts.policies import Agent


class BestOfN(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    samples: int = Field(4, ge=1)
    iterations: int = Field(3, ge=1)
    start_temperature: float = Field(0.8, ge=0)
    end_temperature: float = Field(0.4, ge=0)
    examples: int = Field(2, ge=0)
    example_characters: int = Field(3000, ge=100)
    """Each observation of an example is cut to this, to leave room for the task."""

    def temperature(self, iteration: int) -> float:
        fall = self.start_temperature - self.end_temperature
        return round(self.start_temperature - fall * iteration / max(1, self.iterations - 1), 4)


class Group(BaseModel):
    """The samples of one instance in one iteration. One that failed is null."""

    task_id: str
    seed: int
    scores: list[float | None]
    advantages: list[float | None]


class Iteration(BaseModel):
    temperature: float
    mean: Mean
    best: Mean
    groups: list[Group]


class Gain(BaseModel):
    single_pass: Mean
    """The first iteration's samples, which saw no example."""
    best: Mean
    """Each instance's best sample. It is chosen by the grader, which no deployed model has."""


class BestOfNSummary(Gain):
    format: int = FORMAT
    settings: dict[str, object]
    tasks: dict[str, Gain]
    iterations: list[Iteration]
    failed: int
    failures: dict[str, int]
    notes: list[str]


async def best_of_n(
    agent_at: Callable[[float], Agent],
    plan: Plan,
    method: BestOfN | None = None,
    out: Path | None = None,
    *,
    name: str | None = None,
    concurrency: int = 8,
    env_url: str | None = None,
) -> BestOfNSummary:
    """`agent_at(temperature)` gives the model. With `out`, a stopped run goes on."""
    method = method or BestOfN()
    if env_url is not None:
        socket_url(env_url)
    instances = [plays[0] for plays in by_instance(plan.episodes).values()]
    settings = describe(agent_at(method.start_temperature), name) | method.model_dump()
    settings.pop("temperature", None)
    # Examples come from the other instances, so these decide the scores too.
    counts = {task: len(group) for task, group in grouped(instances, lambda r: r.label).items()}
    first_seed = min(each.seed for each in instances)
    settings |= {"split": plan.split, "data": plan.data, "instances": counts, "seed": first_seed}
    planned: list[EpisodeResult] = []
    iterations: list[Iteration] = []
    with run_folder(out, settings) as folder:
        for number in range(method.iterations):
            earlier = [folder.results[each.key] for each in planned]
            chosen = _choose_examples(instances, earlier, method)
            repeats = range(number * method.samples, (number + 1) * method.samples)
            due = [each.model_copy(update={"repeat": n}) for each in instances for n in repeats]
            shown = _example_turns(chosen, folder, method.example_characters)
            temperature = method.temperature(number)
            player = Player(plan.launcher, agent_at(temperature), env_url, examples=shown)
            label = f"Iteration {number + 1}"
            pending = folder.pending(due, plan.launcher)
            await play_all(player, pending, folder.keep, concurrency, label=label)
            planned += due
            iterations.append(_iteration(temperature, [folder.results[d.key] for d in due]))
        folder.tidy(planned)
        results = [folder.results[each.key] for each in planned]
        counted = [result for result in results if not result.structure_only]
        tasks = grouped(counted, lambda result: result.label)
        summary = BestOfNSummary(
            **dict(_gain(counted, method)),
            **summarise(results, settings, plan.notes).model_dump(
                include={"settings", "failed", "failures", "notes"}
            ),
            tasks={task_id: _gain(group, method) for task_id, group in tasks.items()},
            iterations=iterations,
        )
        if out is not None:
            write_text(out / SUMMARY, summary.model_dump_json(indent=2))
    return summary


def advantages(scores: Sequence[float | None]) -> list[float | None]:
    """Each score's distance from its group's mean, in standard deviations."""
    known = [score for score in scores if score is not None]
    mean, spread = (fmean(known), pstdev(known)) if known else (0, 0)
    return [None if s is None else round((s - mean) / spread, 4) if spread else 0.0 for s in scores]


def _choose_examples(
    instances: Sequence[EpisodeResult], earlier: Sequence[EpisodeResult], method: BestOfN
) -> dict[tuple[str, int], list[EpisodeKey]]:
    """For each instance, the best episodes of other instances of its type."""
    ranked = sorted(_winners(earlier), key=lambda result: -(result.score or 0))
    pools = grouped(ranked, lambda result: (result.family, result.task_type, result.level))
    chosen = {}
    for each in instances:
        pool = pools.get((each.family, each.task_type, each.level), [])
        others = (winner.key for winner in pool if winner.key[:2] != each.key[:2])
        chosen[each.label, each.seed] = list(islice(others, method.examples))
    return chosen


def _winners(results: Sequence[EpisodeResult]) -> Iterator[EpisodeResult]:
    """Each instance's best episode, if it succeeded or at least beat its group."""
    for plays in by_instance(r for r in results if not r.structure_only).values():
        ranks = advantages([result.score for result in plays])
        ahead = [r for r, rank in zip(plays, ranks, strict=True) if r.success or (rank or 0) > 0]
        if ahead:
            yield max(ahead, key=lambda result: (result.score, -len(result.steps)))


def _example_turns(
    chosen: dict[tuple[str, int], list[EpisodeKey]], folder: RunFolder, longest: int
) -> dict[tuple[str, int], list[Message]]:
    @cache
    def turns(key: EpisodeKey) -> list[Message]:
        example = folder.read(key)
        return [
            message
            for seen, step in zip(example.turns[::2], example.steps, strict=False)
            for message in (
                {"role": "user", "content": _shortened(seen["content"], longest)},
                {"role": "assistant", "content": step.input or "(no reply)"},
            )
        ]

    return {each: [turn for key in keys for turn in turns(key)] for each, keys in chosen.items()}


def _shortened(text: str, longest: int) -> str:
    half = longest // 2
    return text if len(text) <= longest else f"{text[:half]}\n[...]\n{text[-half:]}"


def _iteration(temperature: float, results: Sequence[EpisodeResult]) -> Iteration:
    groups = []
    for (task_id, seed), plays in by_instance(results).items():
        scores = [result.score for result in plays]
        groups.append(
            Group(task_id=task_id, seed=seed, scores=scores, advantages=advantages(scores))
        )
    mean, best = _over_instances(results, fmean), _over_instances(results, max)
    return Iteration(temperature=temperature, mean=mean, best=best, groups=groups)


def _gain(results: Sequence[EpisodeResult], method: BestOfN) -> Gain:
    first = (result for result in results if result.repeat < method.samples)
    return Gain(single_pass=_over_instances(first, fmean), best=_over_instances(results, max))


def _over_instances(results: Iterable[EpisodeResult], pick: Callable[[list[float]], float]) -> Mean:
    scored = by_instance(r for r in results if r.status == "ok" and not r.structure_only)
    return Mean.of([pick([result.score or 0 for result in plays]) for plays in scored.values()])
