"""The policy family: whether its tasks are fair, and what a reset, a step and an import cost.

python -m benchmarks.policy [--episodes N] [--incidents FILE --label COLUMN --positive VALUE]

Times are CPU time. It exits with 1 if a target is missed.
"""

import argparse
import csv
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean, median, quantiles
from tempfile import TemporaryDirectory
from typing import Any, cast

from benchmarks.policy_learner import learn
from deskwork.core import Data, Episode, Setup
from deskwork.core.levels import LEVELS
from deskwork.families.policy import Policy, PolicyView
from deskwork.packs import Packs
from deskwork.rollouts import play_now, scripted

LEARNER_TARGET, STEP_TARGET_MS, RESET_TARGET_MS, SCALE = 0.8, 50, 100, 10
TIMED_EPISODES = 20
FAMILY = Policy()


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    began = time.process_time()
    return work(), time.process_time() - began


def learner_episode(setup: Setup) -> Episode:
    episode = Episode(setup)
    play_now(scripted(learn(lambda: cast(PolicyView, episode.observation))), episode)
    return episode


def fairness(episodes: int) -> Iterator[bool]:
    for task in FAMILY.tasks:
        ends = [
            learner_episode(Setup(FAMILY, task, n, "test")).observation for n in range(episodes)
        ]
        rate = fmean(end.success for end in ends)
        steps = fmean(end.step_count for end in ends)
        print(f"{task.name}: the learner succeeds in {rate:.1%}, in {steps:.2f} steps on average")
        yield rate >= LEARNER_TARGET


def speed(title: str, data: Data | None) -> bool:
    """On the hard task, whose observation and reference proposal are the largest."""
    resets, steps = [], []
    for seed in range(TIMED_EPISODES):
        episode, seconds = timed(partial(Episode, Setup(FAMILY, FAMILY.tasks[-1], seed, data=data)))
        resets.append(1000 * seconds)
        steps.append(1000 * timed(partial(episode.step, episode.reference_action().as_json()))[1])
    print(
        f"{title}: reset {median(resets):.1f} ms (the first {resets[0]:.0f}), "
        f"step {median(steps):.1f} ms (the slowest {max(steps):.1f})"
    )
    return median(steps) < STEP_TARGET_MS


def resets(episodes: int) -> Iterator[bool]:
    for level in LEVELS:
        tasks = [FAMILY.at_level(task, level) for task in FAMILY.tasks]
        setups = (Setup(FAMILY, tasks[seed % len(tasks)], seed) for seed in range(episodes))
        costs = [1000 * timed(partial(Episode, setup))[1] for setup in setups]
        slow = quantiles(costs, n=20)[-1]
        print(
            f"level {level}: reset {median(costs):.1f} ms, {slow:.1f} at the 95th percentile, "
            f"and {max(costs):.0f} at most"
        )
        yield slow < RESET_TARGET_MS


def enlarged(source: Path, label: str, target: Path) -> Path:
    """Each copy shifts the last field a little, or the import would see only duplicates."""
    with source.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    last = max(place for place, name in enumerate(header) if name != label)
    with target.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        for copy in range(SCALE):
            writer.writerows(
                [*r[:last], float(r[last]) + copy / SCALE, *r[last + 1 :]] for r in rows
            )
    return target


def scaling(source: Path, options: dict[str, str], home: Path) -> Iterator[bool]:
    costs = []
    for file in (source, enlarged(source, options["label"], home / "larger.csv")):
        build = partial(Packs(home).build, FAMILY, [file], "incidents", options, replace=True)
        # Tracing slows an import down, so memory takes a run of its own.
        tracemalloc.start()
        build()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        pack, seconds = timed(build)
        title = f"{pack.manifest.summary['rows']:,} rows"
        print(f"{title}: import {seconds:.1f} s, {peak / 1e6:.0f} MB at the peak")
        costs.append((seconds, peak))
        yield speed(title, pack)
    slower, larger = (large / small for small, large in zip(*costs, strict=True))
    print(f"{SCALE} times the rows take {slower:.1f} times the time, {larger:.1f} times the memory")
    yield max(slower, larger) <= SCALE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=500, help="for each task or level")
    parser.add_argument("--incidents", type=Path, help="a CSV file whose last field is a number")
    parser.add_argument("--label", default="spam")
    parser.add_argument("--positive", default="1")
    given = parser.parse_args()
    met = [*fairness(given.episodes), speed("built in", None), *resets(given.episodes)]
    if given.incidents:
        with TemporaryDirectory() as home:
            options = {"label": given.label, "positive": given.positive}
            met += scaling(given.incidents, options, Path(home))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
