"""Groups of scored candidates, as GRPO compares them."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from deskwork.core import Split, Task, Workers
from deskwork.datasets.candidates import CandidatePlayer
from deskwork.datasets.rows import columns_of
from deskwork.datasets.writer import Export, Writer, writing
from deskwork.evaluation.concurrency import play_all
from deskwork.evaluation.folder import RunFolder
from deskwork.evaluation.plan import Plan
from deskwork.evaluation.profile import has_spread
from deskwork.evaluation.results import EpisodeResult
from deskwork.evaluation.run import describe, run_folder
from deskwork.evaluation.summary import by_instance
from deskwork.launcher import Launcher
from deskwork.rollouts.policies import Agent

_SAMPLED = ".sampled"


def split_plans(
    tasks: Sequence[Task], sizes: Mapping[Split, int], launcher: Launcher, **keys: Any
) -> list[Plan]:
    """A fixed task is one instance in every split, so only the first has it."""
    generated, first = [task for task in tasks if not task.fixed], next(iter(sizes))
    return [
        Plan.of(
            tasks if split == first else generated, size, split=split, launcher=launcher, **keys
        )
        for split, size in sizes.items()
    ]


async def export_grpo(
    agent: Agent | None,
    plans: Sequence[Plan],
    out: Path | None,
    *,
    candidates: int = 4,
    per_task: bool = False,
    replace: bool = False,
    concurrency: int = 8,
    workers: Workers | None = None,
) -> Export:
    """Sample from `agent`, or mock the candidates if it is None.

    Candidates wait in `out` until every group is whole, so a run that stops pays for none twice.
    """
    launcher, data = plans[0].launcher, plans[0].data
    source = {"policy": "mock"} if agent is None else describe(agent, None)
    settings = {**source, "data": data, "num_candidates": candidates}
    metadata = {"kind": "grpo", "mock": agent is None, **settings}
    player = CandidatePlayer(launcher, agent, group_size=candidates)
    with writing(out, metadata, per_task, replace) as writer:
        for plan in plans:
            writer.export.notes += plan.notes
            planned = [
                episode.model_copy(update={"repeat": repeat})
                for episode in plan.episodes
                for repeat in range(candidates)
            ]
            with run_folder(out and out / _SAMPLED / plan.split, settings) as folder:
                pending = folder.pending(planned, launcher)
                await play_all(player, pending, folder.keep, concurrency, workers, plan.split)
                for group in by_instance(planned).values():
                    _write_group(writer, folder, group)
    if out is not None and not writer.export.failed:
        shutil.rmtree(out / _SAMPLED)
    return writer.export


def _write_group(writer: Writer, folder: RunFolder, planned: Sequence[EpisodeResult]) -> None:
    group = [folder.read(each.key) for each in planned]
    if failure := next((candidate.failure for candidate in group if candidate.failure), None):
        writer.export.failed += 1
        writer.export.left_out[failure.message] += 1
        return
    prompt = group[0].transcript[:-2]
    responses = [candidate.steps[-1].input for candidate in group]
    scores = [candidate.steps[-1].score for candidate in group]
    sample = {
        "query": "\n\n".join(message["content"] for message in prompt[1:]),
        "responses": responses,
        "scores": scores,
        "prompt": prompt,
        **columns_of(group[0]),
        "mock": writer.export.metadata["mock"],
    }
    writer.export.without_spread += not has_spread(scores)
    writer.write(sample, prompt, max(responses, key=len), fmean(scores))
