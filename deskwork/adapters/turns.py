"""What every adapter of several turns asks of an episode: its prompt, its end and its figures."""

from collections.abc import Iterable, Mapping
from typing import Any

from deskwork.core import StepResult
from deskwork.rollouts.conversation import Message
from deskwork.rollouts.loop import Trajectory


def first_prompt(stored: Iterable[Mapping[str, Any]], reset: StepResult) -> list[Message]:
    """A row's prompt, ending in what the episode shows now: the row may be older than its task."""
    *before, _ = ({"role": turn["role"], "content": turn["content"]} for turn in stored)
    return [*before, {"role": "user", "content": reset.observation.text}]


def is_over(result: StepResult, max_turns: int | None) -> bool:
    return result.done or (max_turns is not None and result.observation.step_count >= max_turns)


def metrics_of(trajectory: Trajectory) -> dict[str, float]:
    steps = trajectory.results[1:]
    return {
        "score": trajectory.score,
        "steps": len(steps),
        "mistakes": sum(step.observation.error is not None for step in steps),
    }
