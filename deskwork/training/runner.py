"""The three things that every run does with its model: train, evaluate and merge."""

import asyncio
import os
from collections.abc import Coroutine
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deskwork.evaluation import Plan, evaluate
from deskwork.evaluation.folder import read_episodes
from deskwork.evaluation.results import EpisodeResult
from deskwork.packs.progress import note
from deskwork.training.backend import Adapter, Backend
from deskwork.training.config import Phase
from deskwork.training.folder import MERGED, PhaseFolder, appearing_whole
from deskwork.training.stopping import Stop

_POLL_SECONDS = 0.2


@dataclass
class Runner:
    """Each method goes on from what `out` already holds, and does nothing twice."""

    backend: Backend
    out: Path
    env_url: str | None = None
    stop: Stop = field(default_factory=Stop)

    def claim(self, phase: Phase, start: Adapter, place: Path) -> PhaseFolder:
        folder = PhaseFolder(place)
        settings = {
            "student": self.backend.config.model_dump(mode="json"),
            **phase.model_dump(mode="json", by_alias=True),
            "start": start and os.path.relpath(start, self.out),
        }
        folder.claim(settings)
        return folder

    def train(self, phase: Phase, start: Adapter, place: Path) -> Path:
        """Gives the trained adapter."""
        folder = self.claim(phase, start, place)
        if not folder.finished:
            self.stop.raise_if_due()
            checkpoint = folder.last_checkpoint()
            note(f"Training {place}" + (f", from {checkpoint.name}" if checkpoint else ""))
            self.backend.train(phase, start, folder, self.stop)
        return folder.adapter

    def evaluate(self, adapter: Adapter, plan: Plan, place: Path) -> list[EpisodeResult]:
        """Play `plan` as `deskwork eval` does, and write its files to `place`."""
        self.stop.raise_if_due()
        config = self.backend.config
        trained = f" with {os.path.relpath(adapter, self.out)}" if adapter else ""
        name = f"{config.model}{trained}, up to {config.max_tokens} tokens a reply"
        note(f"Scoring {len(plan.episodes)} {plan.split} episodes into {place}")
        options: dict[str, Any] = {"concurrency": config.eval_batch_size, "env_url": self.env_url}
        with self.backend.agent(adapter) as agent:
            asyncio.run(self._unless_stopped(evaluate(agent, plan, place, name=name, **options)))
        planned = {episode.key for episode in plan.episodes}
        return [result.brief() for result in read_episodes(place) if result.key in planned]

    def merge(self, adapter: Path, place: Path) -> Path:
        merged = place / MERGED
        if not merged.is_dir():
            self.stop.raise_if_due()
            note(f"Merging the adapter into {merged}")
            with appearing_whole(merged) as draft:
                self.backend.merge(adapter, draft)
        return merged

    async def _unless_stopped(self, work: Coroutine[Any, Any, object]) -> None:
        task = asyncio.ensure_future(work)
        while not (await asyncio.wait([task], timeout=_POLL_SECONDS))[0]:
            self.stop.raise_if_due()
        task.result()
