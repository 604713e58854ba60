"""The warehouse by level: what a reset costs, and what its shortcuts and nearest cheats earn.

Run `python -m benchmarks.warehouse`. It exits with 1 if a reset at level 5 misses its target.
"""

import sys
import time
from collections import defaultdict
from statistics import fmean, quantiles

from deskwork.audit.instances import pools_at
from deskwork.core import Episode
from deskwork.core.levels import LEVELS
from deskwork.families.supply_chain import SupplyChain
from deskwork.rollouts.loop import play_now
from deskwork.rollouts.policies import blind, play_reference, rng_for

INSTANCES = 400
TARGET_MS = 100
NEAREST_CHEATS = ("the first that accepts", "always the third cheapest", "always the fastest")


def measure(level: int) -> float:
    """Print a level's figures, and give the 99th percentile of its resets in milliseconds."""
    family = SupplyChain()
    policies = {**family.shortcuts, **{name: family.cheats[name] for name in NEAREST_CHEATS}}
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    resets, steps = [], []
    for pool in pools_at(family, level, INSTANCES, None, []):
        for setup in pool:
            start = time.process_time()
            Episode(setup)
            resets.append(1000 * (time.process_time() - start))
            solved = play_reference(setup)
            steps.append(len(solved.moves))
            scores["the reference"][setup.task.type].append(solved.score)
            for name, policy in policies.items():
                played = play_now(blind(policy, rng_for(setup, name)), Episode(setup))
                scores[name][setup.task.type].append(played.score)
    slow = quantiles(resets, n=100)[-1]
    print(f"Level {level}: the reference takes {min(steps)} to {max(steps)} steps")
    print(f"  reset: mean {fmean(resets):.1f} ms, p99 {slow:.1f}, longest {max(resets):.1f}")
    for name, by_type in scores.items():
        means = list(map(fmean, by_type.values()))
        print(f"  {name}: {fmean(means):.2f}, and {max(means):.2f} on its best type", flush=True)
    return slow


if __name__ == "__main__":
    slow = {level: measure(level) for level in LEVELS}
    sys.exit(slow[5] >= TARGET_MS)
