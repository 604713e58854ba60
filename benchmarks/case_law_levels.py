"""Each level's reset time, and its shortcuts on `test`: `python benchmarks/case_law_levels.py`."""

import time
from statistics import fmean

from deskwork import make
from deskwork.families.case_law import CaseLaw
from deskwork.rollouts.loop import play_now
from deskwork.rollouts.policies import blind, rng_for

SEEDS = range(200)


def reset_ms(task: str, level: int, seed: int) -> float:
    began = time.process_time()
    make(task, level=level, seed=seed)
    return 1000 * (time.process_time() - began)


def shortcut_mean(name: str, task: str, level: int) -> float | None:
    """None if it is meant for another task."""
    scores = []
    for seed in SEEDS:
        episode = make(task, level=level, seed=seed, split="test")
        played = play_now(blind(CaseLaw.shortcuts[name], rng_for(episode.setup, name)), episode)
        if not played.moves:
            return None
        scores.append(played.score)
    return fmean(scores)


def main() -> None:
    for task in CaseLaw.tasks:
        # A process's first episode also loads the tables: `case_law_cost.py first` times that.
        make(task.id, level=5)
        times = [reset_ms(task.id, 5, seed) for seed in SEEDS]
        print(f"{task.name}: a level-5 reset takes {fmean(times):.1f} ms, at most {max(times):.1f}")
        for name in CaseLaw.shortcuts:
            means = [shortcut_mean(name, task.id, level) for level in task.levels]
            if None not in means:
                print(f"  {name}:", *(f"{mean:.2f}" for mean in means), flush=True)


if __name__ == "__main__":
    main()
