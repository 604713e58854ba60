"""Prometheus metrics. Each app has its own registry, so that two can share a process."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_STEP_SECONDS = (0.0005, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5)


class Metrics:
    def __init__(self, live_sessions: Callable[[], int]) -> None:
        self.registry = registry = CollectorRegistry()
        live = Gauge("deskwork_live_sessions", "Sessions holding a slot.", registry=registry)
        live.set_function(live_sessions)
        self.episodes = Counter(
            "deskwork_episodes", "Episodes started.", ["family"], registry=registry
        )
        self.steps = Counter("deskwork_steps", "Steps taken.", ["family"], registry=registry)
        self.step_seconds = Histogram(
            "deskwork_step_seconds",
            "Time to take and journal a step.",
            ["family"],
            buckets=_STEP_SECONDS,
            registry=registry,
        )
        self.errors = Counter("deskwork_errors", "Refused calls.", ["code"], registry=registry)
