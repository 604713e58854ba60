"""Prometheus metrics. Each app has its own registry, so that two can share a process."""

import asyncio
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import psutil
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Metric, multiprocess
from prometheus_client.registry import Collector

from deskwork.core.errors import DeskworkError

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
"""Where this variable is set, workers keep their figures in files, and each reports the sum."""

_STEP_SECONDS = (0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5)


class Metrics(Collector):
    def __init__(
        self,
        live_sessions: Callable[[], int],
        sessions_by_family: Callable[[], Mapping[str, int]] = dict,
    ) -> None:
        self._live_sessions, self._sessions_by_family = live_sessions, sessions_by_family
        self._folder = os.environ.get(SHARED_FOLDER)
        self.registry = CollectorRegistry()
        self.registry.register(self)
        own = None if self._folder else self.registry
        if self._folder:
            multiprocess.MultiProcessCollector(self.registry)  # type: ignore[no-untyped-call]

        def gauge(name: str, text: str, *labels: str) -> Gauge:
            return Gauge(name, text, labels, registry=own, multiprocess_mode="livesum")

        def counter(name: str, text: str, *labels: str) -> Counter:
            return Counter(name, text, labels, registry=own)

        self._live = gauge("deskwork_live_sessions", "Sessions holding a slot.")
        self._family_live = gauge(
            "deskwork_family_live_sessions", "Sessions holding a slot.", "family"
        )
        self.episodes = counter("deskwork_episodes", "Episodes started.", "family")
        self.steps = counter("deskwork_steps", "Steps taken.", "family")
        self.step_seconds = Histogram(
            "deskwork_step_seconds",
            "Time to take and journal a step.",
            ["family"],
            buckets=_STEP_SECONDS,
            registry=own,
        )
        self.errors = counter("deskwork_errors", "Refused calls.", "code")
        self._family_errors = counter(
            "deskwork_family_errors", "Failed resets and steps.", "family", "code"
        )
        self._per_step: dict[str, tuple[Counter, Histogram]] = {}
        self._families_seen: set[str] = set()

    def count_episode(self, family: str) -> None:
        self.episodes.labels(family).inc()

    def count_step(self, family: str, seconds: float) -> None:
        # Looking a label up costs more than counting.
        if family not in self._per_step:
            self._per_step[family] = self.steps.labels(family), self.step_seconds.labels(family)
        steps, step_seconds = self._per_step[family]
        steps.inc()
        step_seconds.observe(seconds)

    def count_error(self, family: str, error: Exception) -> None:
        code = error.code if isinstance(error, DeskworkError) else DeskworkError.code
        self._family_errors.labels(family, code).inc()

    def collect(self) -> Iterable[Metric]:
        """Sets the gauges. It is first in the registry, so a scrape sees them fresh."""
        self._live.set(self._live_sessions())
        live = self._sessions_by_family()
        self._families_seen.update(live)
        for family in self._families_seen:
            self._family_live.labels(family).set(live.get(family, 0))
        return ()

    async def keep_up(self) -> None:
        """A scrape reaches one worker, so the others must set their gauges unasked."""
        while self._folder:
            self.collect()
            for file in Path(self._folder).glob("gauge_livesum_*.db"):
                if not psutil.pid_exists(int(file.stem.rpartition("_")[2])):
                    file.unlink(missing_ok=True)
            await asyncio.sleep(1)
