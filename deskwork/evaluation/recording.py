"""A run as rows of the baseline table."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from filelock import FileLock

from deskwork.baseline import BaselineRow, read_table
from deskwork.core.errors import InvalidRequestError
from deskwork.core.seeds import stable_hash
from deskwork.evaluation.files import write_text
from deskwork.evaluation.folder import read_episodes
from deskwork.evaluation.results import EpisodeResult
from deskwork.evaluation.summary import Summary, best_cheats, by_instance, figures_of, grouped
from deskwork.rollouts.agent import PromptTooLongError


def record(run: Path, summary: Summary, table: Path) -> list[BaselineRow]:
    """Add a run's rows to a table, with the reference and the best cheat on the same instances."""
    results = [result.brief() for result in read_episodes(run) if not result.structure_only]
    # A prompt that is too long stays so, however often the run is resumed.
    if unfinished := sum(r.failure.code != PromptTooLongError.code for r in results if r.failure):
        raise InvalidRequestError(
            f"Nothing was recorded, since {unfinished} episodes failed. Run again to retry them."
        )
    groups = grouped(results, lambda result: (result.family, result.fixed, result.level)).values()
    rows = [row for group in groups for row in _rows(group, summary.settings)]
    table.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(table.with_name(f".{table.name}.lock")):
        write_text(table, read_table(table).with_rows(rows).model_dump_json(indent=2))
    return rows


def _rows(group: Sequence[EpisodeResult], settings: dict[str, Any]) -> Iterator[BaselineRow]:
    scored = [result for result in group if result.status == "ok"]
    if not scored:
        return
    instances = [plays[0] for plays in by_instance(scored).values()]
    if all(result.scale for result in instances):
        scales = [(result, result.scale) for result in instances if result.scale]
        cheats = best_cheats(instances)
        names = set(cheats.values())
        title = f"best cheat: {names.pop()}" if len(names) == 1 else "best cheat of each type"
        if solved := [_with(r, s.reference) for r, s in scales if s.reference is not None]:
            yield _row("reference", "reference", solved)
        yield _row(title, "cheat", [_with(r, s.cheats[cheats[r.label]]) for r, s in scales])
    elif settings["policy"] == "reference":
        yield _row("reference", "reference", scored)
    if settings["policy"] == "model":
        yield _row(settings["model"], "model", scored, failed=len(group) - len(scored))


def _with(result: EpisodeResult, score: float) -> EpisodeResult:
    return result.model_copy(update={"score": score})


def _row(policy: str, kind: Any, scored: Sequence[EpisodeResult], failed: int = 0) -> BaselineRow:
    first, figures = scored[0], figures_of(scored, best_cheats(scored))
    split = None if first.fixed else first.split
    parts = grouped(scored, lambda result: result.task_id if result.fixed else result.task_type)
    played = (first.family_version, first.data_version, split, *sorted(by_instance(scored)))
    return BaselineRow(
        policy=policy,
        family=first.family,
        tasks="fixed" if first.fixed else "generated",
        episodes=figures.episodes,
        mean_score=figures.mean or 0,
        scores={name: round(fmean(r.score or 0 for r in part), 4) for name, part in parts.items()},
        low=figures.low,
        high=figures.high,
        failed=failed,
        kind=kind,
        split=split,
        level=first.level,
        data=first.data,
        instances=f"{stable_hash(*played):064x}"[:12],
    )
