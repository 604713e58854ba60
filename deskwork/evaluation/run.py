"""An evaluation from end to end: play what the folder lacks, then sum it up."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from deskwork.client import socket_url
from deskwork.core import Workers
from deskwork.core.errors import InvalidRequestError
from deskwork.evaluation.concurrency import play_all
from deskwork.evaluation.files import write_text
from deskwork.evaluation.folder import REPORT, SUMMARY, RunFolder, open_run
from deskwork.evaluation.plan import Plan
from deskwork.evaluation.player import Player
from deskwork.evaluation.report import render_report
from deskwork.evaluation.results import EpisodeResult
from deskwork.evaluation.summary import Summary, best_cheats, summarise
from deskwork.packs.progress import note
from deskwork.rollouts.agent import ChatAgent
from deskwork.rollouts.policies import Agent

Policy = Literal["reference", "best-cheat"]


async def evaluate(
    agent: Agent | Policy,
    plan: Plan,
    out: Path | None = None,
    *,
    name: str | None = None,
    concurrency: int = 8,
    env_url: str | None = None,
    scale: bool = True,
    workers: Workers | None = None,
) -> Summary:
    """Score a model or a scripted policy. With `out`, write the run there, or go on with it.

    `name` tells one model from another, and an agent of your own needs it to be resumed.
    `scale` also plays the reference and every cheat on each instance.
    """
    if env_url is not None:
        socket_url(env_url)
        if isinstance(agent, str):
            raise InvalidRequestError("The reference and the cheats play in process only.")
    if out is not None and name is None and not isinstance(agent, str | ChatAgent):
        raise InvalidRequestError("Give the model a name, so that no other resumes its run.")
    settings = {**describe(agent, name), "split": plan.split, "data": plan.data, "scale": scale}
    with run_folder(out, settings) as folder:
        pending = folder.pending(plan.episodes, plan.launcher)
        if agent == "best-cheat":
            # More instances may crown another cheat, so nothing stored is taken over.
            player, pending = await _best_cheat(plan, folder, concurrency, workers)
        else:
            player = Player(
                plan.launcher, None if isinstance(agent, str) else agent, env_url, scale
            )
            _tell_progress(plan, pending, out)
        await play_all(player, pending, folder.keep, concurrency, workers)
        return conclude(folder, plan.episodes, settings, plan.notes, out)


def conclude(
    folder: RunFolder,
    planned: Sequence[EpisodeResult],
    settings: Mapping[str, Any],
    notes: Sequence[str],
    out: Path | None,
) -> Summary:
    """Sum up all that the folder holds, and write the summary and the report to `out`."""
    folder.tidy(planned)
    summary = summarise(folder.results.values(), settings, notes)
    if out is not None:
        write_text(out / SUMMARY, summary.model_dump_json(indent=2))
        write_text(out / REPORT, render_report(summary, out, list(folder.results.values())))
    return summary


def describe(agent: Agent | Policy, name: str | None) -> dict[str, Any]:
    """What decides an agent's scores. An endpoint's address does not, and may hold a secret."""
    if isinstance(agent, str):
        return {"policy": agent}
    if not isinstance(agent, ChatAgent):
        return {"policy": "model", "model": name}
    chosen = ("temperature", "max_tokens", "tools", "context_tokens")
    options = {option: getattr(agent, option) for option in chosen}
    options |= {"params": dict(agent.params)} if agent.params else {}
    return {"policy": "model", "model": name or agent.model, **options}


@contextmanager
def run_folder(out: Path | None, settings: Mapping[str, Any]) -> Iterator[RunFolder]:
    with ExitStack() as stack:
        path = out or Path(stack.enter_context(TemporaryDirectory(prefix="deskwork-")))
        yield stack.enter_context(open_run(path, settings))


def _tell_progress(plan: Plan, pending: list[EpisodeResult], out: Path | None) -> None:
    unplayed = sum(not each.steps for each in pending)
    if kept := len(plan.episodes) - unplayed:
        note(f"{kept} episodes are already in {out}, and {unplayed} are left to play.")
    if again := len(pending) - unplayed:
        note(f"Their task's scores were corrected, so {again} are scored again from their replies.")


async def _best_cheat(
    plan: Plan, folder: RunFolder, concurrency: int, workers: Workers | None
) -> tuple[Player, list[EpisodeResult]]:
    """Try every cheat on every instance. Gives the winners, and the episodes for them to play."""
    tried: list[EpisodeResult] = []
    # Any policy brings the baselines along, and every family has this cheat.
    idle = {each.label: "do nothing" for each in plan.episodes}
    scout = Player(plan.launcher, with_baselines=True, cheats=idle)
    await play_all(
        scout, plan.episodes, lambda r: tried.append(r.brief()), concurrency, workers, "Cheats"
    )
    for failed in (result for result in tried if result.failure):
        folder.keep(failed)
    scales = {result.key: result.scale for result in tried if result.scale}
    measured = [
        e.model_copy(update={"scale": scales[e.key]}) for e in plan.episodes if e.key in scales
    ]
    return Player(plan.launcher, cheats=best_cheats(measured)), measured
