"""The CPU time of each family's resets and steps, in process and on its built-in data."""

import gc
import time
from collections import defaultdict
from statistics import fmean
from typing import Any

from deskwork.core import Episode, Family, Setup, Task


def timings(family: Family[Any, Any], episodes: int) -> dict[str, dict[str, Any]]:
    """Mean milliseconds by task type, over the reference's episodes."""
    by_type: defaultdict[str, list[Task]] = defaultdict(list)
    for task in family.generated_tasks():
        by_type[task.type].append(task)
    figures = {}
    # One full collection would outweigh all the steps of whichever type it fell on.
    gc.disable()
    for task_type, tasks in by_type.items():
        played = [
            _play(Setup(family, tasks[seed % len(tasks)], seed)) for seed in range(1 + episodes)
        ]
        figures[f"{family.name}/{task_type}"] = {
            "task_id": tasks[0].id,
            "first_episode_ms": round(sum(played[0]), 1),
            "reset_ms": round(fmean(times[0] for times in played[1:]), 3),
            "step_ms": round(fmean(step for times in played[1:] for step in times[1:]), 3),
        }
    gc.enable()
    return figures


def _play(setup: Setup) -> list[float]:
    began = time.process_time()
    episode = Episode(setup)
    times = [time.process_time() - began]
    while not episode.done:
        action = episode.reference_action().as_json()
        began = time.process_time()
        episode.step(action)
        times.append(time.process_time() - began)
    return [1000 * seconds for seconds in times]
